// All the triangles that the cars of one spec are drawn with.
#pragma once

#include <array>
#include <vector>

#include "art/car_model.h"

namespace pileup::viewer {

/// Triangles that share a texture: an index into Level::textures, or -1.
struct CarBatch {
  std::int32_t texture = -1;
  std::vector<CarVertex> corners;
};
using CarMesh = std::vector<CarBatch>;

/// After the levels of detail come the finest one again, cut up so that it can crumple, and then
/// each part by itself.
inline constexpr int kWreckVariant = kCarDetails, kFirstPartVariant = kWreckVariant + 1;
inline constexpr int kCarVariants = kFirstPartVariant + kCarParts;

struct CarArt {
  CarShape shape;
  bool built_in = true;  ///< Then a sound car is closed, and its inside never shows.
  std::array<CarMesh, kCarVariants> variants;
  std::array<PartBox, kCarParts> parts;  ///< Round each as it is drawn.
};

/// `model` is null for a built-in body.
CarArt car_art(const CarSpec& spec, const Model* model);

/// A prop's model is drawn as a car that never bends, and whose cage is the unit cube.
CarArt prop_art(const Model& model);

}  // namespace pileup::viewer
