// What the rest of the physics may know about a car, and do to it, between ticks.
#pragma once

#include <array>

#include "pileup/physics/car.h"

namespace pileup {

/// Something other than the ground for a wheel to stand on, for one tick.
struct WheelSupport {
  Position point;  ///< On the surface, as it will be at the end of the tick.
  Vec3 normal;
  Vec3 velocity;  ///< Of the surface at `point`.
  float grip = 1;
};

/// A wheel touches a surface when its bottom point is within `reach` of it along the normal. It
/// then pushes with stiffness * (reach - height) plus damping * closing speed, and never lets the
/// point come nearer than `stop`.
struct WheelModel {
  float reach = 0;      ///< m.
  float stop = 0;       ///< m.
  float stiffness = 0;  ///< N/m; 0 for a car with no suspension.
  float damping = 0;    ///< N s/m.
};

/// A copy of one car.
struct CarBody {
  Position position;  ///< The centre of mass.
  CarPoints points;   ///< From `position`.
  CarPoints velocities;
  std::array<float, 8> masses;
  std::array<WheelModel, 4> wheels;
  /// What each tyre's surface gave the car in the last tick, along the surface, in N s.
  std::array<Vec3, 4> tyre_impulses;
  Filter filter;
};

}  // namespace pileup
