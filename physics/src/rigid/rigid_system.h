#pragma once

#include <deque>

#include "rigid/car_coupling.h"
#include "rigid/contact_finder.h"
#include "rigid/island_solver.h"

namespace pileup {

/// Steps the props and joints of a world. `Props` and `Joints` are its public faces.
class RigidSystem {
 public:
  RigidSystem(const Ground& ground, Workers& workers, CarSystem& car_system, const Cars& cars,
              int tick_rate, bool sleep);

  /// Comes before the cars' step. Adds the hits on props to `contacts`.
  void step(std::vector<Contact>& contacts);
  void after_cars() { coupling_.observe(); }
  std::span<const JointBreak> breaks() const { return breaks_; }
  void hash(Hasher& hasher) const;

  rigid::RigidScene& scene() { return scene_; }
  rigid::CarCoupling& coupling() { return coupling_; }
  const Cars& cars() const { return cars_; }

 private:
  void solve_islands();
  void report_hits(std::vector<Contact>& contacts);
  void move_kinematic(rigid::RigidBody& body) const;
  void break_joints(const rigid::Island& island);
  void finish();

  Workers& workers_;
  const Cars& cars_;
  bool sleep_;
  rigid::RigidScene scene_;
  rigid::CarCoupling coupling_;
  rigid::ContactFinder finder_;
  rigid::Islands islands_;
  std::deque<rigid::IslandSolver> solvers_;  ///< One for each thread.
  std::vector<JointBreak> breaks_;
  /// The two bodies of a hit, and its place among the manifolds.
  std::vector<std::array<std::uint32_t, 3>> hits_;
};

}  // namespace pileup
