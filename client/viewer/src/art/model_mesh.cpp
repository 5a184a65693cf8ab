#include "art/model_mesh.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "art/mesh_parts.h"

namespace pileup::viewer {
namespace {

/// Faces that meet within this cosine are shaded as one.
constexpr float kCreaseCosine = 0.8F;
/// Bounds the work at a point where very many meet.
constexpr std::size_t kMostNeighbours = 64;

/// One for each corner of each triangle.
std::vector<Vec3> corner_normals(const Mesh& mesh, std::span<const Triangle> triangles) {
  const auto place = [&](std::size_t corner) {
    return mesh.vertices[triangles[corner / 3].vertices[corner % 3]] - Position{};
  };
  std::vector<Vec3> faces, normals(3 * triangles.size());
  for (std::size_t i = 0; i < normals.size(); i += 3)
    faces.push_back(cross(place(i + 1) - place(i), place(i + 2) - place(i)));
  std::vector<std::size_t> order(normals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t corner) {
    return std::tuple(place(corner).x, place(corner).y, place(corner).z, corner);
  });
  for (std::size_t first = 0, last = 0; first < order.size(); first = last) {
    while (last < order.size() && last - first < kMostNeighbours &&
           place(order[last]) == place(order[first]))
      ++last;
    const auto meeting = std::span(order).subspan(first, last - first);
    for (const std::size_t corner : meeting) {
      const Vec3 own = normalised(faces[corner / 3]);
      Vec3 sum;
      for (const std::size_t other : meeting) {
        if (dot(normalised(faces[other / 3]), own) > kCreaseCosine) sum += faces[other / 3];
      }
      normals[corner] = normalised(sum, own);
    }
  }
  return normals;
}

}  // namespace

CarMesh model_mesh(const Model& model, std::span<const Triangle> triangles) {
  const Mesh& mesh = model.mesh;
  const std::vector<Vec3> normals = corner_normals(mesh, triangles);
  CarMesh batches;
  for (std::size_t i = 0; i < normals.size(); ++i) {
    const Triangle& triangle = triangles[i / 3];
    const Material& material = mesh.materials[triangle.material];
    const auto [finish, part] = model.roles[triangle.material];
    auto batch = std::ranges::find(batches, material.texture, &CarBatch::texture);
    if (batch == batches.end()) batch = batches.insert(batch, {material.texture});
    const std::uint32_t vertex = triangle.vertices[i % 3];
    const Colour colour =
        mesh.colours.empty() ? material.colour : tinted(material.colour, mesh.colours[vertex]);
    batch->corners.push_back(
        {.place = mesh.vertices[vertex] - Position{},
         .normal = normals[i],
         .part = part ? static_cast<float>(*part) : kBodywork,
         // Glass is drawn solid, and clear glass would be white.
         .colour = finish == Finish::kGlass ? tinted(colour, {40, 52, 64}) : colour,
         .finish = finish,
         .uv = mesh.uvs.empty() ? std::array<float, 2>{} : mesh.uvs[vertex]});
  }
  return batches;
}

}  // namespace pileup::viewer
