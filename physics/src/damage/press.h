// Presses what a car has hit into its crush map, so that the hull takes that thing's shape.
#pragma once

#include <functional>

#include "car/shape.h"
#include "collision/convex.h"
#include "pileup/physics/detail/crush_map.h"

namespace pileup::damage {

/// Casts a ray at what was hit. It starts at an offset from the car's centre.
using Feeler =
    std::function<std::optional<collision::ConvexHit>(Vec3 from, Vec3 direction, float limit)>;

struct Blow {
  car::OrientedBox hull;  ///< From the car's centre, as is `spot`.
  Vec3 spot;
  Vec3 normal;          ///< Into the car.
  float speed = 0;      ///< The change in the car's, in m/s.
  float toughness = 0;  ///< As much of that as leaves only a scratch,
  float spent = 0;      ///< and as much as the tick before has used up.
  float scale = 1;      ///< WorldOptions::damage.
};

/// Returns whether it did more than scratch.
bool press(Crush& crush, const CrushLimits& limits, const Blow& blow, const Feeler& feel);

}  // namespace pileup::damage
