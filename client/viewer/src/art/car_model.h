// Cars' bodies, made to fit each spec.
//
// A body is described in its cage: the unit cube whose corners are the car's eight points, with x
// from right to left, y from bottom to top and z from rear to front. So it bends as they move.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "pileup/physics/detail/car_parts.h"
#include "pileup/physics/model.h"

namespace pileup::viewer {

enum class BodyStyle : std::uint8_t {
  kHatchback,
  kSaloon,
  kRacer,
  kBubble,
  kVan,
  kPickup,
  kBus,
  kCoupe,
  kCity
};

/// Values of CarVertex::part that are no CarPart. A panel may be cut from the first.
inline constexpr float kBodywork = -1, kChassis = -2;

struct CarVertex {
  Vec3 place;        ///< In the cage or, on a wheel, in metres from its hub.
  float wheel = -1;  ///< The index of the point that its wheel is nearest; -1 on the body.
  Vec3 normal;
  float part = kBodywork;
  Colour colour;  ///< Unused on kPaint, which takes the driver's colour.
  Finish finish = Finish::kPaint;
  std::array<float, 2> uv{};
};

/// What a spec's look follows from.
struct CarShape {
  BodyStyle style = BodyStyle::kHatchback;
  Vec3 size;               ///< Of the cage.
  float ride_height = 0;   ///< Of the cage's bottom, at rest.
  float wheel_radius = 0;  ///< As drawn: a spec with no wheels to speak of is given some.
  float wheel_width = 0;
  std::array<Vec3, 4> hubs;  ///< In the cage, as are the next three.
  float waist = 0.5F;        ///< The height of the doors' tops.
  float scuttle = 0.72F;     ///< Where the bonnet begins.
  Vec3 bonnet;               ///< Where the bonnet camera is.
  bool operator==(const CarShape&) const = default;
};

/// Levels of detail, from 0, the finest.
inline constexpr int kCarDetails = 3;

CarShape car_shape(const CarSpec& spec);

/// Triangles, anticlockwise from outside.
std::vector<CarVertex> car_model(const CarShape& shape, int detail);

}  // namespace pileup::viewer
