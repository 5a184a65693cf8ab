// Which cars may touch soon. Each car promises to stay near a straight, steady course for about a
// quarter of a second, and looks for other cars and for obstacles only when it makes a promise.
#pragma once

#include <vector>

#include "car/fleet.h"

namespace pileup::car {

/// Room is set aside for this many pairs a car: those of a tightly packed heap.
inline constexpr std::size_t kPairsPerCar = 16;

/// Two cars whose swept bounds come close.
struct CarPair {
  std::uint32_t a = 0, b = 0;  ///< a < b
  std::uint64_t until = 0;     ///< The tick at which the first of their promises ends.
  float gap = 0;               ///< They are at least this far apart.
  float impulse = 0;           ///< In the last tick, to start the solver from.
  HitMemory hit;
  bool close = false;  ///< Enough to touch in this tick.

  std::uint64_t key() const { return std::uint64_t{a} << 32 | b; }
};

class BroadPhase {
 public:
  BroadPhase(Fleet& fleet, Workers& workers);

  /// Renews the promises that are broken or ending, and returns the pairs by rising key. Each of
  /// their cars has its motion.
  std::span<CarPair> update();

 private:
  struct SweptBound {
    Vec3 start;  ///< In world floats: coarse far out, which a margin allows for.
    Vec3 move;
    float radius = 0;
    std::uint32_t tick = 0;
  };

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
  void merge_finds();
  void keep_motions();

  Fleet& fleet_;
  Workers& workers_;
  std::uint32_t bound_ticks_;
  std::vector<SweptBound> bounds_;
  std::vector<LaneSet> renewing_, paired_;  ///< By block.
  std::vector<FoundPairs> finds_;           ///< By thread.
  std::vector<CarPair> pairs_, merged_;
};

}  // namespace pileup::car
