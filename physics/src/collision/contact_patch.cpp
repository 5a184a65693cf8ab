#include "collision/contact_patch.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace pileup::collision {
namespace {

/// Faces are this much wider for clipping, in metres, so that equal ones keep their corners.
constexpr float kClipSlack = 0.0005F;
constexpr int kMaxSweepSteps = 12;
/// A face that is this near to flat on an edge, and this many metres beyond the margin, may tip on
/// to it within the tick.
constexpr float kTippingCosine = 0.7F, kTippingReach = 0.03F;

/// Clipping adds at most one corner for each side of the other face.
struct Polygon {
  // Left unset: clearing it would cost more than the clipping.
  union {
    std::array<Vec3, 2 * kMaxHullPoints> corners;
  };
  std::size_t count = 0;

  Polygon() {}
  void add(Vec3 corner) {
    if (count < corners.size()) corners[count++] = corner;
  }
  template <class Test>
  void keep(const Test& test) {
    const std::size_t all = std::exchange(count, 0);
    for (std::size_t i = 0; i < all; ++i) {
      if (test(corners[i])) add(corners[i]);
    }
  }
};

void clip(const Polygon& from, Vec3 out, float offset, Polygon& kept) {
  kept.count = 0;
  for (std::size_t i = 0; i < from.count; ++i) {
    const Vec3 p = from.corners[i], q = from.corners[i + 1 == from.count ? 0 : i + 1];
    const float p_height = dot(out, p) - offset, q_height = dot(out, q) - offset;
    if (p_height <= 0) kept.add(p);
    const bool way_back = from.count == 2 && i == 1;
    if ((p_height <= 0) != (q_height <= 0) && !way_back) {
      kept.add(lerp(p, q, p_height / (p_height - q_height)));
    }
  }
}

std::size_t lowest_vertex(const Convex& shape, Vec3 up) {
  const auto lowest =
      std::ranges::min_element(shape.vertices, {}, [&](Vec3 v) { return dot(v, up); });
  return static_cast<std::size_t>(lowest - shape.vertices.begin());
}

/// The face of a polytope that is most against `up`, among those at its lowest vertex.
std::size_t lowest_face(const Convex& shape, Vec3 up) {
  const std::size_t lowest = lowest_vertex(shape, up);
  std::size_t best = 0;
  float most_against = 2;
  for (std::size_t face = 0; face < shape.planes.size(); ++face) {
    const float along = dot(shape.planes[face].normal, up);
    if (along < most_against && std::ranges::count(shape.topology->faces[face], lowest) != 0) {
      most_against = along, best = face;
    }
  }
  return best;
}

/// The part of `shape` that faces against `up`.
void underside(const Convex& shape, Vec3 up, Polygon& polygon) {
  if (shape.round()) {
    polygon.add(shape.vertices[0] - up * shape.radius);
    if (shape.vertices[1] != shape.vertices[0]) polygon.add(shape.vertices[1] - up * shape.radius);
    return;
  }
  for (const std::uint8_t corner : shape.topology->faces[lowest_face(shape, up)])
    polygon.add(shape.vertices[corner]);
}

/// The part of the underside of `other` that lies along `up` from a face of `owner`. It is one of
/// `polygons`.
Polygon& clip_underside(const Convex& owner, std::size_t face, const Convex& other, Vec3 up,
                        std::array<Polygon, 2>& polygons) {
  Polygon *polygon = polygons.data(), *spare = &polygons[1];
  underside(other, up, *polygon);
  const auto& corners = owner.topology->faces[face];
  Vec3 from = owner.vertices[corners.back()];
  for (const std::uint8_t corner : corners) {
    const Vec3 out = normalised(cross(owner.vertices[corner] - from, up), {});
    clip(*polygon, out, dot(out, from) + kClipSlack, *spare);
    std::swap(polygon, spare);
    from = owner.vertices[corner];
  }
  return *polygon;
}

/// Keeps the deepest point, and those that span the most with it.
template <class PointAt>
void keep_widest(std::size_t count, const PointAt& point_at, ContactPatch& contact) {
  contact.count = 0;
  const auto keep_best = [&](float least, const auto& score) {
    std::size_t best = count;
    for (std::size_t i = 0; i < count; ++i) {
      const float value = score(point_at(i));
      if (value > least) least = value, best = i;
    }
    if (best < count) contact.points[contact.count++] = point_at(best);
    return best < count;
  };
  // The slight lean picks the same corner of a level face each time, which keeps its warm start.
  const Vec3 lean = Vec3{0.8F, 0.5F, 0.33F} * 0.001F;
  keep_best(std::numeric_limits<float>::lowest(), [&](const PatchPoint& p) {
    return dot(contact.normal, p.on_a - p.on_b) + dot(lean, p.on_b);
  });
  if (contact.count == 0) return;
  const Vec3 first = contact.points[0].on_b;
  if (!keep_best(4e-6F, [&](const PatchPoint& p) { return length_squared(p.on_b - first); }))
    return;
  const Vec3 side = normalised(cross(contact.normal, contact.points[1].on_b - first));
  keep_best(0.002F, [&](const PatchPoint& p) { return dot(side, p.on_b - first); });
  if (keep_best(0.002F, [&](const PatchPoint& p) { return -dot(side, p.on_b - first); })) return;
  if (contact.count < 3) return;
  // The first two are neighbours, so the fourth lies beyond one of the other two sides.
  const Vec3 second = contact.points[1].on_b, third = contact.points[2].on_b;
  const Vec3 past_second = normalised(cross(third - second, contact.normal));
  const Vec3 past_first = normalised(cross(first - third, contact.normal));
  keep_best(0.002F, [&](const PatchPoint& p) {
    return std::max(dot(past_second, p.on_b - third), dot(past_first, p.on_b - third));
  });
}

}  // namespace

std::optional<Separation> SweptPair::approach() {
  for (int step = 0;; ++step) {
    const Separation gap = find_separation(a_, b_, remaining(), sweep_.margin);
    if (gap.after(remaining()) > sweep_.margin) return std::nullopt;
    if (gap.distance <= sweep_.margin || step == kMaxSweepSteps) return gap;
    const float closing = -dot(gap.normal, remaining());
    advance(std::min(1.0F, (gap.distance - sweep_.margin / 4) / closing));
  }
}

ContactPatch SweptPair::on_face(const Separation& gap, float floor) {
  const ContactPatch contact = clip_to_face(gap, floor);
  if (contact.count != 0 || length_squared(remaining()) < kSlop * kSlop) return contact;
  // It is about to slide on to the face.
  advance(1);
  return clip_to_face(gap, floor);
}

ContactPatch SweptPair::at(const Separation& gap) {
  if (gap.feature == Separation::Feature::kPoint) {
    ContactPatch contact{gap.normal, 1, {point(gap.on_b - gap.normal * gap.distance, gap.on_b)}};
    if (a_.round() && b_.round()) widen_between_capsules(contact);
    if (!a_.round() && !b_.round()) widen_between_edges(contact);
    if (a_.round() != b_.round()) widen_along_capsule(contact);
    return contact;
  }
  const bool collides = gap.after(remaining()) < -kSlop;
  constexpr float kAnyDepth = std::numeric_limits<float>::lowest();
  const ContactPatch contact = collides ? clip_to_face(gap, kAnyDepth) : on_face(gap, kAnyDepth);
  // A round shape offers the face only its tip, which may miss while a corner turns into its side.
  // But one that is level with the face must not be borne by it beyond its edge.
  const bool may_be_hooked = (a_.round() || b_.round()) && gap.distance > 2 * kSlop;
  if (contact.count != 0 || !(collides || may_be_hooked)) return contact;
  // Corner meets corner, just off the face.
  const bool on_a = gap.feature == Separation::Feature::kFaceOfA;
  const Convex& other = on_a ? b_ : a_;
  const Vec3 up = on_a ? gap.normal : -gap.normal;
  const Vec3 tip = other.vertices[lowest_vertex(other, up)] - up * other.radius;
  const Vec3 foot = tip - up * (on_a ? a_ : b_).planes[gap.face].height_of(tip);
  return {gap.normal, 1, {on_a ? point(foot, tip) : point(tip, foot)}};
}

void SweptPair::advance(float share) {
  const Vec3 step = remaining() * share;
  b_.translate(step);
  advanced_ += step;
}

ContactPatch SweptPair::clip_to_face(const Separation& gap, float floor) const {
  const bool on_a = gap.feature == Separation::Feature::kFaceOfA;
  const Convex& owner = on_a ? a_ : b_;
  const Plane& plane = owner.planes[gap.face];
  std::array<Polygon, 2> polygons;
  Polygon& tips = clip_underside(owner, gap.face, on_a ? b_ : a_, plane.normal, polygons);
  const float ceiling = sweep_.margin + std::max(0.0F, -dot(gap.normal, remaining()));
  floor += dot(gap.normal, advanced_);
  tips.keep(
      [&](Vec3 tip) { return plane.height_of(tip) <= ceiling && plane.height_of(tip) >= floor; });
  ContactPatch contact{gap.normal};
  const auto point_at = [&](std::size_t i) {
    const Vec3 tip = tips.corners[i], foot = tip - plane.normal * plane.height_of(tip);
    return on_a ? point(foot, tip) : point(tip, foot);
  };
  keep_widest(tips.count, point_at, contact);
  return contact;
}

/// Where two edges cross, a face beside one of them may be about to tip on to the other.
void SweptPair::widen_between_edges(ContactPatch& contact) const {
  const std::array faces{lowest_face(a_, -contact.normal), lowest_face(b_, contact.normal)};
  const auto flatness = [&](const Convex& shape, std::size_t face) {
    return shape.topology->faces[face].size() > 2
               ? std::abs(dot(shape.planes[face].normal, contact.normal))
               : 0;
  };
  const float of_a = flatness(a_, faces[0]), of_b = flatness(b_, faces[1]),
              flattest = std::max(of_a, of_b);
  if (flattest < kTippingCosine) return;
  const bool on_a = of_a > of_b;
  const Convex& owner = on_a ? a_ : b_;
  const std::size_t face = faces[on_a ? 0 : 1];
  const Vec3 up = on_a ? contact.normal : -contact.normal;
  std::array<Polygon, 2> polygons;
  Polygon& tips = clip_underside(owner, face, on_a ? b_ : a_, up, polygons);

  const PatchPoint crossing = contact.points[0];
  const auto height_of = [&](Vec3 tip) { return owner.planes[face].height_of(tip) / flattest; };
  const float least = dot(contact.normal, crossing.on_b + advanced_ - crossing.on_a);
  tips.keep([&](Vec3 tip) {
    return height_of(tip) > least + kClipSlack &&
           height_of(tip) < least + sweep_.margin + kTippingReach;
  });
  ContactPatch more{contact.normal};
  keep_widest(
      tips.count,
      [&](std::size_t i) {
        const Vec3 tip = tips.corners[i], foot = tip - up * height_of(tip);
        return on_a ? point(foot, tip) : point(tip, foot);
      },
      more);
  for (std::size_t i = 0; i < more.count && contact.count < kMaxPatchPoints; ++i)
    contact.points[contact.count++] = more.points[i];
}

/// Likewise where an edge crosses a capsule: the next edge may be about to land on it.
void SweptPair::widen_along_capsule(ContactPatch& contact) const {
  const Convex &capsule = a_.round() ? a_ : b_, &polytope = a_.round() ? b_ : a_;
  const Vec3 from = capsule.vertices[0], to = capsule.vertices[1];
  if (from == to || polytope.vertices.size() == 3) return;
  const Vec3 up = a_.round() ? contact.normal : -contact.normal;
  const PatchPoint crossing = contact.points[0];
  const float least = dot(contact.normal, crossing.on_b + advanced_ - crossing.on_a);
  float nearest = least + sweep_.margin + kTippingReach;
  for (const Topology::Edge& edge : polytope.topology->edges) {
    const Vec3 start = polytope.vertices[edge.from], end = polytope.vertices[edge.to];
    const auto [s, t] = closest_fractions(start, end, from, to);
    const Vec3 tip = lerp(start, end, s), span = tip - lerp(from, to, t);
    const float height = dot(span, up) - capsule.radius;
    if (height < least + kClipSlack || height > nearest || dot(span, up) < 0.999F * length(span))
      continue;
    nearest = height;
    contact.points[1] = a_.round() ? point(tip - up * height, tip) : point(tip, tip - up * height);
    contact.count = 2;
  }
}

/// Capsules that lie side by side touch at both ends of the stretch that they share.
void SweptPair::widen_between_capsules(ContactPatch& contact) const {
  const Vec3 a_from = a_.vertices[0], along_a = a_.vertices[1] - a_from;
  const Vec3 b_from = b_.vertices[0], along_b = b_.vertices[1] - b_from;
  const float aa = length_squared(along_a), ab = dot(along_a, along_b);
  if (ab * ab <= 0.995F * aa * length_squared(along_b)) return;
  const float start = dot(b_from - a_from, along_a);
  const std::array<float, 2> ends{std::clamp(start, 0.0F, aa), std::clamp(start + ab, 0.0F, aa)};
  if (std::abs(ends[1] - ends[0]) < 0.1F * aa) return;
  contact.count = 0;
  for (const float end : ends) {
    contact.points[contact.count++] =
        point(a_from + along_a * (end / aa) + contact.normal * a_.radius,
              b_from + along_b * ((end - start) / ab) - contact.normal * b_.radius);
  }
}

ContactPatch find_patch(const Convex& a, Convex& b, const Sweep& sweep) {
  SweptPair swept(a, b, sweep);
  const std::optional<Separation> gap = swept.approach();
  return gap ? swept.at(*gap) : ContactPatch{};
}

void choose_points(ContactPatch& contact, std::span<const PatchPoint> points) {
  keep_widest(
      points.size(), [&](std::size_t i) { return points[i]; }, contact);
}

void widen(ContactPatch& contact, const ContactPatch& more) {
  const ContactPatch first = contact;
  const auto point_at = [&](std::size_t i) {
    return i < first.count ? first.points[i] : more.points[i - first.count];
  };
  keep_widest(first.count + more.count, point_at, contact);
}

}  // namespace pileup::collision
