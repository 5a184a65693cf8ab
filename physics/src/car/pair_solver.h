#pragma once

#include <vector>

#include "car/pair_contacts.h"

namespace pileup::soft {

/// Stops cars from entering each other in the coming tick. Each touching pair has one contact,
/// solved with equal and opposite impulses on the cars as rigid bodies, so momentum holds.
class PairSolver {
 public:
  PairSolver(Fleet& fleet, Workers& workers)
      : fleet_(fleet), workers_(workers), contacts_(fleet, workers) {}

  /// Leaves its result in the blocks' kicks, and adds new hits to `hits`.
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

  void start();
  void apply(const Push& push, const Push::Axis& axis, float impulse);
  float parting_along(const Push& push, const Push::Axis& axis) const;
  void iterate();
  void report(const Push& push, std::vector<Hit>& hits);
  void kick(const PairBody& body, const Pace& pace);

  Fleet& fleet_;
  Workers& workers_;
  PairContacts contacts_;
  std::vector<Pace> paces_;  ///< By body.
  std::vector<Brace> braces_;
  std::size_t touching_ = 0;
};

}  // namespace pileup::soft
