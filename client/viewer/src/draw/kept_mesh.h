#pragma once

#include <cstddef>

#include "pileup/physics/shape_mesh.h"

namespace pileup::viewer {

/// Past this, all kept meshes are dropped. One frame must ask for fewer, or each is made anew.
inline constexpr std::size_t kMostKeptTriangles = 1'000'000;

/// As shape_mesh(), which takes milliseconds for a large hull, but made once for equal shapes.
/// It lasts until the next call.
const ShapeMesh& kept_mesh(const Shape& shape);

}  // namespace pileup::viewer
