#include "car/pair_batches.h"

#include <numeric>

#include "disjoint_sets.h"
#include "pileup/physics/detail/counting_sort.h"

namespace pileup::car {
namespace {

/// A batch has the heaps of touching cars whose lowest bodies lie in one run of this many. Its
/// contacts then stay in the cache through the iterations.
constexpr std::uint32_t kRootsPerBatch = 256;

}  // namespace

void PairBatches::reserve(std::size_t cars) {
  parents_.reserve(cars);
  bodies_.items.reserve(cars);
  candidates_.items.reserve(kPairsPerCar * cars);
  for (Lists* lists : {&bodies_, &candidates_}) lists->starts.reserve(cars / kRootsPerBatch + 2);
}

template <class BatchOf>
void PairBatches::Lists::fill(std::size_t count, std::size_t batches, const BatchOf& batch_of) {
  items.resize(count);
  counting_sort(count, batches, starts, batch_of,
                [&](std::uint32_t i, std::uint32_t at) { items[at] = i; });
}

void PairBatches::sort(std::size_t bodies, std::span<const PairCandidate> candidates) {
  batches_ = (bodies + kRootsPerBatch - 1) / kRootsPerBatch;
  parents_.resize(bodies);
  std::iota(parents_.begin(), parents_.end(), 0);
  if (batches_ > 1) {
    for (const PairCandidate& candidate : candidates) {
      if (candidate.touching) disjoint_sets::unite(parents_, candidate.a, candidate.b);
    }
    for (std::uint32_t& parent : parents_) parent = parents_[parent];  // Each is now a root.
  }
  bodies_.fill(bodies, batches_, [&](std::size_t i) { return parents_[i] / kRootsPerBatch; });
  candidates_.fill(candidates.size(), batches_, [&](std::size_t i) -> std::size_t {
    return candidates[i].touching ? parents_[candidates[i].a] / kRootsPerBatch : batches_;
  });
}

}  // namespace pileup::car
