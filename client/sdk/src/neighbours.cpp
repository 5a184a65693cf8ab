#include "neighbours.h"

#include <algorithm>

namespace pileup::sdk {
namespace {

/// Between centres. It is wide, so that a car has been brought forward by the time it is close.
constexpr float kCarReachM = 20;
/// From the car's centre to the prop's bounding sphere.
constexpr float kPropReachM = 6;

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

void append_jointed(const Replica& replica, std::size_t most, std::vector<BodyId>& bodies) {
  std::vector<const ReplicaJoint*> joints;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const ReplicaProp* prop = replica.find(bodies[i].prop);
    if (prop != nullptr && prop->look->def.motion != Motion::kMoving) continue;
    replica.joints_of(bodies[i], joints);
    for (const ReplicaJoint* joint : joints) {
      const BodyId other = joint->ends[joint->ends[0].body == bodies[i] ? 1 : 0].body;
      if (joint->broken || replica.find(other.prop) == nullptr) continue;
      if (bodies.size() == most) return;
      if (std::find(bodies.begin(), bodies.end(), other) == bodies.end()) bodies.push_back(other);
    }
  }
}

}  // namespace

std::vector<BodyId> find_neighbours(const Replica& replica, double time, float horizon_s) {
  const Keyframe own = replica.find(replica.own_car)->buffer.at(time);
  std::vector<BodyId> bodies{replica.own_car};
  std::vector<Candidate> candidates;
  for (const auto& [index, car] : replica.cars) {
    const float distance = closest_approach(own, car.buffer.newest(), horizon_s);
    if (distance < kCarReachM && car.traits.id != replica.own_car) {
      candidates.push_back({distance, car.traits.id});
    }
  }
  append_nearest(candidates, kMaxNeighbourCars, bodies);

  const std::size_t cars = bodies.size();
  for (const auto& [index, prop] : replica.props) {
    const float distance = closest_approach(own, prop.buffer.newest(), horizon_s) - prop.radius;
    if (distance < kPropReachM) candidates.push_back({distance, prop.id});
  }
  append_nearest(candidates, kMaxReachableProps, bodies);
  append_jointed(replica, cars + kMaxNeighbourProps, bodies);
  return bodies;
}

}  // namespace pileup::sdk
