#pragma once

#include <span>

#include "art/car_art.h"

namespace pileup::viewer {

/// These triangles of a level's model, in its own metres, shaded smoothly but for sharp edges.
CarMesh model_mesh(const Model& model, std::span<const Triangle> triangles);

}  // namespace pileup::viewer
