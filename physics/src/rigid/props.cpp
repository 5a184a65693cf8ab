#include "pileup/physics/props.h"

#include <fmt/core.h>

#include "pileup/physics/detail/car_parts.h"
#include "rigid/checks.h"
#include "rigid/rigid_system.h"

namespace pileup {
namespace {

constexpr float kMaxPropImpulse = kMaxPropMass * kMaxPropSpeed;

rigid::PropRecord& prop_at(RigidSystem* system, PropId prop) {
  if (!system->scene().props.contains(prop)) rigid::refuse("prop", "the handle is null or stale");
  return system->scene().props[prop.index];
}

rigid::RigidBody& body_of_prop(RigidSystem* system, PropId prop) {
  return system->scene().bodies[prop_at(system, prop).body];
}

void strike_prop(rigid::RigidScene& scene, rigid::RigidBody& body, Vec3 impulse,
                 Vec3 angular_impulse) {
  if (!body.is_dynamic() || (impulse == Vec3{} && angular_impulse == Vec3{})) return;
  const rigid::WideQuat axes = rigid::wide(body.rotation * body.distribution.axes);
  const rigid::V3 inverse_moments =
      rigid::reciprocal(rigid::wide(body.distribution.inertia * body.mass));
  const rigid::V3 spin =
      axes * (rigid::reversed(axes) * rigid::wide(angular_impulse) * inverse_moments);
  body.velocity =
      rigid::narrow(rigid::capped(rigid::wide(body.velocity + impulse / body.mass), kMaxPropSpeed));
  body.spin = rigid::narrow(rigid::capped(rigid::wide(body.spin) + spin, kMaxPropSpin));
  scene.wake(body.index);
  scene.update_boxes(body.index);
}

}  // namespace

void PartProps::mark(Props& props, PropId prop) {
  props.system_->scene().make_loose_part(prop_at(props.system_, prop).body);
}

PropId Props::add(const PropDef& def) {
  validate(def);
  if (all().size() >= kMaxProps)
    rigid::refuse("props", fmt::format("a world holds at most {}", kMaxProps));
  if (find(def.name))
    rigid::refuse("name", fmt::format("there is already a prop named \"{}\"", def.name));
  return system_->scene().add_prop(def);
}

void Props::remove(PropId prop) {
  prop_at(system_, prop);
  system_->scene().remove_prop(prop.index);
}

bool Props::contains(PropId prop) const { return system_->scene().props.contains(prop); }
PropId Props::find(std::string_view name) const { return system_->scene().props.find(name); }
std::span<const PropId> Props::all() const { return system_->scene().props.all(); }
const PropDef& Props::def(PropId prop) const { return prop_at(system_, prop).def; }

void Props::set_filter(PropId prop, Filter filter) {
  rigid::PropRecord& record = prop_at(system_, prop);
  record.def.filter = filter;
  system_->scene().set_filter(record.body, filter);
}

void Props::set_motion(PropId prop, Motion motion) {
  rigid::PropRecord& record = prop_at(system_, prop);
  rigid::check_motion(motion);
  record.def.motion = motion;
  system_->scene().set_motion(record.body, motion);
}

Pose Props::pose(PropId prop) const { return body_of_prop(system_, prop).pose(); }

PropState Props::state(PropId prop) const {
  const rigid::RigidBody& body = body_of_prop(system_, prop);
  return {body.pose(), body.velocity, body.spin};
}

void Props::set_state(PropId prop, const PropState& state) {
  rigid::check_state(state);
  system_->scene().set_state(prop_at(system_, prop).body, state);
}

Position Props::centre_of_mass(PropId prop) const { return body_of_prop(system_, prop).centre; }

void Props::apply_impulse(PropId prop, Vec3 impulse) {
  apply_impulse(prop, impulse, centre_of_mass(prop));
}

void Props::apply_impulse(PropId prop, Vec3 impulse, Position where) {
  rigid::RigidBody& body = body_of_prop(system_, prop);
  rigid::check_length("impulse", impulse, kMaxPropImpulse);
  rigid::check_position("where", where);
  strike_prop(system_->scene(), body, impulse, cross(where - body.centre, impulse));
}

void Props::apply_angular_impulse(PropId prop, Vec3 impulse) {
  rigid::check_length("impulse", impulse, kMaxPropImpulse);
  strike_prop(system_->scene(), body_of_prop(system_, prop), {}, impulse);
}

bool Props::asleep(PropId prop) const { return !body_of_prop(system_, prop).awake(); }

void Props::set_asleep(PropId prop, bool asleep) {
  const std::uint32_t body = prop_at(system_, prop).body;
  if (!asleep) return system_->scene().wake(body);
  system_->scene().props.note_change(prop.index);
  system_->scene().put_to_sleep(body);
}

std::span<const PropId> Props::moved() const { return system_->scene().props.changed(); }

void Props::near(Position centre, float radius, std::vector<PropId>& found) const {
  rigid::check_position("centre", centre);
  if (!(radius >= 0)) rigid::refuse("radius", "must be 0 or more");
  const rigid::RigidScene& scene = system_->scene();
  const auto within = [&](const collision::Aabb& box) {
    const Bounds bounds = box.bounds();
    return length_squared(max(max(bounds.min - centre, centre - bounds.max), {})) <=
           radius * radius;
  };
  found.clear();
  scene.search(
      within,
      [&](const rigid::Collider& collider) {
        const rigid::RigidBody& body = scene.bodies[collider.body];
        if (!within(collider.box)) return;
        // A compound is listed by the first of its shapes that is near.
        std::uint32_t first = body.first_collider;
        while (!within(scene.colliders[first].box)) first = scene.colliders[first].next;
        if (&scene.colliders[first] == &collider) found.push_back(body.id.prop);
      },
      rigid::kPropKind | rigid::kPartKind);
}

}  // namespace pileup
