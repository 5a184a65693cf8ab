#pragma once

#include "rigid/solver_body.h"

namespace pileup::rigid {

/// The turning part of a row.
struct AngularJacobian {
  V3 a{}, b{};            ///< The torque of a unit impulse on each body.
  V3 spin_a{}, spin_b{};  ///< The spin that it gives.
};

/// Two bodies' velocities, held in registers while a constraint works on them.
class BodyPair {
 public:
  BodyPair(SolverBody& a, SolverBody& b)
      : a_(a),
        b_(b),
        velocity_(b_.velocity - a_.velocity),
        spin_a_(a_.spin),
        spin_b_(b_.spin),
        inverse_mass_(a_.inverse_mass + b_.inverse_mass) {}

  float speed(V3 direction, const AngularJacobian& row) const {
    return sum(velocity_ * direction + (spin_b_ * row.b - spin_a_ * row.a));
  }
  float twist_speed(V3 normal) const { return dot3(spin_b_ - spin_a_, normal); }
  float travel(V3 direction, const AngularJacobian& row) const {
    return sum((b_.moved - a_.moved) * direction + (b_.turned * row.b - a_.turned * row.a));
  }
  /// How much a unit impulse along one row changes the speed along another, by turning alone.
  static float coupling(const AngularJacobian& one, const AngularJacobian& other) {
    return sum(one.a * other.spin_a + one.b * other.spin_b);
  }
  float inverse_mass() const { return inverse_mass_; }
  /// Sets the row's spins, and returns one over its effective mass.
  float weigh(AngularJacobian& row) const {
    row.spin_a = a_.inverse_inertia * row.a, row.spin_b = b_.inverse_inertia * row.b;
    return inverse_mass_ + coupling(row, row);
  }
  /// How b must accelerate to stay put on a, if the two turn as one. Rows are straight lines, and
  /// without this what rides on a turntable would spiral outward.
  V3 carried_acceleration() const {
    const V3 slip = spin_b_ - spin_a_;
    if (!(4 * dot3(slip, slip) < dot3(spin_a_, spin_a_))) return V3{};
    return cross3(spin_a_, cross3(spin_a_, wide(b_.centre - a_.centre)));
  }

  void push(V3 direction, const AngularJacobian& row, float impulse) {
    impulse_ += direction * impulse;
    velocity_ += direction * inverse_mass_ * impulse;
    twist(row.spin_a, row.spin_b, impulse);
  }
  void twist(V3 spin_a, V3 spin_b, float impulse) {
    spin_a_ -= spin_a * impulse;
    spin_b_ += spin_b * impulse;
  }
  void store() const {
    // Many constraints share what is fixed, and would otherwise wait for each other's stores.
    if (a_.inverse_mass != 0) a_.velocity -= impulse_ * a_.inverse_mass, a_.spin = spin_a_;
    if (b_.inverse_mass != 0) b_.velocity += impulse_ * b_.inverse_mass, b_.spin = spin_b_;
  }

 private:
  SolverBody &a_, &b_;
  V3 velocity_, spin_a_, spin_b_, impulse_{};
  float inverse_mass_;
};

}  // namespace pileup::rigid
