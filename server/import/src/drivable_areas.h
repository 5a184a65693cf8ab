#pragma once

#include <optional>
#include <vector>

#include "pileup/physics/ground.h"

namespace pileup::importing {

/// Where a car at `from` arrives by driving straight to over or under `to`, a few metres away.
/// Empty if a wall, a drop or a steep slope is in the way.
std::optional<GroundHit> drive_to(const Ground& ground, Position from, Position to);

/// Places a few metres apart on the larger connected areas that a car can drive on. The best area
/// comes first, and each spreads from near the busiest part of the map.
std::vector<GroundHit> drivable_places(const Ground& ground);

}  // namespace pileup::importing
