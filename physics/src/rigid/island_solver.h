#pragma once

#include "rigid/contact_solver.h"
#include "rigid/islands.h"
#include "rigid/joints/joint_solver.h"
#include "rigid/wheel_solver.h"

namespace pileup::rigid {

/// Takes islands through a tick, one at a time. It writes only to the island's own bodies,
/// manifolds and joints, so each thread can have one.
class alignas(64) IslandSolver {
 public:
  explicit IslandSolver(RigidScene& scene);
  IslandSolver(const IslandSolver&) = delete;
  IslandSolver& operator=(const IslandSolver&) = delete;

  void reserve(const IslandSizes& sizes);
  void solve(Island& island);

 private:
  struct Sweeps {
    int least = 1, most = 1;
  };

  void solve_constraints(const Island& island);
  Sweeps sweeps_for(const Island& island);
  void sweep(Pass pass, Sweeps sweeps, bool backward);
  void store(const SolverBody& copy, RigidBody& body) const;
  /// Takes back a move that put the middle of one of its shapes through something fixed.
  void keep_outside(RigidBody& body, const Pose& before, Vec3 expected, float sunk) const;
  std::optional<ConvexHit> first_fixed_hit(const RigidBody& body, Position from, Vec3 move) const;

  RigidScene& scene_;
  int sub_steps_;
  SolverBodies bodies_;
  ContactSolver contacts_{bodies_};
  JointSolver joints_{bodies_};
  WheelSolver wheels_{bodies_};
};

}  // namespace pileup::rigid
