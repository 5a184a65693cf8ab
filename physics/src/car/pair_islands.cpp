#include "car/pair_islands.h"

#include <numeric>

#include "disjoint_sets.h"

namespace pileup::soft {
namespace {

/// A batch has the islands whose lowest bodies lie in one run of this many. Its contacts then stay
/// in the cache through the iterations.
constexpr std::uint32_t kRootsPerBatch = 256;

}  // namespace

void PairIslands::reserve(std::size_t cars) {
  parents_.reserve(cars);
  bodies_.items.reserve(cars);
  meetings_.items.reserve(kPairsPerCar * cars);
  for (Lists* lists : {&bodies_, &meetings_}) lists->starts.reserve(cars / kRootsPerBatch + 2);
}

template <class BatchOf>
void PairIslands::Lists::fill(std::size_t count, std::size_t batches, const BatchOf& batch_of) {
  starts.assign(batches + 1, 0);
  items.resize(count);
  for (std::size_t i = 0; i < count; ++i) ++starts[batch_of(i)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (auto i = static_cast<std::uint32_t>(count); i-- > 0;) items[--starts[batch_of(i)]] = i;
}

void PairIslands::sort(std::size_t bodies, std::span<const Meeting> meetings) {
  batches_ = (bodies + kRootsPerBatch - 1) / kRootsPerBatch;
  parents_.resize(bodies);
  std::iota(parents_.begin(), parents_.end(), 0);
  if (batches_ > 1) {
    for (const Meeting& meeting : meetings) {
      if (meeting.pushes) disjoint_sets::unite(parents_, meeting.a, meeting.b);
    }
    for (std::uint32_t& parent : parents_) parent = parents_[parent];  // Each is now a root.
  }
  bodies_.fill(bodies, batches_, [&](std::size_t i) { return parents_[i] / kRootsPerBatch; });
  meetings_.fill(meetings.size(), batches_, [&](std::size_t i) -> std::size_t {
    return meetings[i].pushes ? parents_[meetings[i].a] / kRootsPerBatch : batches_;
  });
}

}  // namespace pileup::soft
