#pragma once

#include "car/block.h"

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

/// The dents of a wreck add up to this share of the most that all eight points could yield.
inline constexpr float kWreckShare = 0.6F;

/// A CarSpec, worked out for one tick rate.
struct CarParameters {
  CarParameters(const CarSpec& spec, int tick_rate);

  float mass, bottom_mass;
  std::uint32_t lines;
  CarPoints rest;
  std::array<float, kSettingCount> settings{};
  WheelModel wheel;
  float ride_height;  ///< Of the bottom points, at rest.
  Vec3 moments;       ///< Per unit of mass, about the car's own axes.
  float radius = 0;   ///< From the centre of mass, round the hull and the wheels' reach.
  Vec3 dent_limit;    ///< Along each of the car's own axes; zero if it does not dent.
  float dent_speed;
  float flex_kept;  ///< The share of a line's error that a tick leaves.
  bool holds_shape;
  bool tall;
};

}  // namespace pileup::car
