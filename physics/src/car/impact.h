#pragma once

#include <optional>
#include <span>

#include "car/ground_search.h"

namespace pileup::car {

/// A hit on the ground, in the car's own space, with time in ticks.
struct Impact {
  Vec3 place, normal;
  float closing = 0;
  float impulse = 0;  ///< Of the whole hit, though a tick may take only a part of it.
  bool on_wheels = false;
};

/// If the sweep runs into any touch, or a wheel into its bump stop, harder than the points can
/// bear, changes its moves as a rigid body's would change. `least` is the gentlest such hit.
std::optional<Impact> solve_impact(CarSweep& sweep, std::span<const HullContact> touches,
                                   const std::array<WheelSurface, 4>& wheels, float least);

}  // namespace pileup::car
