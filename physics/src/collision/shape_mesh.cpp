#include "pileup/physics/shape_mesh.h"

#include "collision/convex.h"

namespace pileup {
namespace {

void mesh_polytope(const collision::Convex& convex, ShapeMesh& mesh) {
  for (std::size_t face = 0; face < convex.planes.size(); ++face) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    const auto& corners = convex.topology->faces[face];
    const auto count = static_cast<std::uint32_t>(corners.size());
    for (std::uint32_t i = 0; i < count; ++i) {
      mesh.vertices.push_back(convex.vertices[corners[i]]);
      mesh.normals.push_back(convex.planes[face].normal);
      const std::uint32_t next = (i + 1) % count;
      // The face across the edge walks it the other way.
      if (corners[i] < corners[next]) mesh.lines.push_back({first + i, first + next});
      if (i >= 2) mesh.triangles.push_back({first, first + i - 1, first + i});
    }
  }
}

/// Two domes, each of rings from its pole to the equator.
void mesh_round(const collision::Convex& convex, Quat rotation, ShapeMesh& mesh) {
  constexpr std::uint32_t kSectors = 24, kDomeRings = 7;
  const bool sphere = convex.vertices[0] == convex.vertices[1];
  for (std::uint32_t ring = 0; ring < 2 * kDomeRings; ++ring) {
    const bool upper = ring >= kDomeRings;
    const double rise = kPi / 2.0 * ((ring - (upper ? 1.0 : 0.0)) / (kDomeRings - 1) - 1);
    for (std::uint32_t sector = 0; sector < kSectors; ++sector) {
      Vec3 normal = heading_direction(2 * kPi * static_cast<float>(sector) / kSectors) *
                    static_cast<float>(exact::cos(rise));
      normal.y = static_cast<float>(exact::sin(rise));
      normal = rotate(rotation, normal);
      mesh.vertices.push_back(convex.vertices[upper ? 1 : 0] + normal * convex.radius);
      mesh.normals.push_back(normal);
      if (ring == 0 || (sphere && ring == kDomeRings)) continue;
      const std::uint32_t here = ring * kSectors + sector;
      const std::uint32_t next = ring * kSectors + (sector + 1) % kSectors;
      if (ring != 1) mesh.triangles.push_back({here - kSectors, next - kSectors, next});
      if (ring != 2 * kDomeRings - 1) mesh.triangles.push_back({here - kSectors, next, here});
      if (ring == kDomeRings - 1 || ring == kDomeRings) mesh.lines.push_back({here, next});
      if (sector % (kSectors / 4) == 0) mesh.lines.push_back({here - kSectors, here});
    }
  }
}

}  // namespace

ShapeMesh shape_mesh(const Shape& shape) {
  collision::Solid solid;
  solid.set(shape);
  ShapeMesh mesh;
  if (solid.round()) {
    mesh_round(solid, normalised(shape.rotation), mesh);
  } else {
    mesh_polytope(solid, mesh);
  }
  return mesh;
}

}  // namespace pileup
