#include "rigid/wheel_solver.h"

#include <algorithm>

namespace pileup::rigid {

void WheelSolver::load(const RigidScene& scene, std::span<WheelLoad* const> loads) {
  const float step = bodies_.step();
  wheels_.clear();
  for (WheelLoad* load : loads) {
    const std::uint32_t slot = scene.bodies[load->body].solver_slot;
    wheels_.push_back({.arm = wide(load->arm),
                       .normal = wide(load->normal),
                       .first_velocity = bodies_[slot].velocity_at(wide(load->arm)),
                       .tyre_kick = wide(load->tyre_impulse) * (step / scene.dt),
                       .speed = load->speed,
                       .spring_impulse = std::max(load->squash, 0.0F) * load->stiffness * step,
                       .stop_impulse = load->stop_impulse,
                       .slot = slot,
                       .load = load});
  }
}

void WheelSolver::push_prop(const WheelConstraint& wheel, V3 impulse) {
  SolverBody& prop = bodies_[wheel.slot];
  prop.velocity += impulse * prop.inverse_mass;
  prop.spin += prop.inverse_inertia * cross3(wheel.arm, impulse);
}

void WheelSolver::press(WheelConstraint& wheel, float impulse) {
  wheel.speed += impulse / wheel.load->mass;
  push_prop(wheel, wheel.normal * -impulse);
}

float WheelSolver::parting_speed(const WheelConstraint& wheel) {
  return wheel.speed - dot3(wheel.normal, bodies_[wheel.slot].velocity_at(wheel.arm));
}

float WheelSolver::inverse_mass_along(const WheelConstraint& wheel, V3 direction) {
  const V3 torque = cross3(wheel.arm, direction);
  return bodies_[wheel.slot].inverse_mass +
         dot3(torque, bodies_[wheel.slot].inverse_inertia * torque);
}

void WheelSolver::warm_start() {
  for (WheelConstraint& wheel : wheels_) {
    wheel.speed -= kGravity * wheel.normal[1] * bodies_.step();
    press(wheel, wheel.spring_impulse + wheel.stop_impulse);
    push_prop(wheel, wheel.tyre_kick);
    wheel.drag = V3{};
  }
}

void WheelSolver::solve() {
  const float step = bodies_.step();
  for (WheelConstraint& wheel : wheels_) {
    const WheelLoad& load = *wheel.load;
    const float inverse_mass = inverse_mass_along(wheel, wheel.normal) + 1 / load.mass;
    const float squash = load.squash - wheel.rise;
    const float slope = step * (step * load.stiffness + (squash > 0 ? load.damping : 0));
    const float wanted = step * load.stiffness * squash - slope * parting_speed(wheel);
    const float spring = std::max(
        wheel.spring_impulse + (wanted - wheel.spring_impulse) / (1 + slope * inverse_mass), 0.0F);
    press(wheel, spring - std::exchange(wheel.spring_impulse, spring));

    const float allowed = std::max(load.clearance + wheel.rise, 0.0F) / step;
    const float stop =
        std::max(wheel.stop_impulse - (parting_speed(wheel) + allowed) / inverse_mass, 0.0F);
    press(wheel, stop - std::exchange(wheel.stop_impulse, stop));

    // The tyre's impulse is a tick old. It would shake a light prop, but that the tyre also
    // holds the patch to the velocity that it had, as far as its grip allows.
    const V3 change = bodies_[wheel.slot].velocity_at(wheel.arm) - wheel.first_velocity;
    const V3 slip = change - wheel.normal * dot3(change, wheel.normal) + wheel.drag / load.mass;
    const V3 across = wide(perpendicular(load.normal));
    const float slip_inverse_mass =
        inverse_mass_along(wheel, across) + inverse_mass_along(wheel, cross3(across, wheel.normal));
    const V3 drag = capped(wheel.drag - slip / (slip_inverse_mass + 1 / load.mass), spring + stop);
    push_prop(wheel, drag - std::exchange(wheel.drag, drag));
  }
}

void WheelSolver::advance() {
  for (WheelConstraint& wheel : wheels_) wheel.rise += parting_speed(wheel) * bodies_.step();
}

void WheelSolver::store() const {
  for (const WheelConstraint& wheel : wheels_) wheel.load->stop_impulse = wheel.stop_impulse;
}

}  // namespace pileup::rigid
