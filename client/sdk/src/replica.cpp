#include "replica.h"

#include "pileup/physics/cars.h"
#include "pileup/physics/detail/car_parts.h"
#include "pileup/physics/error.h"
#include "pileup/physics/props.h"

namespace pileup::sdk {
namespace {

/// Of the handles that a new World gives to its level's props and joints.
constexpr std::uint32_t kFirstGeneration = 1;

const std::shared_ptr<const LevelProp>& ball_look() {
  static const std::shared_ptr<const LevelProp> look = [] {
    auto ball = std::make_shared<LevelProp>();
    ball->def.shapes = {{.type = ShapeType::kSphere, .radius = kBallRadius}};
    ball->def.mass = 1;
    ball->colour = {255, 196, 40};
    return ball;
  }();
  return look;
}

std::size_t bytes_of(const LevelProp& prop) {
  std::size_t bytes = sizeof(prop) + prop.def.name.size();
  for (const Shape& shape : prop.def.shapes) {
    bytes += sizeof(shape) + shape.hull.size() * sizeof(Vec3);
  }
  return bytes;
}

bool is_off(const ReplicaProp& part, const ReplicaCar& car) {
  const Keyframe& now = part.buffer.newest();
  return (car.traits.crush.lost & part_bit(part.origin->part)) != 0 ||
         distance(now.pose.position, car.buffer.at(now.time).pose.position) >
             2 * (length(car.dented_shape[4]) + part.radius);
}

void check_index(std::uint32_t index, std::size_t limit, std::string_view what) {
  if (index >= limit) throw InputError(std::string(what) + "'s index is out of range");
}

}  // namespace

BodyKey key_of(BodyId body) {
  if (body.car) return {body.car.index, body.car.generation};
  return {(std::uint64_t{1} << 32) + body.prop.index, body.prop.generation};
}

Replica::Replica(const BuiltLevel& built, int tick_rate)
    : specs(built.level->specs),
      tick_s_(1.0 / tick_rate),
      car_slots_(wire::kSlots),
      prop_slots_(wire::kSlots) {
  const Level& level = *built.level;
  for (std::uint32_t i = 0; i < level.props.size(); ++i) {
    put_prop({i, kFirstGeneration}, {built.level, &level.props[i]})
        .buffer.add({.pose = level.props[i].def.pose});
  }
  for (std::uint32_t i = 0; i < level.joints.size(); ++i) {
    put_joint({{i, kFirstGeneration}, {built.level, &level.joints[i].def}, built.joint_ends[i]});
  }
}

void Replica::apply(const wire::Snapshot& snapshot) {
  const double time = static_cast<double>(snapshot.header.tick) * tick_s_;
  for (const wire::CarGone& gone : snapshot.cars_gone) drop_car(gone.slot);
  for (const wire::PropGone& gone : snapshot.props_gone) drop_prop(gone.slot);
  for (const wire::CarUpdate& update : snapshot.cars) update_car(update, time);
  for (const wire::PropUpdate& update : snapshot.props) update_prop(update, time);
  own_car = car_slots_[wire::kOwnSlot];
}

void Replica::drop_car(std::uint16_t slot) {
  early_cars_.erase(slot);
  const CarId id = std::exchange(car_slots_.at(slot), {});
  const ReplicaCar* car = find(id);
  if (car != nullptr && car->slot == slot) cars.erase(id.index);
}

void Replica::update_car(const wire::CarUpdate& update, double time) {
  const wire::CarTraits& traits = *update.traits;
  if (!traits.id) throw InputError("a car has no id");
  if (car_slots_.at(update.slot) != traits.id) drop_car(update.slot);
  early_cars_.erase(update.slot);
  if (traits.spec >= specs.size()) {
    early_cars_[update.slot] = {update, traits, time};
    return;
  }
  car_slots_[update.slot] = traits.id;

  ReplicaCar& car = cars[traits.id.index];
  const bool fresh = car.traits.id != traits.id;
  if (fresh) car = {};
  if (fresh || car.traits.spec != traits.spec || car.traits.dents != traits.dents) {
    car.dented_shape = wire::dented_shape(specs[traits.spec], traits.dents);
    // The scene names the new spec at once, and its body is drawn on these points.
    if (car.traits.spec != traits.spec) car.buffer.reshape(car.dented_shape);
  }
  if (!fresh && traits.damage > car.traits.damage)
    car.before_crash = car.traits, car.crashed_at = time - tick_s_;
  car.traits = traits;
  car.slot = update.slot;
  car.near = update.near;

  Keyframe keyframe{time,         update.pose, update.velocity, car.dented_shape, update.controls,
                    traits.resets};
  if (update.wobble.points != 0) {
    const Quat to_car = inverse(update.pose.rotation);
    keyframe.shape = wire::unpack_points(update.pose.rotation, car.dented_shape, update.wobble);
    for (Vec3& point : keyframe.shape) point = rotate(to_car, point);
  }
  car.buffer.add(keyframe);
  car.spin = update.near ? update.spin : car.buffer.spin();
}

void Replica::drop_prop(std::uint16_t slot) {
  const PropId id = std::exchange(prop_slots_.at(slot), {});
  if (find(id) == nullptr) return;
  ReplicaProp& prop = props[id.index];
  if (prop.fleeting()) {
    erase_prop(id.index);
    return;
  }
  prop.in_view = false;
  prop.spin = {};
  prop.buffer.add({.time = prop.buffer.newest().time, .pose = prop.buffer.newest().pose});
}

void Replica::update_prop(const wire::PropUpdate& update, double time) {
  if (prop_slots_.at(update.slot) != update.id) drop_prop(update.slot);
  prop_slots_[update.slot] = update.id;
  if (find(update.id) == nullptr) {
    // Any other prop waits for its PropAdded; and these must not push out a later holder.
    const auto holder = props.find(update.id.index);
    const bool part = update.origin && update.origin->spec < specs.size();
    if ((!update.ball && !part) || !update.id) return;
    if (holder != props.end() && holder->second.id.generation > update.id.generation) return;
    ReplicaProp& added = put_prop(
        update.id, part ? std::make_shared<const LevelProp>(
                              LevelProp{part_def(specs[update.origin->spec], update.origin->part)})
                        : ball_look());
    added.ball = !part;
    if (part) added.origin = update.origin;
    added.born = time;
  }
  ReplicaProp& prop = props[update.id.index];
  prop.in_view = true;
  prop.asleep = update.asleep;
  prop.buffer.add({.time = time, .pose = update.state.pose, .velocity = update.state.velocity});
  prop.spin = update.state.spin;
  if (const ReplicaCar* car = prop.origin ? find(prop.origin->car) : nullptr)
    prop.fallen = prop.fallen || is_off(prop, *car);
}

ReplicaProp& Replica::put_prop(PropId id, std::shared_ptr<const LevelProp> look) {
  check_index(id.index, kMaxProps, "a prop");
  erase_prop(id.index);
  ReplicaProp& prop = props[id.index];
  prop.id = id;
  prop.radius = bounding_radius(look->def);
  prop.look = std::move(look);
  return prop;
}

void Replica::erase_prop(std::uint32_t index) {
  const auto found = props.find(index);
  if (found == props.end()) return;
  added_bytes_ -= found->second.added_bytes;
  props.erase(found);
}

void Replica::put_joint(ReplicaJoint joint) {
  check_index(joint.id.index, kMaxJoints, "a joint");
  erase_joint(joint.id.index);
  for (const JointEnd& end : joint.ends) {
    if (end.body) attachments_.emplace(key_of(end.body), joint.id.index);
  }
  joints[joint.id.index] = std::move(joint);
}

void Replica::erase_joint(std::uint32_t index) {
  const auto found = joints.find(index);
  if (found == joints.end()) return;
  for (const JointEnd& end : found->second.ends) attachments_.erase({key_of(end.body), index});
  joints.erase(found);
}

void Replica::apply(const wire::SpecChange& change) {
  check_index(change.index, kMaxCarSpecs, "a spec");
  if (change.index >= specs.size()) specs.resize(change.index + 1);
  specs[change.index] = change.spec;
  ++spec_changes;
  for (auto& [index, car] : cars) {
    if (car.traits.spec == change.index) {
      car.dented_shape = wire::dented_shape(change.spec, car.traits.dents);
      car.buffer.reshape(car.dented_shape);
    }
  }
  for (auto& [slot, early] : std::exchange(early_cars_, {})) {
    early.update.traits = &early.traits;
    update_car(early.update, early.time);
  }
  own_car = car_slots_[wire::kOwnSlot];
}

void Replica::apply(const wire::PropAdded& added) {
  ReplicaProp& prop = put_prop(added.id, std::make_shared<const LevelProp>(added.prop));
  prop.buffer.add({.pose = added.prop.def.pose});
  prop.added_bytes = bytes_of(added.prop);
  added_bytes_ += prop.added_bytes;
  if (added_bytes_ > kMaxAddedPropBytes) throw InputError("the game's props are too large");
}

void Replica::apply(const wire::PropRemoved& removed) {
  const auto found = props.find(removed.id.index);
  if (found == props.end() || found->second.fleeting()) return;
  if (found->second.id.generation <= removed.id.generation) erase_prop(removed.id.index);
}

void Replica::apply(const wire::PropPose& pose) {
  if (find(pose.id) == nullptr) return;
  ReplicaProp& prop = props[pose.id.index];
  const double time = static_cast<double>(pose.tick) * tick_s_;
  // Snapshots tell of a moving prop better, since they have its velocity.
  if (time < prop.buffer.newest().time || (prop.in_view && !pose.asleep)) return;
  prop.buffer.add({.time = time, .pose = pose.pose});
  prop.asleep = pose.asleep;
  prop.spin = {};
}

void Replica::apply(const wire::JointUpdate& update) {
  if (update.removed) {
    erase_joint(update.id.index);
  } else {
    put_joint(
        {update.id, std::make_shared<const JointDef>(update.def), update.ends, update.broken});
  }
}

const ReplicaCar* Replica::find(CarId car) const {
  const auto found = cars.find(car.index);
  return found != cars.end() && found->second.traits.id == car ? &found->second : nullptr;
}

const ReplicaProp* Replica::find(PropId prop) const {
  const auto found = props.find(prop.index);
  return found != props.end() && found->second.id == prop ? &found->second : nullptr;
}

const ReplicaCar* Replica::hung_from(const ReplicaProp& prop) const {
  if (!prop.origin || prop.fallen || is_wheel(prop.origin->part)) return nullptr;
  const ReplicaCar* car = find(prop.origin->car);
  return car != nullptr && (car->traits.crush.hanging & part_bit(prop.origin->part)) != 0 ? car
                                                                                          : nullptr;
}

void Replica::joints_of(BodyId body, std::vector<const ReplicaJoint*>& found) const {
  found.clear();
  const BodyKey key = key_of(body);
  for (auto next = attachments_.lower_bound({key, 0});
       next != attachments_.end() && next->first == key; ++next) {
    found.push_back(&joints.at(next->second));
  }
}

}  // namespace pileup::sdk
