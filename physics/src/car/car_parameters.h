#pragma once

#include "car/block.h"
#include "car/car_body.h"

namespace pileup::car {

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
  bool holds_shape;
  bool tall;
};

}  // namespace pileup::car
