// Choosing what to simulate: the closest cars, and what they might touch before the server's word
// on it arrives.
#pragma once

#include <vector>

#include "replica.h"

namespace pileup::sdk {

inline constexpr std::size_t kMaxNeighbourCars = 15;
inline constexpr std::size_t kMaxReachableProps = 96;  ///< Of the own car's.
inline constexpr std::size_t kMaxNeighbours = 176;     ///< Cars and props together.

/// The own car, which the replica must have, and then the bodies to simulate from server time
/// `time` until `horizon_s` later.
std::vector<BodyId> find_neighbours(const Replica& replica, double time, float horizon_s);

}  // namespace pileup::sdk
