#pragma once

#include "rigid/contact_batches.h"

namespace pileup::rigid {

/// The manifolds of one island, as soft constraints solved one after another. Most of a large
/// island's are left to ContactBatches.
class ContactSolver {
 public:
  explicit ContactSolver(SolverBodies& bodies) : bodies_(bodies), batches_(bodies) {}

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
  void store();
  void list_impulses(std::vector<float*>& impulses);

 private:
  void load_batches(const RigidScene& scene);
  /// `patch` has its manifold, its bodies and room for its points.
  void load_patch(const RigidScene& scene, ContactConstraint& patch);
  float solve_singly(Pass pass, bool backward, float settled);
  void store(const ContactConstraint& patch) const;
  BodyPair pair_of(const ContactConstraint& patch) { return {bodies_[patch.a], bodies_[patch.b]}; }
  void weigh(ContactConstraint& patch);
  void soften(ContactConstraint& patch);
  void solve_friction(ContactConstraint& patch, BodyPair& pair, float normal_impulse,
                      float twist_limit) const;
  static std::span<PointConstraint> points_of(const ContactConstraint& patch) {
    return {patch.points, patch.count};
  }

  SolverBodies& bodies_;
  ContactBatches batches_;
  std::vector<Manifold*> singles_;  ///< Those of a large island that are in no batch.
  std::vector<ContactConstraint> patches_;
  std::vector<PointConstraint> points_;
  std::vector<std::uint32_t> bouncy_;
  bool heavily_loaded_ = false;
};

}  // namespace pileup::rigid
