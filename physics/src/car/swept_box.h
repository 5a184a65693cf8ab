// Separating-axis tests over one tick of straight motion, for eight pairs of boxes at once.
#pragma once

#include "batch_math.h"
#include "car/shape.h"

namespace pileup::car {

/// As OrientedBox.
struct BoxLanes {
  Vec3x8 middle, half, left, up, forward;

  PILEUP_LANEWISE static BoxLanes of(const OrientedBox& box) {
    return {every_lane(box.middle), every_lane(box.half), every_lane(box.axes.left),
            every_lane(box.axes.up), every_lane(box.axes.forward)};
  }
  PILEUP_LANEWISE Vec3x8 to_own(const Vec3x8& v) const {
    return {dot8(left, v), dot8(up, v), dot8(forward, v)};
  }
  PILEUP_LANEWISE Vec3x8 to_world(const Vec3x8& v) const {
    return left * v.x + up * v.y + forward * v.z;
  }
  PILEUP_LANEWISE Float8 extent_along(const Vec3x8& axis) const {
    return dot8(absolute8(to_own(axis)), half);
  }
  /// Both are along its own axes, from its middle.
  PILEUP_LANEWISE Vec3x8 clamped(const Vec3x8& own) const {
    return {lane_clamp(own.x, -half.x, half.x), lane_clamp(own.y, -half.y, half.y),
            lane_clamp(own.z, -half.z, half.z)};
  }
  PILEUP_LANEWISE Vec3x8 nearest_to(const Vec3x8& place) const {
    return middle + to_world(clamped(to_own(place - middle)));
  }
  /// `place` in the box, slid toward its foremost corner along `toward`. A face that is nearly flat
  /// on slides it only a little, so that the spot does not jump from corner to corner.
  PILEUP_LANEWISE Vec3x8 foremost_near(const Vec3x8& place, const Vec3x8& toward,
                                       Float8 softness) const {
    const Vec3x8 slide = scaled8(scaled8(to_own(toward), half), half) * (1 / softness);
    return middle + to_world(clamped(clamped(to_own(place - middle)) + slide));
  }
};

PILEUP_LANEWISE BoxLanes choose(Mask8 first, const BoxLanes& a, const BoxLanes& b) {
  return {choose(first, a.middle, b.middle), choose(first, a.half, b.half),
          choose(first, a.left, b.left), choose(first, a.up, b.up),
          choose(first, a.forward, b.forward)};
}

/// The plane that two shapes will meet on, or that keeps them apart.
struct SweptSeparation {
  Vec3x8 normal;   ///< Toward the first shape.
  Float8 gap;      ///< Now; negative when they overlap.
  Float8 end_gap;  ///< At the end of the tick.

  /// The share of the tick that passes before they touch.
  PILEUP_LANEWISE Float8 time() const {
    const Float8 before = lane_max(gap, Float8{});
    return before / (before - lane_min(end_gap, Float8{}) + 1e-30F);
  }
};

/// Keeps the best of the axes offered. One that stays open all tick beats all others, so that
/// cars that only pass close never touch. Then comes the last to close, then the least overlap.
struct AxisChoice {
  SweptSeparation best;
  Float8 score;

  /// `apart` and `move` are along the axis, and `reach` is the two shapes' extent along it.
  PILEUP_LANEWISE void offer(const Vec3x8& axis, Float8 apart, Float8 move, Float8 reach,
                             Float8 handicap = Float8{}) {
    const Float8 side = apart < 0 ? every_lane(-1) : every_lane(1), gap = apart * side - reach;
    const SweptSeparation offered{axis * side, gap, gap + move * side};
    const Float8 if_apart =
        offered.end_gap > 0 ? 2 + lane_min(gap, offered.end_gap) : offered.time();
    const Float8 its_score = (gap > 0 ? if_apart : gap) - handicap;
    const Mask8 better = its_score > score;
    score = better ? its_score : score;
    best = {choose(better, offered.normal, best.normal), better ? gap : best.gap,
            better ? offered.end_gap : best.end_gap};
  }
  PILEUP_LANEWISE void offer_faces(const BoxLanes& box, const Vec3x8& apart, const Vec3x8& move,
                                   const Vec3x8& reach) {
    offer(box.left, dot8(box.left, apart), dot8(box.left, move), reach.x);
    offer(box.up, dot8(box.up, apart), dot8(box.up, move), reach.y);
    offer(box.forward, dot8(box.forward, apart), dot8(box.forward, move), reach.z);
  }
};

/// `move` is a's, less b's.
PILEUP_LANEWISE SweptSeparation swept_separation(const BoxLanes& a, const BoxLanes& b,
                                                 const Vec3x8& move) {
  const Vec3x8 apart = a.middle - b.middle;
  const Vec3x8 x = absolute8(b.to_own(a.left)), y = absolute8(b.to_own(a.up)),
               z = absolute8(b.to_own(a.forward));
  AxisChoice choice{{}, every_lane(-1e30F)};
  choice.offer_faces(a, apart, move,
                     a.half + Vec3x8{dot8(x, b.half), dot8(y, b.half), dot8(z, b.half)});
  choice.offer_faces(b, apart, move, b.half + x * a.half.x + y * a.half.y + z * a.half.z);

  // Between cars that stand the same way up, a face always parts them as well as two edges do.
  constexpr float kSameWayUp = 0.95F;
  // Faces win ties with edges, which would otherwise flicker between them.
  constexpr float kEdgeHandicap = 0.01F;
  const Mask8 tilted = y.y <= kSameWayUp;
  if (!any_lane(tilted)) return choice.best;
  for (const Vec3x8* edge_a : {&a.left, &a.up, &a.forward}) {
    for (const Vec3x8* edge_b : {&b.left, &b.up, &b.forward}) {
      const Vec3x8 across = cross8(*edge_a, *edge_b), axis = normalised8(across);
      choice.offer(axis, dot8(axis, apart), dot8(axis, move),
                   a.extent_along(axis) + b.extent_along(axis),
                   (tilted & (dot8(across, across) >= 0.01F)) ? every_lane(kEdgeHandicap)
                                                              : every_lane(1e31F));
    }
  }
  return choice.best;
}

/// The middle of the patch where the hulls touch, given their separation, in the hulls' own space
/// at the start of the tick: on a, and on b.
PILEUP_LANEWISE std::array<Vec3x8, 2> touch_spots(const BoxLanes& a, const BoxLanes& b,
                                                  const Vec3x8& move, const Vec3x8& spin,
                                                  const SweptSeparation& separation) {
  const Vec3x8 travelled = move * separation.time();
  BoxLanes moved = a;
  moved.middle = a.middle + travelled;
  const Float8 softness = 0.1F - lane_min(separation.gap, Float8{});
  const Vec3x8 between =
      (moved.nearest_to(b.middle) + b.nearest_to(moved.middle)) * every_lane(0.5F);
  // The hull whose face the normal is stays put; the other leads with a corner or an edge.
  const Vec3x8 own = absolute8(a.to_own(separation.normal));
  const Mask8 face_of_a = lane_max(lane_max(own.x, own.y), own.z) > 0.9999F;
  // Looking a few ticks ahead damps the rocking of one face on another.
  constexpr float kTicksAhead = 4;
  const Vec3x8 toward = separation.normal * (face_of_a ? every_lane(1) : every_lane(-1)) +
                        cross8(spin, separation.normal) * every_lane(kTicksAhead);
  const Vec3x8 lead = choose(face_of_a, b, moved).foremost_near(between, toward, softness);
  const Vec3x8 spot = choose(face_of_a, moved, b).nearest_to(lead);
  return {spot - travelled, spot};
}

}  // namespace pileup::car
