#pragma once

#include "pileup/physics/detail/fastest.h"
#include "rigid/contact_batch.h"

namespace pileup::rigid {

/// The manifolds of a large island, coloured so that no two of one colour share a moving body. A
/// colour is then solved across lanes and threads, and the result depends on neither.
class ContactBatches {
 public:
  explicit ContactBatches(SolverBodies& bodies) : bodies_(bodies) {}

  void reserve(std::size_t manifolds);
  void clear() { count_ = 0; }
  bool empty() const { return count_ == 0; }
  /// Leaves in `singles` those that bounce, that have a jointed body, or that find no colour.
  void colour(const RigidScene& scene, std::span<Manifold* const> manifolds,
              std::vector<Manifold*>& singles);
  /// Has `load_patch(patch)` fill in each, on any thread. Returns the least softness.
  template <class Load>
  float load(const Load& load_patch);
  /// Calls `store_patch(patch)` for each: on any thread, but for one body never on two at once.
  template <class Store>
  void store(const Store& store_patch);

  // As in ContactSolver. They are kept out of line, and choose their own instructions.
  [[gnu::noinline]] void warm_start();
  [[gnu::noinline]] void measure_gaps();
  [[gnu::noinline]] float solve(Pass pass, bool backward, float settled);
  [[gnu::noinline]] void end_step();
  void list_impulses(std::vector<float*>& impulses);

 private:
  /// A crate in a tight stack touches 26 others.
  static constexpr std::size_t kColours = 48;
  /// Fewer batches than this take less time than sharing them out.
  static constexpr std::size_t kLeastShared = 16;

  struct BatchMember {
    Manifold* manifold = nullptr;  ///< Null in an empty lane.
    std::uint32_t a = 0, b = 0;    ///< Slots.
  };
  struct ColouredMember {
    BatchMember member;
    std::size_t colour = 0;
  };

  /// Calls `work(begin, end)` for the batches of each colour in turn.
  template <class Work>
  void by_colour(bool backward, const Work& work) {
    for (std::size_t i = 0; i < kColours; ++i) {
      const std::size_t colour = backward ? kColours - 1 - i : i, first = starts_[colour];
      if (starts_[colour + 1] == first) continue;
      bodies_.crew.for_each(starts_[colour + 1] - first, kLeastShared,
                            [&](std::size_t begin, std::size_t end) {
                              fastest([&] { work(first + begin, first + end); });
                            });
    }
  }
  /// Keeps the greatest that any thread offers.
  static void raise_to(std::atomic<float>& most, float offer) {
    for (float known = most; offer > known && !most.compare_exchange_weak(known, offer);) continue;
  }

  SolverBodies& bodies_;
  std::vector<ContactBatch> batches_;  ///< Kept beyond `count_`, since making one clears it.
  std::size_t count_ = 0;
  std::array<std::size_t, kColours + 1> starts_{};  ///< Of each colour's batches.
  std::vector<BatchMember> members_;                ///< For each lane of each batch.
  std::vector<ColouredMember> coloured_;
  std::vector<std::uint64_t> used_;  ///< By slot, a bit for each colour.
};

template <class Load>
float ContactBatches::load(const Load& load_patch) {
  std::atomic<float> stiffest = 0;
  by_colour(false, [&](std::size_t begin, std::size_t end) {
    ContactBatch::Constraints patches;
    std::array<std::array<PointConstraint, kMaxPatchPoints>, kBatchLanes> points;
    float least = kSoftness;
    for (std::size_t batch = begin; batch < end; ++batch) {
      for (std::size_t lane = 0; lane < kBatchLanes; ++lane) {
        const auto [manifold, a, b] = members_[batch * kBatchLanes + lane];
        ContactConstraint& patch = patches[lane];
        if (manifold == nullptr) patch = ContactConstraint();
        patch.manifold = manifold, patch.a = a, patch.b = b, patch.points = points[lane].data();
        if (manifold != nullptr) load_patch(patch), least = std::min(least, patch.softness);
        std::fill(points[lane].begin() + patch.count, points[lane].end(), PointConstraint{});
      }
      batches_[batch].pack(bodies_, patches);
    }
    raise_to(stiffest, 1 / least);
  });
  return empty() ? kSoftness : 1 / stiffest;
}

template <class Store>
void ContactBatches::store(const Store& store_patch) {
  by_colour(false, [&](std::size_t begin, std::size_t end) {
    std::array<PointConstraint, kMaxPatchPoints> points;
    ContactConstraint patch{.points = points.data()};
    for (std::size_t i = begin * kBatchLanes; i < end * kBatchLanes; ++i) {
      const auto [manifold, a, b] = members_[i];
      if (manifold == nullptr) continue;
      patch.manifold = manifold, patch.a = a, patch.b = b, patch.count = manifold->count;
      batches_[i / kBatchLanes].unpack(i % kBatchLanes, patch);
      store_patch(patch);
    }
  });
}

}  // namespace pileup::rigid
