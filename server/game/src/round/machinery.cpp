#include "round/machinery.h"

#include <algorithm>
#include <set>
#include <utility>

namespace pileup::game {
namespace {

/// For a joint that a trigger drives, but that the level gave no motor.
constexpr float kDefaultMotorForce = 10000;
constexpr std::size_t kNoAssembly = SIZE_MAX;

std::uint64_t world_ticks(const World& world, float seconds) {
  return static_cast<std::uint64_t>(
      std::llround(std::min(seconds, 1e7F) * static_cast<float>(world.tick_rate())));
}

Pose car_pose(const Cars& cars, CarId car) {
  return {cars.motion(car).position, car_rotation(cars.points(car))};
}

}  // namespace

void TriggerActions::take(std::span<const MotorAction> actions) {
  Joints& joints = world_.joints();
  for (const MotorAction& action : actions) {
    const JointId joint = joints.find(action.joint);
    if (!joint) continue;
    JointMotor motor = joints.def(joint).motor.value_or(JointMotor{0, kDefaultMotorForce});
    motor.speed = action.speed;
    joints.set_motor(joint, motor);
  }
}

void TriggerActions::after_step() {
  for (const TriggerEvent& event : world_.trigger_events()) {
    const Trigger& trigger = world_.triggers()[event.trigger];
    if (event.on) {
      off_at_tick_.erase(event.trigger);
      take(trigger.on);
    } else {
      off_at_tick_[event.trigger] = world_.tick() + world_ticks(world_, trigger.off_delay_s);
    }
  }
  std::erase_if(off_at_tick_, [&](const auto& wait) {
    if (world_.tick() < wait.second) return false;
    take(world_.triggers()[wait.first].off);
    return true;
  });
}

Restorer::Restorer(const Level& level, World& world)
    : scripted_(level.cars), world_(world), wait_ticks_(world_ticks(world, level.restore_after_s)) {
  if (!(level.restore_after_s > 0)) return;
  assembly_of_.assign(level.joints.size(), kNoAssembly);
  for (const JointId joint : world.joints().all()) {
    if (assembly_of_[joint.index] == kNoAssembly) gather(joint);
  }
}

void Restorer::gather(JointId first) {
  Assembly assembly{.joints = {first}};
  assembly_of_[first.index] = assemblies_.size();
  std::set<std::uint32_t> seen_props;
  std::vector<JointId> attached;
  for (std::size_t next = 0; next < assembly.joints.size(); ++next) {
    for (const JointEnd& end : world_.joints().ends(assembly.joints[next])) {
      if (end.body.car) {
        assembly.car = end.body.car;
        assembly.car_start = car_pose(world_.cars(), assembly.car);
      }
      const PropId prop = end.body.prop;
      if (!prop || world_.props().def(prop).motion != Motion::kMoving ||
          !seen_props.insert(prop.index).second) {
        continue;
      }
      assembly.props.push_back(prop);
      world_.joints().attached_to(prop, attached);
      for (const JointId joint : attached) {
        if (std::exchange(assembly_of_[joint.index], assemblies_.size()) == kNoAssembly) {
          assembly.joints.push_back(joint);
        }
      }
    }
  }
  for (const JointEnd& end : world_.joints().ends(first)) {
    if (end.body.car && assembly.props.empty()) assembly.tied_cars.push_back(end.body.car);
  }
  assemblies_.push_back(std::move(assembly));
}

void Restorer::note_broken(JointId joint) {
  if (joint.index >= assembly_of_.size()) return;
  due_at_tick_[assembly_of_[joint.index]] = world_.tick() + wait_ticks_;
}

Pose Restorer::home(const Assembly& assembly, PropId prop) const {
  const Pose start = world_.props().def(prop).pose;
  if (!world_.cars().contains(assembly.car)) return start;
  const Pose now = car_pose(world_.cars(), assembly.car);
  const Quat turn = normalised(now.rotation * inverse(assembly.car_start.rotation));
  return {now.position + rotate(turn, start.position - assembly.car_start.position),
          normalised(turn * start.rotation)};
}

bool Restorer::in_use(const Assembly& assembly, const Shooting& shooting) {
  const QueryFilter cars_only{
      .ground = false, .fixed_props = false, .moving_props = false, .ignored = assembly.car};
  const Cars& cars = world_.cars();
  for (const CarId car : assembly.tied_cars) {
    if (cars.contains(car) && !cars.has_room(scripted_[car.index].spawn, cars.spec_index(car), car))
      return true;
  }
  return std::ranges::any_of(assembly.props, [&](PropId prop) {
    if (shooting.pulled(prop)) return true;
    return std::ranges::any_of(world_.props().def(prop).shapes, [&](const Shape& shape) {
      world_.overlap(shape, home(assembly, prop), found_, cars_only);
      return !found_.empty();
    });
  });
}

void Restorer::after_step(Shooting& shooting, std::vector<JointId>& restored) {
  for (auto due = due_at_tick_.begin(); due != due_at_tick_.end();) {
    const Assembly& assembly = assemblies_[due->first];
    if (world_.tick() >= due->second && in_use(assembly, shooting)) {
      due->second = world_.tick() + world_ticks(world_, 1);
    }
    if (world_.tick() < due->second) {
      ++due;
      continue;
    }
    const bool hitched = world_.cars().contains(assembly.car);
    const Vec3 velocity = hitched ? world_.cars().motion(assembly.car).velocity : Vec3{};
    for (const PropId prop : assembly.props) {
      world_.props().set_state(prop, {home(assembly, prop), velocity});
      shooting.release(prop);
    }
    for (const CarId car : assembly.tied_cars) {
      if (world_.cars().contains(car)) world_.cars().reset(car, scripted_[car.index].spawn);
    }
    for (const JointId joint : assembly.joints) {
      if (!world_.joints().contains(joint) || !world_.joints().broken(joint)) continue;
      world_.joints().restore(joint);
      restored.push_back(joint);
    }
    due = due_at_tick_.erase(due);
  }
}

}  // namespace pileup::game
