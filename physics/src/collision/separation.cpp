#include "collision/separation.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "pileup/physics/detail/fastest.h"
#include "simd.h"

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

/// A polytope's vertices, four to a register.
class VertexLanes {
 public:
  explicit VertexLanes(const Convex& polytope) : count_((polytope.vertices.size() + 3) / 4) {
    const auto at = [&](std::size_t i) {
      return polytope.vertices[std::min(i, polytope.vertices.size() - 1)];
    };
    for (std::size_t i = 0; i < count_; ++i)
      groups_[i] = simd::Vec3x4::of(at(4 * i), at(4 * i + 1), at(4 * i + 2), at(4 * i + 3));
  }

  float lowest(Vec3 direction) const {
    simd::Float4 least = groups_[0].along(direction);
    for (std::size_t i = 1; i < count_; ++i) least = simd::min(least, groups_[i].along(direction));
    return simd::least(least);
  }
  /// For each vertex, 1 if it is less than `height` above the plane.
  void mark_below(const Plane& plane, float height, std::array<int, kMaxHullPoints>& low) const {
    for (std::size_t i = 0; i < count_; ++i) {
      const simd::Mask4 below = (groups_[i].along(plane.normal) - plane.offset < height) & 1;
      std::memcpy(&low[4 * i], &below, sizeof below);
    }
  }

 private:
  std::array<simd::Vec3x4, (kMaxHullPoints + 3) / 4> groups_;
  std::size_t count_;
};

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
    const auto along = [&](std::size_t face, float distance) {
      return Separation{polytope.planes[face].normal, distance, Separation::Feature::kFaceOfA,
                        static_cast<std::uint8_t>(face)};
    };
    float best_score = -kFarApart, widest_gap = -kFarApart, grazing_gap = -kFarApart;
    std::size_t widest_face = 0, grazing_face = 0;
    for (std::size_t face = 0; face < polytope.planes.size(); ++face) {
      const Plane& plane = polytope.planes[face];
      const float gap = other.lowest(plane.normal) - plane.offset;
      const float parting = dot(plane.normal, motion), after = gap + std::min(0.0F, parting);
      if (after > margin) {
        widest = along(face, gap);
        return;
      }
      widest_face = gap > widest_gap ? face : widest_face;
      widest_gap = std::max(widest_gap, gap);
      if (!(after > -kSlop)) continue;
      const float score = after - (parting < -kLeastApproach ? kSlop : 0);
      if (score > best_score) best_score = score, grazing_face = face, grazing_gap = gap;
    }
    widest = along(widest_face, widest_gap);
    if (best_score > -kFarApart) grazing = along(grazing_face, grazing_gap);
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
struct LowEdges {
  LowEdges(const Convex& of, const VertexLanes& lanes, const Plane& plane, float height)
      : polytope(of), vertices(lanes) {
    std::array<int, kMaxHullPoints> low;
    vertices.mark_below(plane, height, low);
    for (const Topology::Edge& edge : polytope.topology->edges) {
      edges[count] = edge;
      count += static_cast<std::size_t>(low[edge.from] | low[edge.to]);
    }
  }

  /// Of four edges from `first` on. The last is repeated if they run out.
  template <class Part>
  simd::Vec3x4 lanes(std::size_t first, const Part& part) const {
    const auto at = [&](std::size_t i) { return part(edges[std::min(first + i, count - 1)]); };
    return simd::Vec3x4::of(at(0), at(1), at(2), at(3));
  }
  Vec3 span(Topology::Edge edge) const {
    return polytope.vertices[edge.to] - polytope.vertices[edge.from];
  }
  Vec3 left(Topology::Edge edge) const { return polytope.planes[edge.left].normal; }
  Vec3 right(Topology::Edge edge) const { return polytope.planes[edge.right].normal; }

  const Convex& polytope;
  const VertexLanes& vertices;
  union {  // Left unset.
    std::array<Topology::Edge, kMaxEdges + 1> edges;
  };
  std::size_t count = 0;
};

/// Improves on `best` with a direction at right angles to an edge of each polytope.
void search_edges(const LowEdges& a, const LowEdges& b, Separation& best) {
  float to_beat = best.distance + 2 * kPreference;
  for (std::size_t first = 0; first < b.count; first += 4) {
    const simd::Vec3x4 spans = b.lanes(first, [&](Topology::Edge edge) { return b.span(edge); }),
                       lefts = b.lanes(first, [&](Topology::Edge edge) { return b.left(edge); }),
                       rights = b.lanes(first, [&](Topology::Edge edge) { return b.right(edge); });
    const unsigned present = (1U << std::min<std::size_t>(b.count - first, 4)) - 1;
    for (const Topology::Edge edge_a : std::span(a.edges).first(a.count)) {
      // The direction must lie between the normals beside each edge.
      const Vec3 span = a.span(edge_a), a_left = a.left(edge_a), a_right = a.right(edge_a);
      const simd::Float4 left = spans.along(a_left), right = spans.along(a_right);
      const simd::Float4 to_left = simd::abs(right), to_right = simd::abs(left);
      const simd::Vec3x4 sides = lefts + rights;
      const unsigned crossing =
          simd::bits((left * right < 0) & (lefts.along(span) * rights.along(span) < 0) &
                     (sides.along(a_left) * to_left + sides.along(a_right) * to_right < 0));
      simd::for_each_bit(crossing & present, [&](std::size_t lane) {
        const Vec3 a_from = a.polytope.vertices[edge_a.from],
                   b_from = b.polytope.vertices[b.edges[first + lane].from];
        const Vec3 normal = normalised(a_left * to_left[lane] + a_right * to_right[lane]);
        if (dot(normal, b_from - a_from) <= to_beat) return;
        const float distance = b.vertices.lowest(normal) + a.vertices.lowest(-normal);
        if (distance <= to_beat) return;
        to_beat = distance;
        const Vec3 a_to = a.polytope.vertices[edge_a.to],
                   b_to = b.polytope.vertices[b.edges[first + lane].to];
        best = {.normal = normal,
                .distance = distance,
                .on_b = lerp(b_from, b_to, closest_fractions(a_from, a_to, b_from, b_to)[1])};
      });
    }
  }
}

Separation between_polytopes(const Convex& a, const Convex& b, Vec3 motion, float margin) {
  const VertexLanes b_lanes(b);
  const FaceSearch of_a(a, b_lanes, motion, margin);
  if (of_a.widest.after(motion) > margin) return of_a.widest;
  const VertexLanes a_lanes(a);
  const FaceSearch of_b(b, a_lanes, -motion, margin);
  if (of_b.widest.after(-motion) > margin) return flipped(of_b.widest);
  Separation best = of_b.widest.distance > of_a.widest.distance + kPreference ? flipped(of_b.widest)
                                                                              : of_a.widest;
  if (best.distance <= margin) {
    search_edges(LowEdges(a, a_lanes, b.planes[of_b.widest.face], margin),
                 LowEdges(b, b_lanes, a.planes[of_a.widest.face], margin), best);
  }
  const Separation grazing = less_in_the_way(of_a.grazing, flipped(of_b.grazing), motion);
  return less_in_the_way(best, grazing, motion);
}

}  // namespace

Separation find_separation(const Convex& a, const Convex& b, Vec3 motion, float margin) {
  if (a.round() && b.round()) return between_cores(core_of(a), core_of(b));
  if (b.round()) return polytope_to_core(a, core_of(b), motion, margin);
  if (a.round()) return flipped(polytope_to_core(b, core_of(a), -motion, margin));
  return fastest([&] { return between_polytopes(a, b, motion, margin); });
}

Separation find_separation(const Convex& a, Vec3 point) {
  const Core core{point, point};
  return a.round() ? between_cores(core_of(a), core) : polytope_to_core(a, core, {}, kFarApart);
}

}  // namespace pileup::collision
