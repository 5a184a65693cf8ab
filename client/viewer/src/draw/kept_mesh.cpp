#include "draw/kept_mesh.h"

#include <map>
#include <utility>
#include <vector>

namespace pileup::viewer {
namespace {

/// Only those that its type uses: the rest are not checked, and may be NaN.
std::vector<float> numbers_of(const Shape& shape) {
  const Quat q = shape.rotation;
  std::vector<float> numbers{static_cast<float>(shape.type), q.x, q.y, q.z, q.w};
  const auto add = [&](Vec3 v) { numbers.insert(numbers.end(), {v.x, v.y, v.z}); };
  add(shape.position);
  switch (shape.type) {
    case ShapeType::kBox: add(shape.size); break;
    case ShapeType::kSphere: numbers.push_back(shape.radius); break;
    case ShapeType::kCapsule: numbers.insert(numbers.end(), {shape.radius, shape.length}); break;
    case ShapeType::kHull:
      for (const Vec3 point : shape.hull) add(point);
  }
  return numbers;
}

}  // namespace

const ShapeMesh& kept_mesh(const Shape& shape) {
  thread_local std::map<std::vector<float>, ShapeMesh> meshes;
  thread_local std::size_t triangles = 0;
  std::vector<float> key = numbers_of(shape);
  if (const auto known = meshes.find(key); known != meshes.end()) return known->second;
  if (triangles > kMostKeptTriangles) {
    meshes.clear();
    triangles = 0;
  }
  const ShapeMesh& mesh = meshes.emplace(std::move(key), shape_mesh(shape)).first->second;
  triangles += mesh.triangles.size();
  return mesh;
}

}  // namespace pileup::viewer
