#pragma once

#include "rigid/body_pair.h"

namespace pileup::rigid {

/// The manifolds of one island, as soft constraints solved one after another. Each has a row for
/// each point, and friction at its middle: two rows for sliding and one for twisting.
class ContactSolver {
 public:
  explicit ContactSolver(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t manifolds);
  void load(const RigidScene& scene, std::span<Manifold* const> manifolds);
  /// After the bodies' inertias have changed.
  void weigh();
  /// Whether any point bore, when loaded, far more than its own bodies' weight.
  bool heavily_loaded() const { return heavily_loaded_; }
  /// Notes how fast the bouncy ones close, before the sub-step's forces act.
  void watch_approach();
  /// Applies the last sub-step's impulses.
  void warm_start();
  /// After the bodies have moved.
  void measure_gaps();
  /// Returns the most that it changed the speed between any two bodies. A manifold is swept again
  /// while that is over `settled`, in m/s.
  float solve(Pass pass, bool backward, float settled);
  /// Ends a sub-step.
  void bounce();
  void store() const;
  void list_impulses(std::vector<float*>& impulses);

 private:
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
    std::array<float, 2> carried{};  ///< See BodyPair::carried_acceleration().
    float twist_mass = 0, twist_impulse = 0;
    float friction = 0, restitution = 0;
    float softness = 0, total_impulse = 0;
    float push_share = 0;  ///< Of an overlap, that a sub-step undoes.
    std::uint32_t a = 0, b = 0, first = 0, count = 0;
    Manifold* manifold = nullptr;
  };

  void load_patch(const RigidScene& scene, Manifold& manifold, ContactConstraint& patch);
  BodyPair pair_of(const ContactConstraint& patch) { return {bodies_[patch.a], bodies_[patch.b]}; }
  void weigh(ContactConstraint& patch);
  void soften(ContactConstraint& patch);
  void solve_friction(ContactConstraint& patch, BodyPair& pair, float normal_impulse,
                      float twist_limit) const;
  std::span<PointConstraint> points_of(const ContactConstraint& patch) {
    return {&points_[patch.first], patch.count};
  }

  SolverBodies& bodies_;
  std::vector<ContactConstraint> patches_;
  std::vector<PointConstraint> points_;
  std::vector<std::uint32_t> bouncy_;
  bool heavily_loaded_ = false;
};

}  // namespace pileup::rigid
