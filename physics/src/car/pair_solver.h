#pragma once

#include <vector>

#include "car/pair_contacts.h"
#include "car/pair_islands.h"

namespace pileup::soft {

/// Stops cars from entering each other in the coming tick. Each touching pair has one contact,
/// solved with equal and opposite impulses on the cars as rigid bodies, so momentum holds.
class PairSolver {
 public:
  PairSolver(Fleet& fleet, Workers& workers)
      : fleet_(fleet), workers_(workers), contacts_(fleet, workers), desks_(workers.threads()) {}

  /// Leaves its result in the stances' kicks, and adds new hits to `hits` in the pairs' order.
  void solve(std::span<Pair> pairs, std::vector<Hit>& hits);
  /// The pairs that pushed each other in the last tick.
  std::size_t touching() const { return touching_; }

 private:
  struct Pace {
    Vec3 move, spin;
  };

  struct Brace {
    std::uint32_t body;
    Vec3 normal;
    float move = 0;
  };

  /// What one thread works with.
  struct alignas(64) Desk {
    std::vector<Brace> braces;
    std::vector<Hit> hits;
    std::size_t touching = 0;
  };

  using Batch = PairIslands::Batch;

  void make_room();
  void start(Batch batch, Desk& desk);
  void apply(const Push& push, const Push::Axis& axis, float impulse);
  float parting_along(const Push& push, const Push::Axis& axis) const;
  void iterate(Batch batch, Desk& desk);
  void finish(Batch batch, Desk& desk);
  void report(const Push& push, std::vector<Hit>& hits);
  void kick(const PairBody& body, const Pace& pace);

  Fleet& fleet_;
  Workers& workers_;
  PairContacts contacts_;
  PairIslands islands_;
  std::vector<Pace> paces_;  ///< By body.
  std::vector<Desk> desks_;  ///< By thread.
  std::size_t touching_ = 0;
};

}  // namespace pileup::soft
