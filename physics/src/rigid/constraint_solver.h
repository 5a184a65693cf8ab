#pragma once

#include "rigid/conjugate_solver.h"
#include "rigid/contact_solver.h"
#include "rigid/islands.h"
#include "rigid/joints/joint_solver.h"
#include "rigid/wheel_solver.h"

namespace pileup::rigid {

/// The contacts, wheels and joints of one island, solved together through some sub-steps.
class ConstraintSolver {
 public:
  explicit ConstraintSolver(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(const IslandSizes& sizes);
  /// After the bodies are loaded.
  void load(RigidScene& scene, const Island& island, std::span<Manifold* const> manifolds);
  /// Sweeps that all run one way lean a pile that way, so sub-steps take turns to go `backward`.
  void sub_step(bool backward);
  JointSolver::JointOutcome store();
  /// After the bodies are loaded, only moves them. Returns false if no gap was wide enough.
  bool close_wide_gaps(RigidScene& scene, const Island& island);

 private:
  void push(bool backward);
  void sweep(Pass pass, bool backward);

  SolverBodies& bodies_;
  ContactSolver contacts_{bodies_};
  JointSolver joints_{bodies_};
  WheelSolver wheels_{bodies_};
  ConjugateSweeps conjugate_{bodies_};
  int least_sweeps_ = 1, most_sweeps_ = 1;
  bool exact_ = false;     ///< One group of joints alone is solved exactly in one sweep.
  bool strained_ = false;  ///< A joint's error is being pushed out.
  float settled_ = 0;      ///< A sweep that changes no speed by this much, in m/s, is the last.
  double allowed_energy_ = 0;
};

}  // namespace pileup::rigid
