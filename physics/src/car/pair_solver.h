#pragma once

#include <vector>

#include "car/island_selector.h"
#include "car/pair_batches.h"
#include "car/pair_contacts.h"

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
  struct BodyVelocity {
    Vec3 move, spin, shift;
  };

  /// What one thread works with.
  struct alignas(64) PairScratch {
    std::vector<Contact> hits;
    std::size_t touching = 0;
  };

  using Batch = PairBatches::Batch;

  void make_room();
  void start(Batch batch);
  void apply(const PairConstraint& constraint, const PairConstraint::ConstraintAxis& axis,
             float impulse);
  float separating_speed(const PairConstraint& constraint,
                         const PairConstraint::ConstraintAxis& axis) const;
  void iterate(Batch batch);
  void shift(const PairConstraint& constraint, float impulse);
  void shift_apart(Batch batch);
  void finish(Batch batch, PairScratch& scratch);
  void report(const PairConstraint& constraint, std::vector<Contact>& hits);
  void kick(const PairBody& body, const BodyVelocity& velocity);

  Fleet& fleet_;
  Workers& workers_;
  PairContacts contacts_;
  IslandSelector selector_;
  PairBatches batches_;
  std::vector<BodyVelocity> velocities_;  ///< By body.
  std::vector<PairScratch> scratch_;      ///< By thread.
};

}  // namespace pileup::car
