#pragma once

#include <deque>

#include "pileup/physics/workers.h"
#include "rigid/car_coupling.h"
#include "rigid/narrow_phase.h"
#include "rigid/work_budget.h"

namespace pileup::rigid {

/// Brings the manifolds of awake bodies up to date, and wakes all that they touch, stand on or are
/// joined to.
class ContactFinder {
 public:
  ContactFinder(RigidScene& scene, Workers& workers);

  void update(CarCoupling& cars, WorkBudget& budget);
  /// Those with points, in a repeatable order.
  std::span<Manifold* const> manifolds() const { return manifolds_; }
  /// Bodies that do not touch yet, but may once one of them has turned.
  std::span<const std::array<std::uint32_t, 2>> within_swing() const { return within_swing_; }
  NarrowPhase& narrow_phase(int thread) { return narrow_phases_[static_cast<std::size_t>(thread)]; }

 private:
  void find_pairs();
  void list_work(std::uint32_t body);
  void list_pair(std::uint32_t pair);
  void collect();

  RigidScene& scene_;
  Workers& workers_;
  std::deque<NarrowPhase> narrow_phases_;
  std::vector<std::uint32_t> pairs_, colliders_;
  std::vector<Manifold*> manifolds_;
  std::vector<std::array<std::uint32_t, 2>> within_swing_;
  /// By collider: `mark_`, if it is paired with the one whose neighbours are being found.
  std::vector<std::uint64_t> marks_;
  std::uint64_t mark_ = 0;
};

}  // namespace pileup::rigid
