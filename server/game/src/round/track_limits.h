#pragma once

#include <optional>

#include "pileup/physics/autopilot.h"

namespace pileup::game {

/// Where one car last kept to the road.
struct RoadContact {
  float along = 0;    ///< Metres down the route.
  Position checked;   ///< Where the car was when it was last looked at.
  float strayed = 0;  ///< Metres driven since `along`, if it is off the road now; otherwise 0.
  float saved = 0;    ///< Metres that short cuts have spared it in this lap.
};

/// Finds cars that leave the road and come back to it further on than they could have driven.
class TrackLimits {
 public:
  TrackLimits(const RoadMap& map, bool closed) : map_(map), closed_(closed) {}

  /// Notes that the car is at `position`. True if it has now gained by a short cut, and `contact`
  /// then stays where that began. Its next gate is `gate_along` down the route.
  bool cut(RoadContact& contact, Position position, float gate_along, bool at_gate) const;

  /// From one distance along the route to another, the shorter way round a loop.
  float ahead(float from, float to) const;

 private:
  float nearest_along(float guess, Position position) const;
  bool on_road(float along, Position position) const;
  /// The shorter of the ways along the two limits.
  float least_way(float from, float length) const;

  const RoadMap& map_;
  bool closed_;
};

}  // namespace pileup::game
