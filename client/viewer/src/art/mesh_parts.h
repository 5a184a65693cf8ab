#pragma once

#include <array>

#include "pileup/physics/mesh.h"

namespace pileup::viewer {

inline Colour tinted(Colour a, Colour b) {
  const auto product = [](int x, int y) { return static_cast<std::uint8_t>(x * y / 255); };
  return {product(a.r, b.r), product(a.g, b.g), product(a.b, b.b)};
}

/// These add vertex-coloured faces of material 0.
void add_face(Mesh& mesh, const std::array<Position, 4>& corners, Colour colour);
/// `x`, `y` and `z` reach from the centre to the faces.
void add_cuboid(Mesh& mesh, Position centre, Vec3 x, Vec3 y, Vec3 z, Colour colour);
/// Points down if `height` is negative.
void add_cone(Mesh& mesh, Position base, float radius, float height, float turn, Colour colour);

/// A mesh with one white material.
Mesh blank_mesh(Surface surface);

}  // namespace pileup::viewer
