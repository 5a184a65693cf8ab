#pragma once

#include <vector>

#include "car/ground_search.h"

namespace pileup::car {

/// Takes blocks of cars through a tick, against the ground. It writes only to the block in hand
/// and to that block's cars, so each thread can have one.
class BlockStepper {
 public:
  explicit BlockStepper(Fleet& fleet);

  BlockSummary step(std::uint32_t block);

  /// Hits on the ground since the caller last cleared this.
  std::vector<CarHit> hits;

 private:
  void take_kicks(std::uint32_t index);
  void search_ground(std::uint32_t car);
  bool take_impact(std::uint32_t car, CarSweep& sweep, const std::array<WheelSurface, 4>& wheels);
  void write_touches(std::uint32_t car);
  void stand_on_supports(std::uint32_t car);
  void report_to_supports(std::uint32_t car);
  void keep_on_own_side(std::uint32_t car);

  Fleet& fleet_;
  BlockContacts contacts_{};
  GroundSearch search_;
  std::vector<HullContact> touches_;
};

}  // namespace pileup::car
