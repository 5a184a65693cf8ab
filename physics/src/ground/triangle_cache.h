#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "ground/ground_index.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::ground {

/// Keeps the triangles round each of some bodies from tick to tick, which spares most walks of the
/// tree. Each thread has its own, and none is saved with a world. So a search may or may not visit
/// what is only near its box, and callers must test each triangle exactly.
class TriangleCache {
 public:
  explicit TriangleCache(const GroundIndex& ground);

  /// As TriangleTree::search() on all the ground, where `enter` lets in no more than `box` touches.
  /// `move` is how far the box of this `body` goes in a tick.
  template <class Enter, class Visit>
  bool search(std::uint32_t body, const UprightBox& box, Vec3 move, const Enter& enter,
              const Visit& visit) {
    const std::optional<Leaves> kept = leaves_near(body, box, move);
    return kept ? search(*kept, enter, visit) : ground_.all.search(enter, visit);
  }

  void prefetch(std::uint32_t body) const {
    if (slots_.empty()) return;
    __builtin_prefetch(&slots_[body % kSlots]);
    for (std::size_t i = 0; i < 3; ++i)
      prefetch_whole(branches_[body % kSlots * kBranchesPerSlot + i]);
  }

  /// Branches whose children are all triangles, in the tree's order.
  using Leaves = std::span<const TriangleTree::Branch>;
  /// Empty where the tree is the quicker way.
  std::optional<Leaves> leaves_near(std::uint32_t body, const UprightBox& box, Vec3 move);

  template <class Enter, class Visit>
  bool search(Leaves leaves, const Enter& enter, const Visit& visit) const {
    std::uint32_t entered = 0;
    for (std::size_t i = 0; i < leaves.size(); ++i) entered |= enter(leaves[i]) << 4 * i;
    // All are asked for before any is used, so that their cache misses overlap.
    std::array<std::uint32_t, 4 * kBranchesPerSlot> ids;
    std::size_t count = 0;
    simd::for_each_bit(entered, [&](std::size_t at) {
      const std::uint32_t id = ids[count++] = leaves[at / 4].children[at % 4];
      for (const std::uint32_t corner : ground_.faces[id].corners)
        __builtin_prefetch(&ground_.vertices[corner]);
    });
    for (std::size_t i = 0; i < count; ++i) {
      if (visit(ids[i])) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t kSlots = 2048, kBranchesPerSlot = 8;

  struct CacheSlot {
    UprightBox region{.half = {-1, -1, -1}};
    std::uint32_t body = 0;
    std::uint8_t branches = 0;  ///< Over kBranchesPerSlot if the region holds too many.
    std::uint8_t lease = 0;  ///< How many more other bodies it turns away, unless its own returns.
  };

  void fill(CacheSlot& slot, TriangleTree::Branch* branches) const;

  const GroundIndex& ground_;
  std::vector<CacheSlot> slots_;
  std::unique_ptr<TriangleTree::Branch[]> branches_;  ///< Left unset, so unused pages cost nothing.
};

}  // namespace pileup::ground
