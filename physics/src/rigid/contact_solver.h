#pragma once

#include "rigid/solver_body.h"

namespace pileup::rigid {

/// A sweep that changes no speed by this much, in m/s, need not be repeated.
inline constexpr float kSettledSpeed = 0.01F;

/// The manifolds of one island, as soft constraints solved one after another. Each has a row for
/// each point, and friction at its middle: two rows for sliding and one for twisting.
class ContactSolver {
 public:
  explicit ContactSolver(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t manifolds);
  void load(const RigidScene& scene, std::span<Manifold* const> manifolds);
  /// Notes how fast the bouncy ones close, before the sub-step's forces act.
  void watch_approach();
  /// Applies the last sub-step's impulses.
  void warm_start();
  /// After the bodies have moved.
  void measure_gaps();
  /// Returns the most that it changed the speed between any two bodies.
  float solve(Pass pass, bool backward);
  /// Ends a sub-step.
  void bounce();
  void store() const;

 private:
  /// The turning part of a row.
  struct AngularJacobian {
    V3 a, b;            ///< The torque of a unit impulse on each body.
    V3 spin_a, spin_b;  ///< The spin that it gives.
  };
  struct PointConstraint {
    AngularJacobian lever;
    float effective_mass = 0, impulse = 0;
    float first_gap = 0, gap = 0;
    float radius = 0;   ///< From the middle.
    float rebound = 0;  ///< The speed to leave at, if it is hit in this sub-step.
  };
  struct ContactConstraint {
    V3 normal;
    std::array<V3, 2> tangents;
    std::array<AngularJacobian, 2> slide_levers;
    V3 twist_a, twist_b;
    /// A symmetric 2 x 2 matrix, and then a mass that is safe in every direction.
    std::array<float, 4> slide_mass{};
    std::array<float, 2> slide_impulse{};
    float twist_mass = 0, twist_impulse = 0;
    float friction = 0, restitution = 0;
    float total_impulse = 0;
    std::uint32_t a = 0, b = 0, first = 0, count = 0;
    Manifold* manifold = nullptr;
  };
  class BodyPair;

  void load_patch(const RigidScene& scene, Manifold& manifold, ContactConstraint& patch);
  void load_friction(ContactConstraint& patch, V3 arm_a, V3 arm_b);
  static void solve_friction(ContactConstraint& patch, BodyPair& pair, float normal_impulse,
                             float twist_limit);
  std::span<PointConstraint> points_of(const ContactConstraint& patch) {
    return {&points_[patch.first], patch.count};
  }

  SolverBodies& bodies_;
  std::vector<ContactConstraint> patches_;
  std::vector<PointConstraint> points_;
  std::vector<std::uint32_t> bouncy_;
};

}  // namespace pileup::rigid
