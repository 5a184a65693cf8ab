// Decides which triangles a wheel that only walks the floor could miss.
#include <algorithm>

#include "ground/ground_index.h"

namespace pileup::ground {
namespace {

/// The cosine of the steepest slope that is no obstacle: 37 degrees.
constexpr float kGentleNormalY = 0.8F;
/// A crest can reach a hull between its wheels when it bends more than this at one edge, in
/// radians, or has a radius under kGentleRadius metres. Bends under kNoticeableBend never count.
constexpr float kGentleBend = 0.17F;
constexpr float kGentleRadius = 12;
constexpr float kNoticeableBend = 0.03F;
/// Triangles that overlap by less than this, in metres, only touch.
constexpr float kSeamWidth = 0.002F;
/// A triangle with no edge as long as this, in metres, may be a bump that a tyre smooths over.
constexpr float kFineEdge = 0.6F;
/// Bounds the cost on crowded geometry: a triangle with more to check is taken for an obstacle.
constexpr int kMostRivals = 200;

using Corners = std::array<Vec3, 3>;

bool is_gentle(const GroundFace& face) { return std::abs(face.normal.y) > kGentleNormalY; }

float plan_area(const Corners& c) { return std::abs(cross(c[1] - c[0], c[2] - c[0]).y) / 2; }

Corners own_corners(const GroundIndex& ground, std::uint32_t id) {
  return ground.corners(id, ground.vertices[ground.faces[id].corners[0]]);
}

/// Of two triangles that are a hazard together, marking the smaller is enough: the hazard lies
/// within it. That leaves a large slab fast to drive on.
bool is_smaller(const GroundIndex& ground, std::uint32_t id, float area, std::uint32_t other) {
  const float other_area = plan_area(own_corners(ground, other));
  return area < other_area || (area == other_area && id < other);
}

/// Whether, seen from above, one of a's edges has all of b outside it.
bool an_edge_separates(const Corners& a, const Corners& b) {
  const float turn = cross(a[1] - a[0], a[2] - a[0]).y > 0 ? 1.0F : -1.0F;
  for (int i = 0; i < 3; ++i) {
    const Vec3 edge = a[(i + 1) % 3] - a[i], inward = Vec3{edge.z, 0, -edge.x} * turn;
    const float depth =
        std::max({dot(inward, b[0] - a[i]), dot(inward, b[1] - a[i]), dot(inward, b[2] - a[i])});
    if (depth <= 0 || depth * depth < kSeamWidth * kSeamWidth * length_squared(inward)) return true;
  }
  return false;
}

bool shares_its_space(const GroundIndex& ground, std::uint32_t id) {
  const Position origin = ground.vertices[ground.faces[id].corners[0]];
  const Corners own = ground.corners(id, origin);
  const float area = plan_area(own);
  UprightBox column = UprightBox::of(origin, own);
  column.half = max(column.half + Vec3{-kSeamWidth, kHeadroom, -kSeamWidth}, {});
  const TriangleTree::BoxQuery touched(ground.all, column);
  int rivals = 0;
  return ground.all.search(
      [&](const TriangleTree::Branch& branch) {
        return touched(branch) & simd::bits(4 * branch.half.x * branch.half.z >= area);
      },
      [&](std::uint32_t other) {
        if (other == id || !is_gentle(ground.faces[other])) return false;
        const Corners theirs = ground.corners(other, origin);
        if (++rivals > kMostRivals && is_smaller(ground, id, area, other)) return true;
        return !an_edge_separates(own, theirs) && !an_edge_separates(theirs, own) &&
               is_smaller(ground, id, area, other);
      });
}

/// Whether one of the triangle's edges is a crest in gentle floor.
bool has_crest(const GroundIndex& ground, std::uint32_t id) {
  const GroundFace& face = ground.faces[id];
  const Corners own = own_corners(ground, id);
  bool crest = false;
  for (int edge = 0; edge < 3; ++edge) {
    const std::uint32_t other = ground.floors[id].next[edge];
    const Vec3 across = ground.neighbour_normal(id, edge);
    const float bend = length(across - face.normal);
    if (bend < kNoticeableBend) continue;

    if (other == kNoTriangle || !is_gentle(face) || !is_gentle(ground.faces[other])) continue;

    const Vec3 along = normalised(own[(edge + 1) % 3] - own[edge]);
    const Vec3 inward = cross(face.normal, along);
    const bool convex = dot(across, inward) * face.normal.y < 0;
    const Corners theirs = ground.corners(other, ground.vertices[face.corners[edge]]);
    const float width =
        dot(own[(edge + 2) % 3] - own[edge], inward) -
        std::min({dot(theirs[0], inward), dot(theirs[1], inward), dot(theirs[2], inward)});
    crest |= convex &&
             bend > std::min(kGentleBend, kNoticeableBend + width / (2 * kGentleRadius)) &&
             is_smaller(ground, id, plan_area(own), other);
  }
  return crest;
}

Hazard hazard_of(const GroundIndex& ground, std::uint32_t id) {
  if (!is_gentle(ground.faces[id])) return Hazard::kRough;
  const auto [a, b, c] = own_corners(ground, id);
  const bool fine = std::max({length(a - b), length(b - c), length(c - a)}) < kFineEdge;
  if (fine)
    return has_crest(ground, id) || shares_its_space(ground, id) ? Hazard::kRough : Hazard::kNone;
  if (shares_its_space(ground, id)) return Hazard::kOverlap;
  return has_crest(ground, id) ? Hazard::kCrest : Hazard::kNone;
}

}  // namespace

void find_obstacles(GroundIndex& ground) {
  for (std::uint32_t id = 0; id < ground.faces.size(); ++id)
    ground.hazards.push_back(hazard_of(ground, id));
  LargeVector<TriangleTree::Item> found;
  found.reserve(ground.faces.size() -
                static_cast<std::size_t>(std::ranges::count(ground.hazards, Hazard::kNone)));
  for (std::uint32_t id = 0; id < ground.faces.size(); ++id) {
    if (ground.is_obstacle(id)) found.push_back({ground.corners(id, ground.all.origin()), id});
  }
  ground.obstacles = TriangleTree(ground.all.origin(), found);
  ground.obstacles.use_ids(found);
}

}  // namespace pileup::ground
