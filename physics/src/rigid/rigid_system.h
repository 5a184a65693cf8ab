#pragma once

#include <deque>

#include "car/car_system.h"
#include "rigid/contact_finder.h"
#include "rigid/island_solver.h"

namespace pileup {

/// Steps the islands of a world: its props and joints, and the cars that meet them or crash.
/// `Props` and `Joints` are its public faces.
class RigidSystem {
 public:
  RigidSystem(rigid::RigidScene& scene, car::Fleet& fleet, Workers& workers, bool sleep);

  /// Follows the cars' step, which left `cars` to it. Adds its hits to `contacts`.
  void step(std::span<const std::uint32_t> cars, std::vector<Contact>& contacts,
            std::uint32_t work_budget);
  std::span<const JointBreak> breaks() const { return breaks_; }
  void restore_breaks(std::span<const JointBreak> breaks) {
    breaks_.assign(breaks.begin(), breaks.end());
  }
  void hash(Hasher& hasher) const;

  rigid::RigidScene& scene() { return scene_; }
  rigid::CarCoupling& coupling() { return coupling_; }
  rigid::WorkBudget& budget() { return budget_; }
  const car::Fleet& fleet() const { return fleet_; }

 private:
  void solve_islands();
  void gather_hits();
  /// Dents the cars too.
  void report_hits(std::vector<Contact>& contacts);
  void break_joints(const rigid::Island& island);
  void finish();

  rigid::RigidScene& scene_;
  car::Fleet& fleet_;
  Workers& workers_;
  bool sleep_;
  rigid::CarCoupling coupling_;
  rigid::ContactFinder finder_;
  rigid::Islands islands_;
  rigid::WorkBudget budget_;
  std::deque<rigid::IslandSolver> solvers_;  ///< One for each thread.
  std::vector<JointBreak> breaks_;
  std::vector<rigid::BodyHit> hits_;
};

}  // namespace pileup
