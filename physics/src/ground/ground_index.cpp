#include "ground/ground_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include <span>

#include "hasher.h"
#include "pileup/physics/detail/counting_sort.h"
#include "pileup/physics/error.h"

namespace pileup {
namespace ground {
namespace {

/// The cosine of the steepest slope that wheels walk.
constexpr float kWalkableNormalY = 0.5F;

void check_mesh(const Mesh& mesh) {
  if (mesh.triangles.size() > kMaxTriangles) {
    throw InputError(fmt::format("ground: {} triangles, over the limit of {}",
                                 mesh.triangles.size(), kMaxTriangles));
  }
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    if (in_world(mesh.vertices[i])) continue;
    throw InputError(
        fmt::format("ground: vertex {} is not a place within {} m of the origin", i, kWorldLimit));
  }
  for (const Material& material : mesh.materials) {
    if (material.grip >= 0 && material.grip <= 4) continue;
    throw InputError(fmt::format("grip: {} is not from 0 to 4", material.grip));
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const Triangle& triangle = mesh.triangles[i];
    if (std::ranges::max(triangle.vertices) >= mesh.vertices.size() ||
        triangle.material >= mesh.materials.size()) {
      throw InputError(
          fmt::format("ground: triangle {} names a vertex or material that is not there", i));
    }
  }
}

/// For each vertex, the first one at the same position.
std::vector<std::uint32_t> first_twins(std::span<const Position> vertices) {
  std::vector<std::uint32_t> table(std::bit_ceil(2 * vertices.size() + 1), kNoTriangle), twins;
  twins.reserve(vertices.size());
  for (const Position& vertex : vertices) {
    Hasher hasher;
    hasher.add(vertex);
    std::size_t slot = (hasher.value() * 0x9E3779B97F4A7C15 >> 32) & (table.size() - 1);
    while (table[slot] != kNoTriangle && vertices[table[slot]] != vertex)
      slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == kNoTriangle) table[slot] = static_cast<std::uint32_t>(twins.size());
    twins.push_back(table[slot]);
  }
  return twins;
}

Bounds grown(const Bounds& b, Position p) {
  return {{std::min(b.min.x, p.x), std::min(b.min.y, p.y), std::min(b.min.z, p.z)},
          {std::max(b.max.x, p.x), std::max(b.max.y, p.y), std::max(b.max.z, p.z)}};
}

/// In doubles, since a long thin triangle's normal is lost in floats. Zero if it has no area.
Vec3 face_normal(Position a, Position b, Position c) {
  const Position e{b.x - a.x, b.y - a.y, b.z - a.z}, f{c.x - a.x, c.y - a.y, c.z - a.z};
  const Position n{e.y * f.z - e.z * f.y, e.z * f.x - e.x * f.z, e.x * f.y - e.y * f.x};
  const double size = distance(n, {});
  return size > 1e-12 ? Position{n.x / size, n.y / size, n.z / size} - Position{} : Vec3{};
}

Floor floor_of(Position a, Position b, Position c, float grip) {
  const Position origin{std::floor(a.x), std::floor(a.y), std::floor(a.z)};
  const double area = (b.x - a.x) * (c.z - a.z) - (c.x - a.x) * (b.z - a.z);
  const auto through = [&](double at_a, double rise_b, double rise_c) {
    const double x = (rise_b * (c.z - a.z) - rise_c * (b.z - a.z)) / area;
    const double z = (rise_c * (b.x - a.x) - rise_b * (c.x - a.x)) / area;
    return Linear{static_cast<float>(x), static_cast<float>(z),
                  static_cast<float>(at_a - x * (a.x - origin.x) - z * (a.z - origin.z))};
  };
  return {origin - Position{}, through(a.y - origin.y, b.y - a.y, c.y - a.y), through(0, 1, 0),
          through(0, 0, 1), grip};
}

/// Joins the pairs of triangles that are alone on an edge.
void link_neighbours(GroundIndex& ground) {
  const auto ends = [&](std::uint32_t edge) -> std::pair<std::uint32_t, std::uint32_t> {
    const auto& corners = ground.faces[edge / 3].corners;
    return std::minmax(corners[edge % 3], corners[(edge + 1) % 3]);
  };
  const auto count = static_cast<std::uint32_t>(3 * ground.faces.size());
  std::vector<std::uint32_t> starts, edges(count);
  counting_sort(
      count, ground.vertices.size(), starts,
      [&](std::size_t edge) { return ends(static_cast<std::uint32_t>(edge)).first; },
      [&](std::uint32_t edge, std::uint32_t at) { edges[at] = edge; });
  std::vector<std::pair<std::uint32_t, std::uint32_t>> fan;  // The far vertex, and the edge.
  for (std::size_t vertex = 0; vertex < ground.vertices.size(); ++vertex) {
    fan.clear();
    for (std::uint32_t i = starts[vertex]; i < starts[vertex + 1]; ++i)
      fan.emplace_back(ends(edges[i]).second, edges[i]);
    std::sort(fan.begin(), fan.end());
    for (std::size_t i = 0, end = 0; i < fan.size(); i = end) {
      while (end < fan.size() && fan[end].first == fan[i].first) ++end;
      if (end - i != 2) continue;
      const std::uint32_t a = fan[i].second, b = fan[i + 1].second;
      ground.floors[a / 3].next[a % 3] = b / 3;
      ground.floors[b / 3].next[b % 3] = a / 3;
    }
  }
}

}  // namespace
}  // namespace ground

GroundIndex::GroundIndex(const Mesh& mesh) {
  ground::check_mesh(mesh);
  vertices.assign(mesh.vertices.begin(), mesh.vertices.end());
  for (const Material& material : mesh.materials) grips.push_back(material.grip);

  LargeVector<ground::TriangleTree::Item> items;
  items.reserve(mesh.triangles.size());
  for (std::uint32_t id = 0; id < mesh.triangles.size(); ++id) {
    const auto& [corners, material] = mesh.triangles[id];
    const Position a = vertices[corners[0]], b = vertices[corners[1]], c = vertices[corners[2]];
    if (!mesh.materials[material].collides || ground::face_normal(a, b, c) == Vec3{}) continue;
    const Bounds own = ground::grown(ground::grown({a, a}, b), c);
    bounds = items.empty() ? own : ground::grown(ground::grown(bounds, own.min), own.max);
    items.push_back({.id = id});
  }
  const Position middle = lerp(bounds.min, bounds.max, 0.5);
  for (auto& [corners, id, size] : items) {
    for (std::size_t i = 0; i < 3; ++i)
      corners[i] = vertices[mesh.triangles[id].vertices[i]] - middle;
  }
  all = ground::TriangleTree(middle, items);

  // Triangles are renumbered in the tree's order, which keeps neighbours near in memory.
  const std::vector<std::uint32_t> twins = ground::first_twins(vertices);
  faces.reserve(items.size());
  floors.reserve(items.size());
  for (const ground::TriangleTree::Item& item : items) {
    const auto& [corners, material] = mesh.triangles[item.id];
    const Position a = vertices[corners[0]], b = vertices[corners[1]], c = vertices[corners[2]];
    const Vec3 normal = ground::face_normal(a, b, c);
    faces.push_back({{twins[corners[0]], twins[corners[1]], twins[corners[2]]}, material, normal});
    floors.push_back(std::abs(normal.y) > ground::kWalkableNormalY
                         ? ground::floor_of(a, b, c, grips[material])
                         : ground::Floor{});
  }
  items = LargeVector<ground::TriangleTree::Item>();
  ground::link_neighbours(*this);
  ground::find_obstacles(*this);
}

Vec3 GroundIndex::neighbour_normal(std::uint32_t id, int edge) const {
  const std::uint32_t across = floors[id].next[edge];
  if (across == ground::kNoTriangle) return {};
  // Two triangles wound alike run along their shared edge in opposite directions.
  const std::uint32_t from = faces[id].corners[edge], to = faces[id].corners[(edge + 1) % 3];
  const ground::GroundFace& other = faces[across];
  for (int i = 0; i < 3; ++i) {
    if (other.corners[i] == to && other.corners[(i + 1) % 3] == from) return other.normal;
  }
  return -other.normal;
}

}  // namespace pileup
