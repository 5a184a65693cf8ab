#pragma once

#include "car/surroundings.h"

namespace pileup::car {

/// Takes the cars of a block through a tick on their wheels, or in flight. One that needs more is
/// left as it is, for an island. It writes only to the block in hand, so each thread can have one.
class BlockStepper {
 public:
  explicit BlockStepper(Fleet& fleet) : fleet_(fleet), surroundings_(fleet.environment) {}

  BlockSummary step(std::uint32_t block);

 private:
  void take_kicks(std::uint32_t index);
  LaneSet near_something(std::uint32_t index, LaneSet lanes);
  /// False if its hull may touch something, or it lands hard: it then needs an island.
  bool try_stand_on_wheels(std::uint32_t car);
  LaneSet step_all_but(CarBlock& block, LaneSet kept);
  void keep_on_own_side(std::uint32_t car);

  Fleet& fleet_;
  BlockContacts contacts_{};
  CarSurroundings surroundings_;
};

}  // namespace pileup::car
