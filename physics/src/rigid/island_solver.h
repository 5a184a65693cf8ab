#pragma once

#include "rigid/constraint_solver.h"
#include "rigid/narrow_phase.h"

namespace pileup::rigid {

/// Takes islands through a tick, one at a time. It writes only to the island's own bodies,
/// manifolds, wheels and joints, so each thread can have one.
///
/// Contacts are found for the paths that bodies start the tick on. When one is knocked off its
/// path, or has turned far, its contacts are found again between two sub-steps.
class alignas(64) IslandSolver {
 public:
  IslandSolver(RigidScene& scene, NarrowPhase& narrow_phase);
  IslandSolver(const IslandSolver&) = delete;
  IslandSolver& operator=(const IslandSolver&) = delete;

  void reserve(const IslandSizes& sizes);
  void solve(Island& island);
  /// With the help of other threads, and the same result.
  void solve_together(Island& island, Workers& workers) {
    bodies_.crew.lead(workers, [&] { solve(island); });
  }

  /// Since the caller last cleared these.
  std::vector<BodyHit> hits;
  std::size_t touching_cars = 0;

 private:
  /// The motion that a body's contacts were found for.
  struct BodyPath {
    V3 velocity{}, spin{};
    V3 drift{}, twist{};    ///< How far it had strayed from that when the bodies were last loaded.
    float age = 0;          ///< Seconds, likewise.
    V3 moved{}, turned{};   ///< In the whole tick.
    bool put_back = false;  ///< It was moved out of something fixed after the last solve.
  };

  int sub_steps_for(const Island& island) const;
  /// Returns how many of `steps` it took before a body strayed.
  int run(Island& island, int first, int steps);
  bool note_rest(const Island& island);
  bool mark_strays(const Island& island);
  void find_contacts_again(const Island& island, float elapsed);
  void report_hits(bool last);
  void store(const SolverBody& copy, RigidBody& body, BodyPath& path) const;
  /// Takes back a move that put the middle of one of its shapes through something fixed.
  void keep_outside(RigidBody& body, const Pose& before) const;
  void keep_clear(RigidBody& body) const;
  void mend_joints(const Island& island, float elapsed);
  std::optional<ConvexHit> cast_at_static(const RigidBody& body, Position from, Vec3 direction,
                                          float limit) const;

  RigidScene& scene_;
  NarrowPhase& narrow_phase_;
  SolverBodies bodies_;
  ConstraintSolver constraints_{bodies_};
  IslandSizes sizes_;
  std::vector<Manifold*> manifolds_;
  std::vector<BodyPath> paths_;  ///< In the order of the island's bodies.
};

}  // namespace pileup::rigid
