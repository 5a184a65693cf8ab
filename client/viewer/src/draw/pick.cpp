#include "draw/pick.h"

#include <algorithm>

#include "draw/kept_mesh.h"

namespace pileup::viewer {
namespace {

/// Bounds the work that a level can cause. A frame casts up to about 25 rays.
constexpr std::size_t kMostPickedTriangles = kMostKeptTriangles / 40;

/// Where the ray enters a convex shape: the last of its faces' planes that it passes going in.
std::optional<float> entry_distance(const ShapeMesh& mesh, Vec3 from, Vec3 direction, float reach) {
  float enter = 0, leave = reach;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3 corner = mesh.vertices[a];
    const Vec3 normal = cross(mesh.vertices[b] - corner, mesh.vertices[c] - corner);
    const float outside = dot(from - corner, normal), closing = -dot(direction, normal);
    if (closing > 0) {
      enter = std::max(enter, outside / closing);
    } else if (outside > 0) {
      return std::nullopt;
    } else if (closing < 0) {
      leave = std::min(leave, outside / closing);
    }
  }
  return enter > 0 && enter <= leave ? std::optional(enter) : std::nullopt;
}

}  // namespace

std::optional<float> pick(const Scene& scene, Position from, Vec3 direction, float reach,
                          Obstacles obstacles) {
  std::optional<float> nearest;
  if (const auto hit =
          scene.ground ? scene.ground->cast_ray(from, direction, reach) : std::nullopt) {
    nearest = reach = hit->distance;
  }
  std::size_t tested = 0;
  for (const SceneProp& prop : scene.props) {
    const PropDef& def = prop.look->def;
    if (prop.ball || (obstacles == Obstacles::kFixed && def.motion != Motion::kFixed)) continue;
    const Vec3 centre = prop.pose.position - from;
    const Vec3 closest = direction * std::clamp(dot(centre, direction), 0.0F, reach);
    if (length(centre - closest) > bounding_radius(def)) continue;
    const Quat to_prop = inverse(prop.pose.rotation);
    for (const Shape& shape : def.shapes) {
      if (tested > kMostPickedTriangles) return nearest;
      const ShapeMesh& mesh = kept_mesh(shape);
      tested += mesh.triangles.size();
      const auto hit =
          entry_distance(mesh, rotate(to_prop, -centre), rotate(to_prop, direction), reach);
      if (hit) nearest = reach = *hit;
    }
  }
  return nearest;
}

}  // namespace pileup::viewer
