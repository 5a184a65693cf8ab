#pragma once

#include "car/block.h"
#include "pileup/physics/detail/crush_map.h"

namespace pileup::car {

/// A wheel touches a surface when its bottom point is within `reach` of it along the normal. It
/// then pushes with stiffness * (reach - height) plus damping * closing speed, and never lets the
/// point come nearer than `stop`.
struct WheelModel {
  float reach = 0;      ///< m.
  float stop = 0;       ///< m.
  float stiffness = 0;  ///< N/m; 0 for a car with no suspension.
  float damping = 0;    ///< N s/m.
};

/// A CarSpec, worked out for one tick rate.
struct CarParameters {
  CarParameters(const CarSpec& spec, int tick_rate);

  /// From the centre of mass, round this hull and the wheels' reach.
  float radius_round(const OrientedBox& hull) const;

  float mass, bottom_mass;
  std::uint32_t lines;
  CarPoints rest;
  std::array<float, kSettingCount> settings{};
  WheelModel wheel;
  float ride_height;  ///< Of the bottom points, at rest.
  float radius = 0;   ///< Of a sound car.
  CrushLimits limits;
  float dent_speed;
  float flex_kept;  ///< The share of a line's error that a tick leaves.
  bool holds_shape;
  bool tall;
};

}  // namespace pileup::car
