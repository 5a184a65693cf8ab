#include "art/ground_batches.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "art/mesh_parts.h"

namespace pileup::viewer {
namespace {

constexpr double kLeastCellSize = 256;
constexpr double kMostCellsAcross = 14;
/// Longer triangles are halved, since patterns swim on them, but not into more pieces than this.
constexpr double kLongestEdge = 1500;
constexpr std::size_t kMostSplits = 100'000;

void enclose(Bounds& box, Position p) {
  box.min = {std::min(box.min.x, p.x), std::min(box.min.y, p.y), std::min(box.min.z, p.z)};
  box.max = {std::max(box.max.x, p.x), std::max(box.max.y, p.y), std::max(box.max.z, p.z)};
}

/// The corner at which the triangle's longest edge starts, or -1 if none is too long.
int overlong_edge(const Mesh& mesh, const Triangle& triangle) {
  int longest = -1;
  double most = kLongestEdge;
  for (int i = 0; i < 3; ++i) {
    const double edge = distance(mesh.vertices[triangle.vertices[i]],
                                 mesh.vertices[triangle.vertices[(i + 1) % 3]]);
    if (edge > most) std::tie(longest, most) = std::pair(i, edge);
  }
  return longest;
}

Mesh with_short_edges(Mesh mesh) {
  std::size_t splits = 0;
  for (bool again = true; again;) {
    again = false;
    for (std::size_t t = 0, count = mesh.triangles.size(); t < count && splits < kMostSplits; ++t) {
      Triangle half = mesh.triangles[t];
      const int edge = overlong_edge(mesh, half);
      if (edge < 0) continue;
      const std::uint32_t a = half.vertices[edge], b = half.vertices[(edge + 1) % 3];
      const auto middle = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.push_back(lerp(mesh.vertices[a], mesh.vertices[b], 0.5));
      if (!mesh.colours.empty()) mesh.colours.push_back(mesh.colours[a]);
      if (!mesh.uvs.empty()) {
        mesh.uvs.push_back(
            {(mesh.uvs[a][0] + mesh.uvs[b][0]) / 2, (mesh.uvs[a][1] + mesh.uvs[b][1]) / 2});
      }
      mesh.triangles[t].vertices[edge] = half.vertices[(edge + 1) % 3] = middle;
      mesh.triangles.push_back(half);
      ++splits;
      again = true;
    }
  }
  return mesh;
}

/// Paint comes first, so that batches that share a shader are neighbours.
using BatchKey = std::tuple<GroundPaint, std::int32_t, int, int>;

std::map<BatchKey, std::vector<std::uint32_t>> triangles_by_batch(const Mesh& mesh) {
  const Bounds box = bounds_of(mesh);
  const double cell = std::max(
      kLeastCellSize, std::max(box.max.x - box.min.x, box.max.z - box.min.z) / kMostCellsAcross);
  std::map<BatchKey, std::vector<std::uint32_t>> groups;
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    const Material& material = mesh.materials[mesh.triangles[t].material];
    const bool textured = material.texture >= 0 && !mesh.uvs.empty();
    const Position corner = mesh.vertices[mesh.triangles[t].vertices[0]];
    groups[{textured ? GroundPaint::kTextured : static_cast<GroundPaint>(material.surface),
            textured ? material.texture : -1, static_cast<int>((corner.x - box.min.x) / cell),
            static_cast<int>((corner.z - box.min.z) / cell)}]
        .push_back(t);
  }
  return groups;
}

void add_short_triangles(const Mesh& mesh, GroundBatches& out) {
  constexpr std::uint32_t kUnused = ~0U;
  std::vector<std::uint32_t> copy_of(mesh.vertices.size(), kUnused);
  for (const auto& [key, triangles] : triangles_by_batch(mesh)) {
    const Position any = mesh.vertices[mesh.triangles[triangles[0]].vertices[0]];
    Bounds box{any, any};
    for (const std::uint32_t t : triangles) {
      for (const std::uint32_t v : mesh.triangles[t].vertices) {
        enclose(box, mesh.vertices[v]);
        copy_of[v] = kUnused;
      }
    }
    const Position centre = lerp(box.min, box.max, 0.5);
    out.batches.push_back({centre, box.max - centre, std::get<0>(key), std::get<1>(key),
                           static_cast<std::uint32_t>(out.indices.size()),
                           static_cast<std::uint32_t>(triangles.size() * 3)});
    for (const std::uint32_t t : triangles) {
      const Colour base = mesh.materials[mesh.triangles[t].material].colour;
      for (const std::uint32_t v : mesh.triangles[t].vertices) {
        const Colour colour = mesh.colours.empty() ? base : tinted(base, mesh.colours[v]);
        if (copy_of[v] == kUnused || out.vertices[copy_of[v]].colour != colour) {
          copy_of[v] = static_cast<std::uint32_t>(out.vertices.size());
          out.vertices.push_back({mesh.vertices[v] - centre,
                                  mesh.uvs.empty() ? std::array<float, 2>{} : mesh.uvs[v], colour});
        }
        out.indices.push_back(copy_of[v]);
      }
    }
  }
}

}  // namespace

Bounds bounds_of(const Mesh& mesh) {
  if (mesh.vertices.empty()) return {};
  Bounds box{mesh.vertices[0], mesh.vertices[0]};
  for (const Position& vertex : mesh.vertices) enclose(box, vertex);
  return box;
}

void add_batches(const Mesh& mesh, GroundBatches& out, std::optional<GroundPaint> paint) {
  const std::size_t first = out.batches.size();
  const auto too_long = [&](const Triangle& t) { return overlong_edge(mesh, t) >= 0; };
  if (std::any_of(mesh.triangles.begin(), mesh.triangles.end(), too_long)) {
    add_short_triangles(with_short_edges(mesh), out);
  } else {
    add_short_triangles(mesh, out);
  }
  for (std::size_t i = first; paint && i < out.batches.size(); ++i) out.batches[i].paint = *paint;
}

}  // namespace pileup::viewer
