#include "pileup/physics/joints.h"

#include <fmt/core.h>

#include <algorithm>

#include "rigid/checks.h"
#include "rigid/rigid_system.h"

namespace pileup {
namespace {

rigid::JointRecord& joint_at(RigidSystem* system, JointId joint) {
  if (!system->scene().joints.contains(joint))
    rigid::refuse("joint", "the handle is null or stale");
  return system->scene().joints[joint.index];
}

void check_joined(RigidSystem* system, std::string_view key, BodyId body) {
  if (body.car && body.prop) rigid::refuse(key, "names both a car and a prop");
  if (body.car && !system->fleet().roster.contains(body.car))
    rigid::refuse(key, "the car's handle is stale");
  if (body.prop && !system->scene().props.contains(body.prop))
    rigid::refuse(key, "the prop's handle is stale");
}

/// Of the frame that a JointEnd is given in.
Pose pose_of_joined(RigidSystem* system, BodyId body) {
  const rigid::RigidScene& scene = system->scene();
  if (body.prop) return scene.bodies[scene.props[body.prop.index].body].pose();
  if (!body.car) return {};
  if (system->fleet().roster.contains(body.car)) {
    const CarState state = system->fleet().state(body.car.index);
    return {state.position, car_rotation(state.points)};
  }
  // The car has gone, and its joints go at the next step.
  const rigid::RigidBody& last = scene.bodies[system->coupling().find_body(body.car)];
  return {last.centre, last.rotation};
}

void set_drives(RigidSystem* system, JointId id, const std::optional<JointMotor>& motor,
                const std::optional<JointSpring>& spring) {
  JointDef& def = joint_at(system, id).def;
  if (def.motor == motor && def.spring == spring) return;
  validate(JointDef{.type = def.type,
                    .anchor = def.anchor,
                    .motor = motor,
                    .spring = spring,
                    .anchor_b = def.anchor_b,
                    .length = def.length});
  def.motor = motor;
  def.spring = spring;
  system->scene().restart_joint(id.index);
}

}  // namespace

JointId Joints::add(const JointDef& def, BodyId a, BodyId b) {
  validate(def);
  check_joined(system_, "a", a);
  check_joined(system_, "b", b);
  const Position anchor_b = def.anchor_b.value_or(def.anchor);
  const Quat facing =
      rotation_facing(anchor_b != def.anchor ? anchor_b - def.anchor : def.axis, {0, 1, 0});
  const auto end_on = [&](BodyId body, Position anchor) -> JointEnd {
    if (!body) return {body, {anchor, facing}};
    const Pose pose = pose_of_joined(system_, body);
    const Quat to_own = inverse(pose.rotation);
    return {body, {Position{} + rotate(to_own, anchor - pose.position), to_own * facing}};
  };
  return add(def, {end_on(a, def.anchor), end_on(b, anchor_b)});
}

JointId Joints::add(const JointDef& def, const std::array<JointEnd, 2>& ends) {
  validate(def);
  check_joined(system_, "a", ends[0].body);
  check_joined(system_, "b", ends[1].body);
  if (ends[0].body == ends[1].body) rigid::refuse("b", "is the same body as a");
  for (const JointEnd& end : ends) rigid::check_pose(end.frame);
  if (all().size() >= kMaxJoints)
    rigid::refuse("joints", fmt::format("a world holds at most {}", kMaxJoints));
  if (find(def.name))
    rigid::refuse("name", fmt::format("there is already a joint named \"{}\"", def.name));

  std::array<std::uint32_t, 2> bodies{rigid::kWorldBody, rigid::kWorldBody};
  for (std::size_t side = 0; side < 2; ++side) {
    const BodyId body = ends[side].body;
    if (body.prop) bodies[side] = system_->scene().props[body.prop.index].body;
    if (body.car) bodies[side] = system_->coupling().body_for(body.car);
  }
  return system_->scene().add_joint(def, ends, bodies);
}

void Joints::remove(JointId joint) {
  joint_at(system_, joint);
  system_->scene().remove_joint(joint.index);
}

bool Joints::contains(JointId joint) const { return system_->scene().joints.contains(joint); }
JointId Joints::find(std::string_view name) const { return system_->scene().joints.find(name); }
std::span<const JointId> Joints::all() const { return system_->scene().joints.all(); }

void Joints::attached_to(BodyId body, std::vector<JointId>& found) const {
  check_joined(system_, "body", body);
  const rigid::RigidScene& scene = system_->scene();
  const std::uint32_t index = body.prop  ? scene.props[body.prop.index].body
                              : body.car ? system_->coupling().find_body(body.car)
                                         : rigid::kWorldBody;
  found.clear();
  if (index == collision::kNone) return;
  rigid::for_each_end(
      scene.joints, scene.bodies[index].first_joint,
      [&](std::uint32_t joint, std::uint32_t) { found.push_back(scene.joints.id(joint)); });
  std::ranges::sort(found, {}, &JointId::index);
}

const JointDef& Joints::def(JointId joint) const { return joint_at(system_, joint).def; }
std::array<JointEnd, 2> Joints::ends(JointId joint) const { return joint_at(system_, joint).ends; }

std::array<Pose, 2> Joints::frames(JointId joint) const {
  const auto& [a, b] = joint_at(system_, joint).ends;
  return {rigid::in_world_frame(a, pose_of_joined(system_, a.body)),
          rigid::in_world_frame(b, pose_of_joined(system_, b.body))};
}

float Joints::position(JointId joint) const {
  const auto [a, b] = frames(joint);
  const rigid::JointRecord& record = joint_at(system_, joint);
  const JointTypeInfo& type = rigid::model_of(record.def.type)->info;
  if (type.two_anchors) return length(b.position - a.position);
  if (type.linear) return rotate(inverse(a.rotation), b.position - a.position).z;
  const Quat turn = inverse(a.rotation) * b.rotation;
  const rigid::FreeAxis axis = rigid::FreeAxis::main(record.def, true);
  return std::clamp(rigid::unwrapped(rigid::angle_about(turn.z, turn.w), record.angles[2],
                                     axis.lower, axis.upper),
                    -kPi, kPi);
}

JointLoad Joints::load(JointId joint) const { return joint_at(system_, joint).load; }

void Joints::set_motor(JointId joint, const std::optional<JointMotor>& motor) {
  set_drives(system_, joint, motor, def(joint).spring);
}

void Joints::set_spring(JointId joint, const std::optional<JointSpring>& spring) {
  set_drives(system_, joint, def(joint).motor, spring);
}

void Joints::cut(JointId joint) {
  if (!broken(joint)) system_->scene().set_broken(joint.index, true);
}

void Joints::restore(JointId joint) {
  if (broken(joint)) system_->scene().set_broken(joint.index, false);
}

bool Joints::broken(JointId joint) const { return joint_at(system_, joint).broken; }
std::span<const JointId> Joints::changed() const { return system_->scene().joints.changed(); }

}  // namespace pileup
