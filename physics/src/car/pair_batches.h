#pragma once

#include <vector>

#include "car/pair_contacts.h"

namespace pileup::car {

/// Sorts the contacts between cars into batches that share no car, so that threads can solve them
/// side by side. How they are batched does not change the result.
class PairBatches {
 public:
  /// Both lists keep the order that they had in PairContacts.
  struct Batch {
    std::span<const std::uint32_t> bodies, candidates;
  };

  void reserve(std::size_t cars);
  /// Candidates that are not touching are left out.
  void sort(std::size_t bodies, std::span<const PairCandidate> candidates);
  std::size_t count() const { return batches_; }
  Batch batch(std::size_t index) const { return {bodies_.of(index), candidates_.of(index)}; }

 private:
  /// Indices, by batch.
  struct Lists {
    std::vector<std::uint32_t> starts, items;

    /// `batch_of(i)` is `batches` for an index that is in none.
    template <class BatchOf>
    void fill(std::size_t count, std::size_t batches, const BatchOf& batch_of);
    std::span<const std::uint32_t> of(std::size_t batch) const {
      return {items.data() + starts[batch], items.data() + starts[batch + 1]};
    }
  };

  std::vector<std::uint32_t> parents_;  ///< By body: a lower one in its heap, or itself.
  std::size_t batches_ = 0;
  Lists bodies_, candidates_;
};

}  // namespace pileup::car
