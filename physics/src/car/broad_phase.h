// Which cars may touch soon. A car's swept bound is the tube round a straight, steady course for
// about a quarter of a second. It looks for other cars and for obstacles only when it gets a new
// one.
#pragma once

#include <vector>

#include "car/fleet.h"
#include "car/hit_memory.h"
#include "pileup/physics/workers.h"

namespace pileup::car {

/// Room is set aside for this many pairs a car: those of a tightly packed heap.
inline constexpr std::size_t kPairsPerCar = 16;

/// Two cars whose swept bounds come close.
struct CarPair {
  std::uint32_t a = 0, b = 0;  ///< a < b
  std::uint64_t until = 0;     ///< The tick at which the first of their swept bounds ends.
  float gap = 0;               ///< They are at least this far apart.
  float impulse = 0;           ///< In the last tick, to start the solver from, as is the next.
  float shift_impulse = 0;
  HitMemory hit;
  bool close = false;  ///< Enough to touch in this tick.

  std::uint64_t key() const { return std::uint64_t{a} << 32 | b; }
  void forget_impulses() { impulse = shift_impulse = 0; }
};

struct SweptBound {
  Vec3 start;  ///< In world floats: coarse far out, which a margin allows for.
  Vec3 move;
  float radius = 0;
  std::uint32_t tick = 0;
};

class BroadPhase {
 public:
  /// What it carries from tick to tick.
  struct Memory {
    std::vector<SweptBound> bounds;
    std::vector<CarPair> pairs;
    std::uint64_t fixed_changes = 0;
  };

  BroadPhase(Fleet& fleet, Workers& workers);

  /// Renews the swept bounds that are left or ending, and returns the pairs by rising key. Each of
  /// their cars has its motion.
  std::span<CarPair> update();

  Memory memory() const { return {bounds_, pairs_, fixed_changes_}; }
  void restore(const Memory& memory) {
    bounds_ = memory.bounds, pairs_ = memory.pairs, fixed_changes_ = memory.fixed_changes;
  }

 private:
  struct FoundPair {
    std::uint64_t key;
    std::uint64_t until;
  };

  struct alignas(64) FoundPairs {
    std::vector<FoundPair> list;
  };

  std::uint32_t ticks_left(std::uint32_t block) const;
  void renew_bounds(std::uint32_t block);
  void find_pairs(std::uint32_t car, std::vector<FoundPair>& found) const;
  void sort_finds(std::vector<FoundPair>& found);
  void merge_finds();
  void keep_motions();

  Fleet& fleet_;
  Workers& workers_;
  std::uint32_t bound_ticks_;
  std::vector<SweptBound> bounds_;
  std::vector<LaneSet> renewing_, paired_;  ///< By block.
  std::vector<FoundPairs> finds_;           ///< By thread.
  std::vector<FoundPair> sorted_;
  std::vector<std::uint32_t> starts_;
  std::vector<CarPair> pairs_, merged_;
  std::uint64_t fixed_changes_ = 0;  ///< PropView's, that CarBlock::open holds for.
};

}  // namespace pileup::car
