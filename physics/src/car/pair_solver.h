#pragma once

#include <vector>

#include "car/island_selector.h"
#include "car/pair_batches.h"
#include "car/pair_constraints.h"

namespace pileup::car {

/// Stops cars on their wheels from entering each other in the coming tick. Each touching pair has
/// one contact, solved with equal and opposite impulses on the cars as rigid bodies, so momentum
/// holds.
class PairSolver {
 public:
  PairSolver(Fleet& fleet, Workers& workers)
      : fleet_(fleet),
        workers_(workers),
        contacts_(fleet, workers),
        selector_(fleet, workers),
        scratch_(workers.threads()) {}

  /// Leaves its result in the motions' kicks, and adds new hits to `hits` in the pairs' order.
  void solve(std::span<CarPair> pairs, std::vector<Contact>& hits);

 private:
  /// What one thread works with.
  struct alignas(64) PairScratch {
    LargeVector<PairConstraints> constraints;  ///< Never shrinks, since making one clears it.
    std::vector<std::uint32_t> rounds, round_starts;
    std::vector<const PairCandidate*> ordered;
    std::vector<Contact> hits;
    std::size_t touching = 0;
  };

  using Batch = PairBatches::Batch;

  void make_room();
  void order(Batch batch, PairScratch& scratch);
  void solve(Batch batch, PairScratch& scratch);
  void kick(std::uint32_t body);

  Fleet& fleet_;
  Workers& workers_;
  PairContacts contacts_;
  IslandSelector selector_;
  PairBatches batches_;
  std::vector<PairVelocity> velocities_;    ///< By body, as is the next.
  std::vector<std::uint32_t> free_rounds_;  ///< The first in which it has no contact yet.
  std::vector<PairScratch> scratch_;        ///< By thread.
};

}  // namespace pileup::car
