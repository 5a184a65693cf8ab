#include "car/swept_box.h"

namespace pileup::car {
namespace {

/// Keeps the best of the axes offered. One that stays open all tick beats all others, so that
/// cars that only pass close never touch. Then comes the last to close, then the least overlap.
class AxisChoice {
 public:
  /// `apart` and `move` are along the axis, and `reach` is the two shapes' extent along it.
  void offer(Vec3 axis, float apart, float move, float reach, float handicap = 0) {
    const float side = apart < 0 ? -1.0F : 1.0F;
    const float gap = apart * side - reach, end_gap = gap + move * side;
    const float closing = gap > 0 && end_gap <= 0 ? gap / (gap - end_gap) : gap;
    const float score = (gap > 0 && end_gap > 0 ? 2 + std::min(gap, end_gap) : closing) - handicap;
    if (score <= score_) return;
    score_ = score;
    best_ = {axis * side, gap, end_gap};
  }
  const SweptSeparation& best() const { return best_; }

 private:
  float score_ = -1e30F;
  SweptSeparation best_;
};

/// Faces win ties with edges, which would otherwise flicker between them.
constexpr float kEdgeHandicap = 0.01F;

std::array<Vec3, 3> axes_of(const OrientedBox& hull) {
  return {hull.axes.left, hull.axes.up, hull.axes.forward};
}

float extent_along(const OrientedBox& hull, Vec3 axis) {
  return dot(absolute(hull.axes.to_own(axis)), hull.half);
}

Vec3 nearest_in(const OrientedBox& hull, Vec3 place) {
  return hull.middle +
         hull.axes.to_world(clamped(hull.axes.to_own(place - hull.middle), hull.half));
}

/// `place` in the hull, slid toward its foremost corner along `toward`. A face that is nearly flat
/// on slides it only a little, so that the spot does not jump from corner to corner.
Vec3 foremost_near(const OrientedBox& hull, Vec3 place, Vec3 toward, float softness) {
  const Vec3 own = clamped(hull.axes.to_own(place - hull.middle), hull.half);
  const Vec3 slide = scaled(scaled(hull.axes.to_own(toward), hull.half), hull.half) / softness;
  return hull.middle + hull.axes.to_world(clamped(own + slide, hull.half));
}

}  // namespace

SweptSeparation swept_separation(const OrientedBox& a, const OrientedBox& b, Vec3 move) {
  const Vec3 apart = a.middle - b.middle;
  const Vec3 x = absolute(b.axes.to_own(a.axes.left)), y = absolute(b.axes.to_own(a.axes.up)),
             z = absolute(b.axes.to_own(a.axes.forward));
  AxisChoice choice;
  const auto offer_faces = [&](const OrientedBox& hull, Vec3 reach) {
    const Vec3 own_apart = hull.axes.to_own(apart), own_move = hull.axes.to_own(move);
    choice.offer(hull.axes.left, own_apart.x, own_move.x, reach.x);
    choice.offer(hull.axes.up, own_apart.y, own_move.y, reach.y);
    choice.offer(hull.axes.forward, own_apart.z, own_move.z, reach.z);
  };
  offer_faces(a, a.half + Vec3{dot(x, b.half), dot(y, b.half), dot(z, b.half)});
  offer_faces(b, b.half + x * a.half.x + y * a.half.y + z * a.half.z);

  // Between cars that stand the same way up, a face always parts them as well as two edges do.
  constexpr float kSameWayUp = 0.95F;
  if (y.y > kSameWayUp) return choice.best();
  for (const Vec3 edge_a : axes_of(a)) {
    for (const Vec3 edge_b : axes_of(b)) {
      const Vec3 across = cross(edge_a, edge_b);
      if (length_squared(across) < 0.01F) continue;
      const Vec3 axis = normalised(across);
      choice.offer(axis, dot(axis, apart), dot(axis, move),
                   extent_along(a, axis) + extent_along(b, axis), kEdgeHandicap);
    }
  }
  return choice.best();
}

std::array<Vec3, 2> touch_spots(const OrientedBox& a, const OrientedBox& b, Vec3 move, Vec3 spin,
                                const SweptSeparation& separation) {
  const Vec3 travelled = move * separation.time();
  const OrientedBox moved{a.middle + travelled, a.half, a.axes};
  const float softness = 0.1F - std::min(separation.gap, 0.0F);
  const Vec3 between = (nearest_in(moved, b.middle) + nearest_in(b, moved.middle)) / 2;
  // The hull whose face the normal is stays put; the other leads with a corner or an edge.
  const Vec3 own = absolute(a.axes.to_own(separation.normal));
  const bool face_of_a = std::max(std::max(own.x, own.y), own.z) > 0.9999F;
  const OrientedBox &face = face_of_a ? moved : b, &corner = face_of_a ? b : moved;
  // Looking a few ticks ahead damps the rocking of one face on another.
  constexpr float kTicksAhead = 4;
  const Vec3 toward = (face_of_a ? separation.normal : -separation.normal) +
                      cross(spin, separation.normal) * kTicksAhead;
  const Vec3 lead = foremost_near(corner, between, toward, softness);
  const Vec3 spot = nearest_in(face, lead);
  return {spot - travelled, spot};
}

}  // namespace pileup::car
