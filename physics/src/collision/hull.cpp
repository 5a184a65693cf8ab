// Points are snapped to a grid, on which every test of sides is exact, so no input can tie the
// surface in a knot. The triangles that result are then merged into flat faces.
#include "collision/hull.h"

#include <algorithm>
#include <map>
#include <set>

namespace pileup::collision {
namespace {

using GridPoint = std::array<std::int64_t, 3>;
using Facet = std::array<std::uint8_t, 3>;
using HalfEdge = std::pair<std::uint8_t, std::uint8_t>;

/// Three differences multiplied, six times over, fit in 63 bits.
constexpr double kGridSteps = 1 << 19;

class HullBuilder {
 public:
  explicit HullBuilder(std::span<const Vec3> points) {
    Vec3 low = points[0], high = points[0];
    for (const Vec3& point : points) low = min(low, point), high = max(high, point);
    const auto snap = [](double value, double from, double to) {
      return to > from ? static_cast<std::int64_t>((value - from) / (to - from) * kGridSteps) : 0;
    };
    for (const Vec3& p : points) {
      grid_.push_back(
          {snap(p.x, low.x, high.x), snap(p.y, low.y, high.y), snap(p.z, low.z, high.z)});
    }
  }

  /// Empty if the points have no volume.
  std::vector<Facet> wrap() {
    const auto a = static_cast<std::uint8_t>(std::ranges::min_element(grid_) - grid_.begin());
    const auto b = static_cast<std::uint8_t>(std::ranges::max_element(grid_) - grid_.begin());
    const std::uint8_t c = best_point([&](std::uint8_t point) {
      const GridPoint n = area({a, b, point});
      return std::abs(n[0]) + std::abs(n[1]) + std::abs(n[2]);
    });
    heights_.assign(grid_.size(), {});
    add_side({a, b, c});
    add_side({c, b, a});
    // Taking the farthest point first leaves out those that only lie on an edge or a face.
    for (;;) {
      const std::uint8_t apex =
          best_point([&](std::uint8_t point) { return heights_[point].volume; });
      if (heights_[apex].volume == 0) break;
      add(apex);
    }
    std::vector<Facet> facets;
    if (sides_.size() > 2) {
      for (const HullSide& side : sides_) facets.push_back(side.facet);
    }
    return facets;
  }

 private:
  struct HullSide {
    Facet facet{};
    GridPoint normal{};
  };
  /// The side that a point is farthest outside. Keeping it makes wrapping quadratic, not cubic.
  struct Outlier {
    std::int64_t volume = 0;
    HullSide side;
  };

  template <class Score>
  std::uint8_t best_point(const Score& score) const {
    std::uint8_t best = 0;
    std::int64_t highest = -1;
    for (std::size_t i = 0; i < grid_.size(); ++i) {
      const std::int64_t value = score(static_cast<std::uint8_t>(i));
      if (value > highest) highest = value, best = static_cast<std::uint8_t>(i);
    }
    return best;
  }

  GridPoint between(std::uint8_t from, std::uint8_t to) const {
    const GridPoint &p = grid_[from], &q = grid_[to];
    return {q[0] - p[0], q[1] - p[1], q[2] - p[2]};
  }
  GridPoint area(const Facet& facet) const {
    const GridPoint u = between(facet[0], facet[1]), v = between(facet[0], facet[2]);
    return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
  }
  std::int64_t volume(const HullSide& side, std::uint8_t point) const {
    const GridPoint &n = side.normal, d = between(side.facet[0], point);
    return n[0] * d[0] + n[1] * d[1] + n[2] * d[2];
  }
  void measure(const HullSide& side, std::size_t point) {
    const std::int64_t beyond = volume(side, static_cast<std::uint8_t>(point));
    if (beyond > heights_[point].volume) heights_[point] = {beyond, side};
  }

  void add_side(const Facet& facet) {
    sides_.push_back({facet, area(facet)});
    for (std::size_t point = 0; point < grid_.size(); ++point) measure(sides_.back(), point);
  }

  void add(std::uint8_t apex) {
    std::set<HalfEdge> seen;
    std::erase_if(sides_, [&](const HullSide& side) {
      if (volume(side, apex) <= 0) return false;
      for (std::size_t i = 0; i < 3; ++i) seen.emplace(side.facet[i], side.facet[(i + 1) % 3]);
      return true;
    });
    for (std::size_t point = 0; point < grid_.size(); ++point) {
      if (volume(heights_[point].side, apex) <= 0) continue;
      heights_[point] = {};
      for (const HullSide& side : sides_) measure(side, point);
    }
    for (const auto& [from, to] : seen) {
      if (!seen.contains({to, from})) add_side({from, to, apex});
    }
  }

  std::vector<GridPoint> grid_;
  std::vector<HullSide> sides_;
  std::vector<Outlier> heights_;  ///< By point.
};

/// Keeps only the points that the facets use, and numbers them afresh.
std::vector<Vec3> used_points(std::span<const Vec3> points, std::vector<Facet>& facets) {
  std::vector<Vec3> used;
  std::map<std::uint8_t, std::uint8_t> numbers;
  for (Facet& facet : facets) {
    for (std::uint8_t& corner : facet) {
      const auto [entry, fresh] = numbers.emplace(corner, static_cast<std::uint8_t>(used.size()));
      if (fresh) used.push_back(points[corner]);
      corner = entry->second;
    }
  }
  return used;
}

/// The vertices at which three or more faces meet.
std::vector<Vec3> true_corners(const Convex& hull, float flatness) {
  std::vector<Vec3> corners;
  for (const Vec3& vertex : hull.vertices) {
    const auto meets = [&](const Plane& plane) { return plane.height_of(vertex) > -flatness; };
    if (std::ranges::count_if(hull.planes, meets) >= 3) corners.push_back(vertex);
  }
  return corners;
}

/// Sorts the corners of a flat, convex face anticlockwise about `normal`.
void sort_round_face(std::vector<std::uint8_t>& face, const std::vector<Vec3>& vertices,
                     Vec3 normal) {
  Vec3 middle;
  for (const std::uint8_t corner : face)
    middle += vertices[corner] / static_cast<float>(face.size());
  const Vec3 u = perpendicular(normal), v = cross(normal, u);
  std::ranges::stable_sort(face, {}, [&](std::uint8_t corner) {
    return exact::atan2(dot(vertices[corner] - middle, v), dot(vertices[corner] - middle, u));
  });
}

}  // namespace

std::shared_ptr<const Topology> wrap_hull(std::span<const Vec3> points, Convex& hull) {
  std::vector<Facet> facets = HullBuilder(points).wrap();
  if (facets.empty()) return nullptr;
  hull.vertices = used_points(points, facets);
  hull.planes.clear();
  hull.radius = 0;
  hull.centre = {};
  const std::vector<Vec3>& vertices = hull.vertices;
  for (const Vec3& vertex : vertices) hull.centre += vertex / static_cast<float>(vertices.size());

  // Large facets have the truest normals, so they found the faces and small ones join them.
  const auto area = [&](const Facet& f) {
    return cross(vertices[f[1]] - vertices[f[0]], vertices[f[2]] - vertices[f[0]]);
  };
  std::ranges::stable_sort(facets, {}, [&](const Facet& f) { return -length_squared(area(f)); });
  const float flatness = std::min(2e-5F * hull.outer_radius(hull.centre), kMinShapeSize / 4);
  auto topology = std::make_shared<Topology>();
  std::map<HalfEdge, std::uint8_t> face_left_of;
  for (const Facet& facet : facets) {
    const auto holds_facet = [&](const Plane& plane) {
      return std::ranges::all_of(facet, [&](std::uint8_t corner) {
        return plane.height_of(vertices[corner]) > -flatness;
      });
    };
    const auto face = static_cast<std::uint8_t>(std::ranges::find_if(hull.planes, holds_facet) -
                                                hull.planes.begin());
    if (face == hull.planes.size()) {
      const Vec3 normal = normalised(area(facet));
      hull.planes.push_back({normal, -hull.lowest(-normal)});
      topology->faces.emplace_back();
    }
    for (std::size_t i = 0; i < 3; ++i) {
      face_left_of[{facet[i], facet[(i + 1) % 3]}] = face;
      auto& outline = topology->faces[face];
      if (std::ranges::count(outline, facet[i]) == 0) outline.push_back(facet[i]);
    }
  }
  // Rounding lifts some points of a face or an edge just clear of it. They would dent its outline.
  const std::vector<Vec3> corners = true_corners(hull, flatness);
  if (corners.size() < vertices.size())
    return corners.size() < 4 ? nullptr : wrap_hull(corners, hull);
  for (const auto& [edge, left] : face_left_of) {
    const std::uint8_t right = face_left_of.at({edge.second, edge.first});
    if (left < right) topology->edges.push_back({edge.first, edge.second, left, right});
  }
  for (std::size_t face = 0; face < hull.planes.size(); ++face) {
    sort_round_face(topology->faces[face], vertices, hull.planes[face].normal);
  }
  hull.topology = topology.get();
  return topology;
}

}  // namespace pileup::collision
