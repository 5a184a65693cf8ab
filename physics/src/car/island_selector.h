#pragma once

#include <vector>

#include "car/pair_contacts.h"
#include "car/surroundings.h"

namespace pileup::car {

/// Gives each contact between cars one owner. The pair solver knows only cars on their wheels, so
/// where one of a group that touch is off its wheels, is jointed or meets anything else, the whole
/// group goes to an island.
class IslandSelector {
 public:
  IslandSelector(Fleet& fleet, Workers& workers);

  /// Marks those cars as bound for islands, and their candidates as not touching.
  void select(PairContacts& contacts);

 private:
  bool needs_island(std::uint32_t car, float closing, CarSurroundings& surroundings) const;

  Fleet& fleet_;
  Workers& workers_;
  std::vector<CarSurroundings> surroundings_;  ///< By thread.
  // By body.
  std::vector<float> closings_;  ///< The most that a contact may change its move; negative if none.
  std::vector<std::uint8_t> selected_;
  std::vector<std::uint32_t> parents_;
};

}  // namespace pileup::car
