#include "circuit/road.h"

#include <algorithm>

namespace pileup::import {
namespace {

enum RoadMaterial : std::uint32_t { kTarmac, kKerbStones, kVergeGrass, kBarrier };

/// Whether straight lines from station `from` to `to` stay close to those between.
bool is_straight_enough(const Road& road, std::size_t from, std::size_t to) {
  const double scale = road.width / 10;
  const double edge_error = 0.07 * scale, verge_error = 0.3 * scale;
  const double height_error = 0.006 * scale, twist = 0.008;
  const std::size_t count = road.stations.size();
  const Station &a = road.stations[from], &b = road.stations[to % count];
  if (std::abs(a.cross_slope - b.cross_slope) > twist) return false;

  for (std::size_t i = from + 1; i < to; ++i) {
    const Station& middle = road.stations[i];
    const double t = static_cast<double>(i - from) / static_cast<double>(to - from);
    for (std::size_t side = 0; side < 2; ++side) {
      const auto strays = [&](double RoadSide::*part, double allowed) {
        const Vector error =
            lerp(a.at(side, a.sides[side].*part), b.at(side, b.sides[side].*part), t) -
            middle.at(side, middle.sides[side].*part);
        return std::abs(dot(error, left_of(middle.forward))) > allowed;
      };
      const bool walled = middle.sides[side].walled;
      if (walled != a.sides[side].walled || walled != b.sides[side].walled ||
          strays(&RoadSide::edge, edge_error) || strays(&RoadSide::kerb, verge_error) ||
          strays(&RoadSide::verge, verge_error)) {
        return false;
      }
    }
    if (std::abs(lerp(a.centre, b.centre, t).y - middle.centre.y) > height_error) return false;
  }
  return true;
}

/// One end of a quad: its two corners, and how far along the road they are.
struct QuadEnd {
  Vector left, right;
  float along = 0;
};

void add_quad(Mesh& mesh, const QuadEnd& near, const QuadEnd& far, RoadMaterial material) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const QuadEnd& end : {near, far}) {
    mesh.vertices.insert(mesh.vertices.end(), {to_position(end.left), to_position(end.right)});
    mesh.uvs.insert(mesh.uvs.end(), {{0, end.along}, {1, end.along}});
  }
  if (near.left != near.right) mesh.triangles.push_back({{first, first + 1, first + 2}, material});
  if (far.left != far.right)
    mesh.triangles.push_back({{first + 1, first + 3, first + 2}, material});
}

/// The fewest stations that keep the road's shape. On a loop the last is one past the end, and
/// stands for the first.
std::vector<std::size_t> key_stations(const Road& road) {
  constexpr std::size_t kLongestStride = 16;  // Slivers are slow for a car to find its way across.
  const std::size_t last = road.stations.size() - (road.closed ? 0 : 1);
  std::vector<std::size_t> keys{0};
  while (keys.back() < last) {
    const std::size_t from = keys.back();
    std::size_t to = from + 1;
    while (to < last && to - from < kLongestStride && is_straight_enough(road, from, to + 1)) ++to;
    keys.push_back(to);
  }
  return keys;
}

}  // namespace

Mesh road_mesh(const Road& road, bool walls) {
  const std::vector<std::size_t> keys = key_stations(road);
  Mesh mesh;
  mesh.materials = {material_for(Surface::kRoad), material_for(Surface::kKerb),
                    material_for(Surface::kGrass), material_for(Surface::kWall)};
  const Vector wall_height{0, std::min(1.5, 0.3 * road.width), 0};
  const auto station = [&](std::size_t i) -> const Station& {
    return road.stations[i % road.stations.size()];
  };
  const auto along = [&](std::size_t i) { return static_cast<float>(road.step * double(i)); };
  const auto point = [&](std::size_t i, std::size_t side, double RoadSide::*part) {
    return station(i).at(side, station(i).sides[side].*part);
  };
  const auto wall_at = [&](std::size_t i, std::size_t side) {
    const Vector foot = point(i, side, &RoadSide::verge);
    return side == 0 ? QuadEnd{foot + wall_height, foot, along(i)}
                     : QuadEnd{foot, foot + wall_height, along(i)};
  };

  for (std::size_t k = 1; k < keys.size(); ++k) {
    const std::size_t from = keys[k - 1], to = keys[k];
    const auto add_strip = [&](auto end_at, RoadMaterial material) {
      add_quad(mesh, end_at(from), end_at(to), material);
    };
    add_strip(
        [&](std::size_t i) {
          return QuadEnd{point(i, 0, &RoadSide::edge), point(i, 1, &RoadSide::edge), along(i)};
        },
        kTarmac);
    for (std::size_t side = 0; side < 2; ++side) {
      const auto between = [&](double RoadSide::*inner, double RoadSide::*outer) {
        if (side == 0) std::swap(inner, outer);
        return [&, inner, outer](std::size_t i) {
          return QuadEnd{point(i, side, inner), point(i, side, outer), along(i)};
        };
      };
      add_strip(between(&RoadSide::edge, &RoadSide::kerb), kKerbStones);
      add_strip(between(&RoadSide::kerb, &RoadSide::verge), kVergeGrass);
      if (walls && station(from).sides[side].walled && station(to).sides[side].walled)
        add_strip([&](std::size_t i) { return wall_at(i, side); }, kBarrier);
    }
  }
  if (road.closed || !walls) return mesh;
  for (const std::size_t end : {keys.front(), keys.back()}) {
    if (!station(end).sides[0].walled || !station(end).sides[1].walled) continue;
    const Vector left = point(end, 0, &RoadSide::verge), right = point(end, 1, &RoadSide::verge);
    add_quad(mesh, {left + wall_height, left, 0},
             {right + wall_height, right, static_cast<float>(length(right - left))}, kBarrier);
  }
  return mesh;
}

}  // namespace pileup::import
