#include "art/mesh_parts.h"

#include <cmath>

namespace pileup::viewer {
namespace {

std::uint32_t add_vertex(Mesh& mesh, Position position, Colour colour) {
  mesh.vertices.push_back(position);
  mesh.colours.push_back(colour);
  return static_cast<std::uint32_t>(mesh.vertices.size() - 1);
}

}  // namespace

void add_face(Mesh& mesh, const std::array<Position, 4>& corners, Colour colour) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Position& corner : corners) add_vertex(mesh, corner, colour);
  mesh.triangles.push_back({{first, first + 1, first + 2}});
  mesh.triangles.push_back({{first, first + 2, first + 3}});
}

void add_cuboid(Mesh& mesh, Position centre, Vec3 x, Vec3 y, Vec3 z, Colour colour) {
  const std::array axes{x, y, z};
  for (int i = 0; i < 3; ++i) {
    const Vec3 u = axes[(i + 1) % 3], v = axes[(i + 2) % 3];
    for (const Position middle : {centre + axes[i], centre - axes[i]}) {
      add_face(mesh, {middle - u - v, middle + u - v, middle + u + v, middle - u + v}, colour);
    }
  }
}

void add_cone(Mesh& mesh, Position base, float radius, float height, float turn, Colour colour) {
  constexpr std::uint32_t kSides = 5;
  const std::uint32_t tip = add_vertex(mesh, base + Vec3{0, height, 0}, colour);
  for (std::uint32_t i = 0; i < kSides; ++i) {
    const float angle = turn + 2 * kPi * static_cast<float>(i) / kSides;
    add_vertex(mesh, base + Vec3{std::cos(angle), 0, std::sin(angle)} * radius, colour);
    mesh.triangles.push_back({{tip, tip + 1 + i, tip + 1 + (i + 1) % kSides}});
  }
}

Mesh blank_mesh(Surface surface) {
  Mesh mesh;
  mesh.materials[0].surface = surface;
  mesh.materials[0].colour = {255, 255, 255};
  return mesh;
}

}  // namespace pileup::viewer
