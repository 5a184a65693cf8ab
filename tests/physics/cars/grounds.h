// Small grounds for cars to be tried on.
#pragma once

#include <memory>

#include "pileup/physics/ground.h"

namespace pileup::proving {

/// Corners in order round the quad.
inline void add_quad(Mesh& mesh, Position a, Position b, Position c, Position d,
                     std::uint32_t material = 0) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {a, b, c, d});
  mesh.triangles.push_back({{first, first + 1, first + 2}, material});
  mesh.triangles.push_back({{first, first + 2, first + 3}, material});
}

/// A piece of road along +Z, from (z0, y0) to (z1, y1).
inline void add_strip(Mesh& mesh, double z0, double y0, double z1, double y1,
                      double half_width = 10) {
  add_quad(mesh, {-half_width, y0, z0}, {half_width, y0, z0}, {half_width, y1, z1},
           {-half_width, y1, z1});
}

/// An upright wall of no thickness, standing on y = 0.
inline void add_wall(Mesh& mesh, double x0, double z0, double x1, double z1, double height = 20) {
  add_quad(mesh, {x0, 0, z0}, {x1, 0, z1}, {x1, height, z1}, {x0, height, z0});
}

inline Mesh flat(double half = 6000, float grip = 1) {
  Mesh mesh;
  mesh.materials[0].grip = grip;
  add_strip(mesh, -half, 0, half, 0, half);
  return mesh;
}

/// Square cells round the origin, at the heights of `height(x, z)`.
template <class Height>
Mesh terrain_mesh(int cells, double cell, const Height& height) {
  Mesh mesh;
  const auto at = [&](int i, int j) {
    const double x = (i - cells / 2.0) * cell, z = (j - cells / 2.0) * cell;
    return Position{x, height(x, z), z};
  };
  for (int i = 0; i < cells; ++i) {
    for (int j = 0; j < cells; ++j)
      add_quad(mesh, at(i, j), at(i + 1, j), at(i + 1, j + 1), at(i, j + 1));
  }
  return mesh;
}

inline double rolling(double x, double z) { return 0.5 * exact::sin(x / 9) * exact::cos(z / 11); }

inline void add_fence(Mesh& mesh, double half) {
  for (const double edge : {-half, half}) {
    add_quad(mesh, {edge, -20, -half}, {edge, -20, half}, {edge, 5000, half}, {edge, 5000, -half});
    add_quad(mesh, {-half, -20, edge}, {half, -20, edge}, {half, 5000, edge}, {-half, 5000, edge});
  }
}

inline std::shared_ptr<const Ground> ground_of(const Mesh& mesh) {
  return std::make_shared<Ground>(mesh);
}

}  // namespace pileup::proving
