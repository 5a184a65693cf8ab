#include "rigid/solver_body.h"

namespace pileup::rigid {
namespace {

void start_from(const RigidBody& body, SolverBody& copy) {
  copy.velocity = wide(body.velocity);
  copy.spin = wide(body.spin);
  copy.rotation = wide(body.rotation) * wide(body.distribution.axes);
  copy.centre = body.centre;
}

/// Scales `momentum` down, if need be, to have no more than `twice_energy`.
V3 within_energy(V3 momentum, V3 inverse_inertia, float twice_energy) {
  const float now = dot3(momentum, momentum * inverse_inertia);
  return now > twice_energy ? momentum * std::sqrt(twice_energy / now) : momentum;
}

}  // namespace

void SolverBodies::load(RigidScene& scene, std::span<const std::uint32_t> moving, float step) {
  step_ = step;
  moving_ = moving.size();
  bodies_.resize(moving_ + 1);
  bodies_[0] = {};
  std::uint32_t slot = 0;
  for (const std::uint32_t index : moving) {
    RigidBody& body = scene.bodies[index];
    body.solver_slot = ++slot;
    SolverBody& copy = bodies_[slot];
    start_from(body, copy);
    copy.moved = copy.turned = V3{};
    copy.inverse_mass = 1 / body.mass;
    copy.keep = 1 / (1 + body.damping * step);
    copy.sunk = 0;
    copy.geometric_stiffness = body.geometric_stiffness;
    const Vec3 inertia = body.distribution.inertia;
    // A car's own step turns its spin.
    copy.uneven =
        !body.id.car &&
        std::abs(inertia.x - inertia.y) + std::abs(inertia.x - inertia.z) > 1e-4F * inertia.x;
    copy.inertia = wide(inertia) * body.mass;
    copy.external_velocity = wide(body.acceleration) * step;
    copy.external_spin = wide(body.angular_acceleration) * step;
    orient(copy);
  }
}

std::uint32_t SolverBodies::slot_of(const RigidBody& body) {
  if (body.moves()) return body.solver_slot;
  if (!body.awake()) return 0;
  SolverBody& copy = bodies_.emplace_back();
  start_from(body, copy);
  copy.basis = matrix_of(copy.rotation);
  return static_cast<std::uint32_t>(bodies_.size() - 1);
}

void SolverBodies::orient(SolverBody& body) const {
  const M3& basis = body.basis = matrix_of(body.rotation);
  // A light link under great tension would quiver faster than the sub-steps can follow. More
  // inertia slows it to a rate that they can, and changes no balance of forces.
  const float least = body.geometric_stiffness * step_ * step_;
  const V3 inverse_moments = reciprocal(greater(body.inertia, V3{least, least, least, 0}));
  body.inverse_inertia =
      times_transposed({basis.x * splat<0>(inverse_moments), basis.y * splat<1>(inverse_moments),
                        basis.z * splat<2>(inverse_moments)},
                       basis);
}

void SolverBodies::accelerate() {
  for (SolverBody& body : moving()) {
    body.velocity = (body.velocity + body.external_velocity) * body.keep;
    body.spin = (body.spin + body.external_spin) * body.keep;
  }
}

void SolverBodies::advance() {
  for (std::size_t slot = 1; slot < bodies_.size(); ++slot) {
    SolverBody& body = bodies_[slot];
    body.moved += body.velocity * step_;
    body.turned += body.spin * step_;
    body.rotation = turned_by(body.rotation, body.spin * step_);
  }
  for (std::size_t slot = moving_ + 1; slot < bodies_.size(); ++slot) {
    bodies_[slot].basis = matrix_of(bodies_[slot].rotation);
  }
  for (SolverBody& body : moving()) {
    orient(body);
    if (!body.uneven) continue;
    // Euler's equations, stepped explicitly and kept from gaining energy.
    const V3 spin = transposed(body.basis) * body.spin, inverse_moments = reciprocal(body.inertia);
    const V3 momentum = spin * body.inertia, next = momentum + cross3(momentum, spin) * step_;
    body.spin =
        body.basis * (within_energy(next, inverse_moments, dot3(momentum, spin)) * inverse_moments);
  }
}

void SolverBodies::advance_freely() {
  SolverBody& body = bodies_[1];
  body.moved += body.velocity * step_;
  if (!body.uneven) {
    body.rotation = turned_by(body.rotation, body.spin * step_);
    return;
  }
  // The implicit midpoint rule, in the body's frame.
  const V3 spin = reversed(body.rotation) * body.spin, inverse_moments = reciprocal(body.inertia);
  const V3 momentum = spin * body.inertia;
  const float twice_energy = dot3(momentum, spin);
  V3 middle = momentum;
  for (int i = 0; i < 3; ++i) {
    middle = within_energy(momentum + cross3(middle, middle * inverse_moments) * (step_ / 2),
                           inverse_moments, twice_energy);
  }
  const WideQuat turn = turned_by({}, middle * inverse_moments * step_);
  body.rotation = turned_by(body.rotation * turn, V3{});
  // The slack is for rounding, which must not wear the momentum away.
  const V3 next =
      within_energy(reversed(turn) * momentum, inverse_moments, twice_energy * 1.00001F);
  body.spin = body.rotation * (next * inverse_moments);
}

void SolverBodies::nudge(SolverBody& body, V3 offset, V3 angle) const {
  body.moved += offset;
  body.turned += angle;
  body.rotation = turned_by(body.rotation, angle);
  orient(body);
}

}  // namespace pileup::rigid
