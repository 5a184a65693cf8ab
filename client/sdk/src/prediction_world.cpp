#include "prediction_world.h"

#include <algorithm>

#include "pileup/physics/detail/car_parts.h"

namespace pileup::sdk {

PredictionWorld::PredictionWorld(std::shared_ptr<const Ground> ground, int tick_rate)
    : world_(std::move(ground), {.tick_rate = tick_rate}) {}

void PredictionWorld::rewind(const Replica& replica, std::span<const BodyId> bodies, double time,
                             const CarState& own_state) {
  copy_specs(replica);
  copy_bodies(replica, bodies);
  std::erase_if(joints_, [&](const auto& entry) {
    const auto original = replica.joints.find(entry.first);
    const JointCopy& copy = entry.second;
    if (!world_.joints().contains(copy.local)) return true;
    const bool current = original != replica.joints.end() && original->second.def == copy.def &&
                         std::ranges::all_of(original->second.ends, [&](const JointEnd& end) {
                           return !end.body || local_of(end.body);
                         });
    if (!current) world_.joints().remove(copy.local);
    return !current;
  });

  std::vector<PropId> pulled;
  for (const auto& [index, car] : replica.cars) {
    if (car.traits.pulling) pulled.push_back(car.traits.selected);
  }
  for (const auto& [key, copy] : copies_) {
    const bool whole = copy_joints(replica, copy.original);
    if (copy.original.car) {
      rewind_car(*replica.find(copy.original.car), copy.local.car, time);
    } else {
      const bool free = whole && std::ranges::count(pulled, copy.original.prop) == 0;
      rewind_prop(*replica.find(copy.original.prop), copy.local.prop, time, free);
    }
  }
  own_ = local_of(replica.own_car).car;
  world_.cars().set_state(own_, own_state);

  // Last, since setting one body's state wakes its neighbours.
  for (const auto& [key, copy] : copies_) {
    if (copy.original.prop && replica.find(copy.original.prop)->asleep) {
      world_.props().set_asleep(copy.local.prop, true);
    }
  }
}

void PredictionWorld::copy_specs(const Replica& replica) {
  if (std::exchange(spec_changes_, replica.spec_changes) == replica.spec_changes) return;
  Cars& cars = world_.cars();
  for (std::uint32_t i = 0; i < replica.specs.size(); ++i) {
    if (i == cars.specs().size()) cars.add_spec(replica.specs[i]);
    if (cars.specs()[i] != replica.specs[i]) cars.set_spec(i, replica.specs[i]);
  }
}

void PredictionWorld::copy_bodies(const Replica& replica, std::span<const BodyId> bodies) {
  std::erase_if(copies_, [&](const auto& entry) {
    const Copy& copy = entry.second;
    const bool wanted = std::find(bodies.begin(), bodies.end(), copy.original) != bodies.end();
    if (copy.original.prop) {
      if (!wanted) world_.props().remove(copy.local.prop);
      return !wanted;
    }
    if (wanted && replica.find(copy.original.car)->traits.spec == copy.spec) return false;
    world_.cars().remove(copy.local.car);
    return true;
  });
  for (const BodyId body : bodies) {
    if (local_of(body)) continue;
    if (const ReplicaCar* car = replica.find(body.car)) {
      const CarDef def{.spec = car->traits.spec, .spawn = {car->buffer.newest().pose.position}};
      copies_[key_of(body)] = {body, world_.cars().add(def), def.spec};
    } else {
      const ReplicaProp& prop = *replica.find(body.prop);
      PropDef def = prop.look->def;
      def.name.clear();
      const PropId local = world_.props().add(def);
      if (prop.origin) PartProps::mark(world_.props(), local);
      copies_[key_of(body)] = {body, local};
    }
  }
}

bool PredictionWorld::copy_joints(const Replica& replica, BodyId body) {
  bool whole = true;
  replica.joints_of(body, attached_);
  for (const ReplicaJoint* joint : attached_) {
    if (joint->broken) continue;
    if (const auto copy = joints_.find(joint->id.index); copy != joints_.end()) {
      if (world_.joints().broken(copy->second.local)) world_.joints().restore(copy->second.local);
      continue;
    }
    std::array<JointEnd, 2> ends = joint->ends;
    bool here = true;
    for (JointEnd& end : ends) {
      if (!end.body) continue;
      end.body = local_of(end.body);
      here = here && end.body;
    }
    whole = whole && here;
    if (!here) continue;
    JointDef def = *joint->def;
    def.name.clear();
    joints_[joint->id.index] = {joint->def, world_.joints().add(def, ends)};
  }
  return whole;
}

void PredictionWorld::rewind_car(const ReplicaCar& car, CarId local, double time) {
  const Keyframe known = car.buffer.at(time);
  CarState state{
      .position = known.pose.position, .dents = car.traits.dents, .crush = car.traits.crush};
  for (std::size_t i = 0; i < state.points.size(); ++i) {
    state.points[i] = rotate(known.pose.rotation, known.shape[i]);
    state.velocities[i] = known.velocity + cross(car.spin, state.points[i]);
  }
  Cars& cars = world_.cars();
  cars.set_state(local, state);
  cars.set_controls(local, known.controls);
  cars.set_filter(local, car.traits.filter);
  cars.set_ghost(local, car.traits.ghost);
}

void PredictionWorld::rewind_prop(const ReplicaProp& prop, PropId local, double time, bool free) {
  Props& props = world_.props();
  // A prop held by a force that is not here keeps its course, and does not fall.
  const Motion usual = prop.look->def.motion;
  const Motion motion = usual == Motion::kMoving && !free ? Motion::kKinematic : usual;
  if (props.def(local).motion != motion) props.set_motion(local, motion);

  const Keyframe known = prop.buffer.at(time);
  const PropState state{known.pose, known.velocity, prop.spin};
  if (props.state(local) != state) props.set_state(local, state);
}

void PredictionWorld::step(std::uint64_t tick, const Input& own_input, bool held,
                           const wire::MatchReplica& match) {
  world_.cars().set_controls(own_, own_input.controls);
  for (const auto& [key, copy] : copies_) {
    if (!copy.local.car) break;  // Cars come first.
    const CarEffects* effects = match.effects(copy.original.car);
    if (effects == nullptr || held) continue;
    // The buttons of other drivers are not known.
    const std::uint32_t buttons = copy.local.car == own_ ? own_input.buttons : 0;
    apply_effects(*effects, tick, buttons, world_.tick_rate(), world_.cars(), copy.local.car);
  }
  world_.step();
}

Keyframe PredictionWorld::keyframe(BodyId body) const {
  const BodyId local = local_of(body);
  if (local.prop) {
    const PropState state = world_.props().state(local.prop);
    return {.pose = state.pose, .velocity = state.velocity};
  }
  const CarMotion motion = world_.cars().motion(local.car);
  Keyframe keyframe{.velocity = motion.velocity,
                    .shape = world_.cars().points(local.car),
                    .controls = world_.cars().controls(local.car)};
  keyframe.pose = {motion.position, car_rotation(keyframe.shape)};
  for (Vec3& point : keyframe.shape) point = rotate(inverse(keyframe.pose.rotation), point);
  return keyframe;
}

void PredictionWorld::collect_own_contacts(std::vector<Contact>& contacts) const {
  for (Contact contact : world_.contacts()) {
    if (contact.a.car != own_ && contact.b.car != own_) continue;
    contact.a = original_of(contact.a);
    contact.b = original_of(contact.b);
    contacts.push_back(contact);
  }
}

BodyId PredictionWorld::local_of(BodyId body) const {
  const auto found = copies_.find(key_of(body));
  return found != copies_.end() ? found->second.local : BodyId{};
}

BodyId PredictionWorld::original_of(BodyId local) const {
  for (const auto& [key, copy] : copies_) {
    if (copy.local == local) return copy.original;
  }
  return {};
}

}  // namespace pileup::sdk
