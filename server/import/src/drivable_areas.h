#pragma once

#include <optional>
#include <vector>

#include "pileup/physics/ground.h"

namespace pileup::import {

/// Where a car at `from` arrives by driving straight to over or under `to`, a few metres away.
/// Empty if a wall, a drop or a steep slope is in the way.
std::optional<GroundHit> drive_to(const Ground& ground, Position from, Position to);

/// Places a few metres apart that a car can drive on, by connected area. The best area comes first,
/// and each spreads from near the busiest part of the map.
struct DrivablePlaces {
  std::vector<GroundHit> main;
  std::vector<GroundHit> lesser;  ///< On small or exposed areas.
  std::vector<Position> brinks;   ///< Beside a drop, or a slope too steep to climb.
  Position focus;                 ///< The busiest part of the map.
};

DrivablePlaces drivable_places(const Ground& ground);

}  // namespace pileup::import
