#include "live_scene.h"

#include "pileup/physics/detail/car_parts.h"
#include "scene_parts.h"

namespace pileup::sdk {
namespace {

constexpr std::size_t kMaxQueuedImpacts = 128;
/// The server's report of a hit on the own car is taken for a predicted one this close in time.
constexpr double kSameImpactS = 0.25;
/// A ball may be drawn this long before it was first seen: it was fired between two snapshots.
constexpr double kBallLeadS = 0.02;

/// The next entry to write. Reusing last frame's entries spares their shared pointers' counts.
template <class Item>
Item& next_entry(std::vector<Item>& items, std::size_t& count) {
  if (count == items.size()) items.emplace_back();
  return items[count++];
}

/// A part that hangs is drawn on its car, which may be shown at another time than it is.
Pose hanging_pose(const ReplicaProp& prop, const Keyframe& part, double time, const ReplicaCar& car,
                  const Scene& scene) {
  const PartHinge hinge(scene.specs[car.traits.spec], car.traits.dents, prop.origin->part);
  return hinge.pose_at(scene.find(car.traits.id)->pose,
                       hinge.angle_between(car.buffer.at(time).pose.rotation, part.pose.rotation));
}

void show_props(Replica& replica, const Predictor& predictor, DrawTimes times, Scene& scene) {
  std::size_t count = 0;
  for (auto& [index, prop] : replica.props) {
    const ReplicaCar* holder = replica.hung_from(prop);
    const bool unborn = prop.fleeting() && times.interpolated < prop.born - kBallLeadS;
    if (unborn && holder == nullptr && !predictor.has(prop.id)) continue;
    const Keyframe drawn =
        predictor.sample(prop.id, prop.buffer.sample(times.interpolated), times.predicted);
    SceneProp& entry = next_entry(scene.props, count);
    entry.id = prop.id;
    entry.look = prop.look;
    entry.pose = drawn.pose;
    entry.velocity = drawn.velocity;
    entry.ball = prop.ball;
    entry.origin = prop.origin;
    if (holder != nullptr)
      entry.pose = hanging_pose(prop, drawn, times.interpolated, *holder, scene);
  }
  scene.props.resize(count);
}

void show_joints(const Replica& replica, Scene& scene) {
  std::size_t count = 0;
  for (const auto& [index, joint] : replica.joints) {
    SceneJoint& entry = next_entry(scene.joints, count);
    entry.id = joint.id;
    entry.def = joint.def;
    entry.broken = joint.broken;
    if (!place_joint(scene, joint.ends, entry)) --count;
  }
  scene.joints.resize(count);
}

}  // namespace

void show_live_bodies(Replica& replica, const Predictor& predictor, DrawTimes times, Scene& scene) {
  if (scene.specs != replica.specs) scene.specs = replica.specs;
  scene.cars.clear();
  for (auto& [index, car] : replica.cars) {
    const Keyframe interpolated = car.buffer.sample(times.interpolated);
    SceneCar& shown = scene.cars.emplace_back(
        scene_car(car.traits, predictor.sample(car.traits.id, interpolated, times.predicted)));
    if (predictor.own_car() != nullptr || times.interpolated >= car.crashed_at) continue;
    shown.crush = car.before_crash.crush;
    shown.dents = car.before_crash.dents;
    shown.damage = car.before_crash.damage;
  }
  scene.own_car = scene.find(replica.own_car) != nullptr ? replica.own_car : CarId{};
  show_props(replica, predictor, times, scene);
  show_joints(replica, scene);
}

void ImpactQueue::add_reported(std::span<const Contact> contacts, double time,
                               CarId predicted_car) {
  for (const Contact& contact : contacts) {
    if (!predicted_car || (contact.a.car != predicted_car && contact.b.car != predicted_car)) {
      add(contact, time);
    } else if (time > last_predicted_time_ + kSameImpactS) {
      add(contact, 0);
    }
  }
}

void ImpactQueue::add_predicted(std::span<const Contact> contacts, double time) {
  for (const Contact& contact : contacts) add(contact, 0);
  if (!contacts.empty()) last_predicted_time_ = time;
}

void ImpactQueue::add(const Contact& contact, double time) {
  if (impacts_.size() == kMaxQueuedImpacts) impacts_.pop_front();
  impacts_.emplace_back(time, contact);
}

void ImpactQueue::take_due(double time, std::vector<Contact>& due) {
  std::erase_if(impacts_, [&](const auto& impact) {
    if (impact.first <= time) due.push_back(impact.second);
    return impact.first <= time;
  });
}

}  // namespace pileup::sdk
