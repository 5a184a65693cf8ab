#include "collision/separation.h"

#include <algorithm>
#include <limits>

namespace pileup::collision {
namespace {

constexpr float kFarApart = std::numeric_limits<float>::max();
/// A later kind of direction must win by this much, in metres, or resting contacts would flicker.
constexpr float kPreference = 0.001F;
/// Closing by less than this in a tick, in metres, is sliding along.
constexpr float kLeastApproach = 0.0001F;

/// A sphere or capsule.
struct Core {
  Vec3 from, to;
  float radius = 0;
  float lowest(Vec3 direction) const {
    return std::min(dot(direction, from), dot(direction, to)) - radius;
  }
};

Core core_of(const Convex& convex) {
  return {convex.vertices[0], convex.vertices[1], convex.radius};
}

Separation flipped(Separation gap) {
  gap.on_b -= gap.normal * gap.distance;
  gap.normal = -gap.normal;
  if (gap.feature == Separation::Feature::kFaceOfA) gap.feature = Separation::Feature::kFaceOfB;
  return gap;
}

struct FaceSearch {
  Separation widest{.distance = -kFarApart};
  Separation grazing{.distance = -kFarApart};  ///< The face that `other` stays farthest above.

  /// Returns early, with `widest` proving it, if the two stay more than `margin` apart.
  template <class Other>
  FaceSearch(const Convex& polytope, const Other& other, Vec3 motion, float margin) {
    float best_score = -kFarApart;
    for (std::size_t face = 0; face < polytope.planes.size(); ++face) {
      const Plane& plane = polytope.planes[face];
      const Separation gap{plane.normal, other.lowest(plane.normal) - plane.offset,
                           Separation::Feature::kFaceOfA, static_cast<std::uint8_t>(face)};
      const float after = gap.after(motion);
      if (gap.distance > widest.distance || after > margin) widest = gap;
      const float score = after - (dot(gap.normal, motion) < -kLeastApproach ? kSlop : 0);
      if (after > -kSlop && score > best_score) best_score = score, grazing = gap;
      if (after > margin) return;
    }
  }
};

const Separation& less_in_the_way(const Separation& best, const Separation& grazing, Vec3 motion) {
  // A direction that is being run into loses a near tie: it is the side of the next tile.
  const bool run_into = dot(best.normal - grazing.normal, motion) < -kLeastApproach;
  const float handicap = run_into ? -kSlop : kPreference;
  return grazing.after(motion) > best.after(motion) + handicap ? grazing : best;
}

Separation between_cores(const Core& a, const Core& b) {
  const auto [s, t] = closest_fractions(a.from, a.to, b.from, b.to);
  const Vec3 on_core = lerp(b.from, b.to, t), between = on_core - lerp(a.from, a.to, s);
  const float apart = length(between);
  const Vec3 normal =
      apart > 1e-6F ? between / apart : normalised(cross(a.to - a.from, b.to - b.from));
  return {.normal = normal,
          .distance = apart - a.radius - b.radius,
          .on_b = on_core - normal * b.radius};
}

bool over_face(const Convex& polytope, std::size_t face, Vec3 point) {
  const auto& corners = polytope.topology->faces[face];
  Vec3 from = polytope.vertices[corners.back()];
  for (const std::uint8_t corner : corners) {
    const Vec3 to = polytope.vertices[corner];
    if (dot(cross(to - from, polytope.planes[face].normal), point - from) > 0) return false;
    from = to;
  }
  return corners.size() > 2;
}

bool core_enters(const Convex& polytope, const Core& core) {
  float enters = 0, leaves = 1;
  for (const Plane& plane : polytope.planes) {
    const float from = plane.height_of(core.from), to = plane.height_of(core.to);
    if (from > 0 && to > 0) return false;
    if (from > 0) enters = std::max(enters, from / (from - to));
    if (to > 0) leaves = std::min(leaves, from / (from - to));
  }
  return enters <= leaves + 1e-6F;
}

Separation polytope_to_core(const Convex& a, const Core& b, Vec3 motion, float margin) {
  const FaceSearch faces(a, b, motion, margin);
  const Separation& face = faces.widest;
  if (face.after(motion) > margin) return face;
  const Vec3 low_end = dot(face.normal, b.from) < dot(face.normal, b.to) ? b.from : b.to;
  if (over_face(a, face.face, low_end) || core_enters(a, b)) {
    return less_in_the_way(face, faces.grazing, motion);
  }
  Separation nearest{.distance = kFarApart};
  for (const Topology::Edge& edge : a.topology->edges) {
    const Separation gap = between_cores({a.vertices[edge.from], a.vertices[edge.to]}, b);
    if (gap.distance < nearest.distance) nearest = gap;
  }
  if (nearest.distance + b.radius < 1e-5F) return face;  // Too near the edge to have a direction.
  // A capsule that lies on a face and sticks out over its edge needs both ends held.
  for (std::size_t i = 0; i < a.planes.size() && b.from != b.to; ++i) {
    if (dot(a.planes[i].normal, nearest.normal) > 0.9995F && a.topology->faces[i].size() > 2 &&
        (over_face(a, i, b.from) || over_face(a, i, b.to))) {
      return {a.planes[i].normal, nearest.distance, Separation::Feature::kFaceOfA,
              static_cast<std::uint8_t>(i)};
    }
  }
  return less_in_the_way(nearest, faces.grazing, motion);
}

/// The edges of a polytope that reach below a plane: no other can touch what lies under it.
class LowEdges {
 public:
  LowEdges(const Convex& polytope, const Plane& plane, float height) {
    for (const Topology::Edge& edge : polytope.topology->edges) {
      if (plane.height_of(polytope.vertices[edge.from]) < height ||
          plane.height_of(polytope.vertices[edge.to]) < height) {
        edges_[count_++] = &edge;
      }
    }
  }
  auto begin() const { return edges_.begin(); }
  auto end() const { return edges_.begin() + count_; }

 private:
  std::array<const Topology::Edge*, kMaxEdges> edges_;
  std::ptrdiff_t count_ = 0;
};

/// Improves on `best` with a direction at right angles to an edge of each polytope.
void search_edges(const Convex& a, const LowEdges& of_a, const Convex& b, const LowEdges& of_b,
                  Separation& best) {
  float to_beat = best.distance + 2 * kPreference;
  for (const Topology::Edge* edge_a : of_a) {
    const Vec3 a_from = a.vertices[edge_a->from], a_to = a.vertices[edge_a->to];
    const Vec3 a_left = a.planes[edge_a->left].normal, a_right = a.planes[edge_a->right].normal;
    for (const Topology::Edge* edge_b : of_b) {
      // The direction must lie between the normals beside each edge.
      const Vec3 b_from = b.vertices[edge_b->from], b_to = b.vertices[edge_b->to];
      const float left = dot(a_left, b_to - b_from), right = dot(a_right, b_to - b_from);
      if (left * right >= 0) continue;
      const Vec3 b_left = b.planes[edge_b->left].normal, b_right = b.planes[edge_b->right].normal;
      if (dot(b_left, a_to - a_from) * dot(b_right, a_to - a_from) >= 0) continue;
      const Vec3 normal = normalised(a_left * std::abs(right) + a_right * std::abs(left));
      if (dot(normal, b_left + b_right) >= 0 || dot(normal, b_from - a_from) <= to_beat) continue;
      const float distance = b.lowest(normal) + a.lowest(-normal);
      if (distance <= to_beat) continue;
      to_beat = distance;
      best = {.normal = normal,
              .distance = distance,
              .on_b = lerp(b_from, b_to, closest_fractions(a_from, a_to, b_from, b_to)[1])};
    }
  }
}

Separation between_polytopes(const Convex& a, const Convex& b, Vec3 motion, float margin) {
  const FaceSearch of_a(a, b, motion, margin);
  if (of_a.widest.after(motion) > margin) return of_a.widest;
  const FaceSearch of_b(b, a, -motion, margin);
  if (of_b.widest.after(-motion) > margin) return flipped(of_b.widest);
  Separation best = of_b.widest.distance > of_a.widest.distance + kPreference ? flipped(of_b.widest)
                                                                              : of_a.widest;
  if (best.distance <= margin) {
    search_edges(a, LowEdges(a, b.planes[of_b.widest.face], margin), b,
                 LowEdges(b, a.planes[of_a.widest.face], margin), best);
  }
  const Separation grazing = less_in_the_way(of_a.grazing, flipped(of_b.grazing), motion);
  return less_in_the_way(best, grazing, motion);
}

}  // namespace

Separation find_separation(const Convex& a, const Convex& b, Vec3 motion, float margin) {
  if (a.round() && b.round()) return between_cores(core_of(a), core_of(b));
  if (b.round()) return polytope_to_core(a, core_of(b), motion, margin);
  if (a.round()) return flipped(polytope_to_core(b, core_of(a), -motion, margin));
  return between_polytopes(a, b, motion, margin);
}

Separation find_separation(const Convex& a, Vec3 point) {
  const Core core{point, point};
  return a.round() ? between_cores(core_of(a), core) : polytope_to_core(a, core, {}, kFarApart);
}

}  // namespace pileup::collision
