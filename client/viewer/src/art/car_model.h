// Cars' bodies, made to fit each spec.
//
// A body is described in its cage: the unit cube whose corners are the car's eight points, with x
// from right to left, y from bottom to top and z from rear to front. So it bends as they move.
#pragma once

#include <cstdint>
#include <vector>

#include "pileup/physics/car_spec.h"
#include "pileup/physics/mesh.h"

namespace pileup::viewer {

enum class BodyStyle : std::uint8_t { kHatchback, kSaloon, kRacer, kBubble, kVan, kPickup, kBus };
enum class Finish : std::uint8_t { kPaint, kMatte, kGlass, kMetal, kHeadlamp, kTailLamp };

struct CarVertex {
  Vec3 place;        ///< In the cage or, on a wheel, in metres from its hub.
  float wheel = -1;  ///< The index of the point that its wheel is nearest; -1 on the body.
  Vec3 normal;
  Colour colour;  ///< Unused on kPaint, which takes the driver's colour.
  Finish finish = Finish::kPaint;
};

/// What a spec's look follows from.
struct CarShape {
  BodyStyle style = BodyStyle::kHatchback;
  Vec3 size;               ///< Of the cage.
  float ride_height = 0;   ///< Of the cage's bottom, at rest.
  float wheel_radius = 0;  ///< As drawn: a spec with no wheels to speak of is given some.
  float wheel_width = 0;
  Vec3 hub;     ///< The front left wheel's, in the cage.
  Vec3 bonnet;  ///< Where the bonnet camera is, in the cage.
  bool operator==(const CarShape&) const = default;
};

/// Levels of detail, from 0, the finest.
inline constexpr int kCarDetails = 3;

CarShape car_shape(const CarSpec& spec);

/// Triangles, anticlockwise from outside.
std::vector<CarVertex> car_model(const CarShape& shape, int detail);

/// Where a place in the cage is, given the cage's corners.
Vec3 skinned(const CarPoints& points, Vec3 place);

/// The place in the cage of a wheel's hub.
Vec3 hub_place(const CarShape& shape, int wheel);

}  // namespace pileup::viewer
