#include <algorithm>

#include "model/model_file.h"
#include "pileup/physics/error.h"

namespace pileup::import {
namespace {

/// A hull has the points that reach farthest in this many directions.
constexpr int kHullDirections = 64;
/// A flat node is made this thick, in metres.
constexpr float kSheetThickness = 0.01F;

std::vector<Vec3> outermost(const Mesh& mesh, std::size_t first, std::size_t last, int directions) {
  std::vector<Vec3> points, kept;
  Vec3 low{1e9F, 1e9F, 1e9F}, high = -low;
  for (std::size_t i = first; i < last; ++i) {
    for (const std::uint32_t vertex : mesh.triangles[i].vertices) {
      points.push_back(mesh.vertices[vertex] - Position{});
      low = min(low, points.back()), high = max(high, points.back());
    }
  }
  // Spread evenly over the shape as if it were as wide as it is long.
  const Vec3 size = max(high - low, {1e-3F, 1e-3F, 1e-3F});
  for (int i = 0; i < directions; ++i) {
    constexpr float kGoldenAngle = 2.3999632F;
    const float y = 1 - (2 * static_cast<float>(i) + 1) / static_cast<float>(directions);
    const Vec3 round =
        heading_direction(kGoldenAngle * static_cast<float>(i)) * std::sqrt(1 - y * y);
    const Vec3 way{round.x / size.x, y / size.y, round.z / size.z};
    const Vec3 point = std::ranges::max(points, {}, [&](Vec3 each) { return dot(each, way); });
    if (std::ranges::count(kept, point) == 0) kept.push_back(point);
  }
  return kept;
}

Shape hull_of(const Mesh& mesh, std::size_t first, std::size_t last) {
  Shape shape{.type = ShapeType::kHull, .hull = outermost(mesh, first, last, kHullDirections)};
  try {
    validate(PropDef{.shapes = {shape}});
  } catch (const InputError&) {
    shape.hull.clear();
    for (const Vec3 point : outermost(mesh, first, last, kMaxHullPoints / 4)) {
      for (const Vec3 way : {Vec3{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}})
        shape.hull.push_back(point + way * (kSheetThickness / 2));
    }
  }
  return shape;
}

}  // namespace

std::vector<Shape> hulls_of(const MeshFile& file) {
  if (file.objects.size() > kMaxShapes) return {hull_of(file.mesh, 0, file.mesh.triangles.size())};
  std::vector<Shape> hulls;
  for (const MeshFile::NodeFaces& object : file.objects) {
    if (object.first < object.last) hulls.push_back(hull_of(file.mesh, object.first, object.last));
  }
  return hulls;
}

}  // namespace pileup::import
