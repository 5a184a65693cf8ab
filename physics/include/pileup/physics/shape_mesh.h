#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "pileup/physics/prop.h"

namespace pileup {

/// A shape's surface, for drawing, in the frame of its prop.
struct ShapeMesh {
  std::vector<Vec3> vertices;
  std::vector<Vec3> normals;  ///< One for each vertex. Flat faces share no vertices.
  std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Anticlockwise from outside.
  std::vector<std::array<std::uint32_t, 2>> lines;      ///< A wireframe.
};

/// `shape` is one of a valid PropDef.
ShapeMesh shape_mesh(const Shape& shape);

}  // namespace pileup
