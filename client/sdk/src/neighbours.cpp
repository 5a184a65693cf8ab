#include "neighbours.h"

#include <algorithm>

namespace pileup::sdk {
namespace {

/// Between centres. A car that comes this close is simulated, whether or not its props can be.
constexpr float kCarReachM = 20;
/// From the car's centre to the prop's bounding sphere.
constexpr float kPropReachM = 6;
/// The same for one that moves, so that what the car scatters is not drawn late.
constexpr float kMovingPropReachM = 20;

struct Candidate {
  float distance;
  BodyId body;
};

/// How near a body comes within `horizon_s`, if both keep their velocities.
float closest_approach(const Keyframe& own, const Keyframe& other, float horizon_s) {
  const float age_s = std::clamp(static_cast<float>(own.time - other.time), 0.0F, 1.0F);
  const Vec3 apart = other.pose.position - own.pose.position + other.velocity * age_s;
  const Vec3 closing = own.velocity - other.velocity;
  const float when =
      std::clamp(dot(apart, closing) / (length_squared(closing) + 1e-6F), 0.0F, horizon_s);
  // Of two on the same path, the one that is met sooner counts as nearer.
  return length(apart - closing * when) + when;
}

void append_nearest(std::vector<Candidate>& candidates, std::size_t most,
                    std::vector<BodyId>& bodies) {
  const auto end = candidates.begin() + std::min(most, candidates.size());
  std::partial_sort(candidates.begin(), end, candidates.end(),
                    [](const Candidate& a, const Candidate& b) { return a.distance < b.distance; });
  for (auto next = candidates.begin(); next != end; ++next) bodies.push_back(next->body);
  candidates.clear();
}

/// Appends what joints tie to the bodies from index `first` on, until there are `most`. Returns
/// whether that was all.
bool append_jointed(const Replica& replica, std::size_t first, std::size_t most,
                    std::vector<BodyId>& bodies) {
  std::vector<const ReplicaJoint*> joints;
  for (std::size_t i = first; i < bodies.size(); ++i) {
    const ReplicaProp* prop = replica.find(bodies[i].prop);
    if (prop != nullptr && prop->look->def.motion != Motion::kMoving) continue;
    replica.joints_of(bodies[i], joints);
    for (const ReplicaJoint* joint : joints) {
      const BodyId other = joint->ends[joint->ends[0].body == bodies[i] ? 1 : 0].body;
      const bool known = replica.find(other.prop) != nullptr || replica.find(other.car) != nullptr;
      if (joint->broken || !known || std::ranges::count(bodies, other) != 0) continue;
      if (bodies.size() >= most) return false;
      bodies.push_back(other);
    }
  }
  return true;
}

/// A part passes through the car that it comes off, until it has got clear.
bool is_in_its_car(const Replica& replica, const ReplicaProp& prop) {
  const ReplicaCar* car = prop.origin ? replica.find(prop.origin->car) : nullptr;
  if (car == nullptr) return false;
  const Keyframe& part = prop.buffer.newest();
  const Position centre =
      (prop.asleep ? car->buffer.newest() : car->buffer.at(part.time)).pose.position;
  return replica.hung_from(prop) != nullptr ||
         distance(part.pose.position, centre) < length(car->dented_shape[4]) + prop.radius;
}

void find_props_near(const Replica& replica, const Keyframe& car, float horizon_s,
                     std::vector<Candidate>& candidates) {
  for (const auto& [index, prop] : replica.props) {
    if (is_in_its_car(replica, prop)) continue;
    const float distance = closest_approach(car, prop.buffer.newest(), horizon_s) - prop.radius;
    if (distance < (prop.asleep ? kPropReachM : kMovingPropReachM))
      candidates.push_back({distance, prop.id});
  }
}

/// Appends a car with all that it may touch or tow. Returns false if that makes more than `most`.
bool append_with_props(const Replica& replica, CarId car, float horizon_s, std::size_t most,
                       std::vector<BodyId>& bodies) {
  const std::size_t first = bodies.size();
  std::vector<Candidate> candidates{{0, car}};
  find_props_near(replica, replica.find(car)->buffer.newest(), horizon_s, candidates);
  for (const Candidate& candidate : candidates) {
    if (std::ranges::count(bodies, candidate.body) != 0) continue;
    if (bodies.size() >= most) return false;
    bodies.push_back(candidate.body);
  }
  return append_jointed(replica, first, most, bodies);
}

}  // namespace

std::vector<BodyId> find_neighbours(const Replica& replica, double time, float horizon_s) {
  const Keyframe own = replica.find(replica.own_car)->buffer.at(time);
  std::vector<Candidate> candidates;
  std::size_t within_reach = 0;
  for (const auto& [index, car] : replica.cars) {
    const float distance = closest_approach(own, car.buffer.newest(), horizon_s);
    if (car.traits.id == replica.own_car || (distance >= kCarReachM && !car.near)) continue;
    candidates.push_back({distance, car.traits.id});
    within_reach += distance < kCarReachM ? 1 : 0;
  }
  std::vector<BodyId> rivals;
  append_nearest(candidates, kMaxNeighbourCars, rivals);
  std::vector<BodyId> bodies{replica.own_car};
  bodies.insert(bodies.end(), rivals.begin(),
                rivals.begin() + std::min(within_reach, rivals.size()));

  find_props_near(replica, own, horizon_s, candidates);
  append_nearest(candidates, kMaxReachableProps, bodies);
  append_jointed(replica, 0, kMaxNeighbours, bodies);

  // Without its props, a rival would fall through a bridge. It is better off dead-reckoned.
  for (const BodyId rival : rivals) {
    const std::size_t size = bodies.size();
    if (!append_with_props(replica, rival.car, horizon_s, kMaxNeighbours, bodies))
      bodies.resize(size);
  }
  return bodies;
}

}  // namespace pileup::sdk
