// Choosing what the own car might touch before the server's word on it arrives.
#pragma once

#include <vector>

#include "replica.h"

namespace pileup::sdk {

inline constexpr std::size_t kMaxNeighbourCars = 15;
/// Those that can be reached, and then those that joints tie to them.
inline constexpr std::size_t kMaxReachableProps = 96;
inline constexpr std::size_t kMaxNeighbourProps = 160;

/// The own car, which the replica must have, and then the bodies near its path from server time
/// `time` until `horizon_s` later.
std::vector<BodyId> find_neighbours(const Replica& replica, double time, float horizon_s);

}  // namespace pileup::sdk
