#include "car/sweep_bounds.h"

#include "car/surroundings.h"

namespace pileup::car {

using simd::Float4;

void SweepBounds::set(const CarSweep& sweep) {
  origin_ = sweep.origin, centre_ = sweep.centre, axes_ = sweep.axes;
  for (std::size_t level = 0; level < 2; ++level) {
    const Vec3 *points = &sweep.points[4 * level], *moves = &sweep.moves[4 * level];
    points_[level] = simd::Vec3x4::of(points[0], points[1], points[2], points[3]);
    moves_[level] = simd::Vec3x4::of(moves[0], moves[1], moves[2], moves[3]);
  }
  const simd::Vec3x4 wheels = points_[0] + moves_[0], roof = points_[1] + moves_[1];
  wheels_x_ = wheels.along(axes_.left), wheels_z_ = wheels.along(axes_.forward);
  drop_ = sweep.params.wheel.reach + kHop;
  wheel_margin_ = std::max(sweep.margin, kFootprint);

  const auto measure = [&](Vec3 axis, float& middle, float& half) {
    const Float4 a = points_[0].along(axis), b = points_[1].along(axis), c = wheels.along(axis),
                 d = roof.along(axis);
    const float low = simd::least(simd::min(simd::min(a, b), simd::min(c, d))),
                high = simd::most(simd::max(simd::max(a, b), simd::max(c, d)));
    middle = (low + high) / 2, half = (high - low) / 2 + sweep.margin;
  };
  measure(axes_.left, hull_.middle.x, hull_.half.x);
  measure(axes_.up, hull_.middle.y, hull_.half.y);
  measure(axes_.forward, hull_.middle.z, hull_.half.z);
  const float more = wheel_margin_ - sweep.margin;
  // A surface that a wheel only overhangs may lie lower still.
  const float below = (drop_ + wheel_margin_) / 2;
  all_ = {hull_.middle - Vec3{0, below, 0}, hull_.half + Vec3{more, below, more}};
}

ground::UprightBox SweepBounds::upright(const LocalBox& box) const {
  constexpr float kSpare = 0.002F;  // m
  const Vec3 ahead = normalised({axes_.forward.x, 0, axes_.forward.z}, {1, 0, 0});
  ground::UprightBox result{
      origin_ + axes_.to_world(box.middle), {kSpare, kSpare, kSpare}, ahead.x, ahead.z};
  const auto add = [&](Vec3 edge) {
    edge = result.to_own(edge);
    result.half += max(edge, -edge);
  };
  add(axes_.left * box.half.x), add(axes_.up * box.half.y), add(axes_.forward * box.half.z);
  return result;
}

ground::UprightBox SweepBounds::wheel_box(std::size_t wheel) const {
  // The wheel may have gone through its surface, by as much as it moves.
  const Vec3 end = points_[0][wheel] + moves_[0][wheel];
  const float rise = length(moves_[0][wheel]);
  const Vec3 half = axes_.up * ((drop_ + wheel_margin_ + rise) / 2);
  return {origin_ + (end + axes_.up * rise - half),
          max(half, -half) + Vec3{wheel_margin_, wheel_margin_, wheel_margin_}};
}

collision::TriangleLanes SweepBounds::to_local(const collision::Triangle3& triangle) const {
  const simd::Vec3x4 world = collision::TriangleLanes::lanes_of(triangle.corners);
  return {{world.along(axes_.left), world.along(axes_.up), world.along(axes_.forward)},
          {dot(triangle.normal, axes_.left), dot(triangle.normal, axes_.up),
           dot(triangle.normal, axes_.forward)}};
}

Float4 SweepBounds::wheels_beyond(const collision::Triangle3& triangle) const {
  using collision::TriangleLanes;
  const simd::Vec3x4 world = TriangleLanes::lanes_of(triangle.corners);
  const Float4 x = world.along(axes_.left), z = world.along(axes_.forward);
  const Float4 run_x = TriangleLanes::next(x) - x, run_z = TriangleLanes::next(z) - z;
  const Float4 scale = std::copysign(1.0F, dot(triangle.normal, axes_.up)) /
                       simd::sqrt(run_x * run_x + run_z * run_z + 1e-20F);
  const Float4 out_x = -run_z * scale, out_z = run_x * scale;
  // The triangle's own box keeps a sharp corner from reaching far.
  Float4 beyond = simd::max(simd::max(simd::least(x) - wheels_x_, wheels_x_ - simd::most(x)),
                            simd::max(simd::least(z) - wheels_z_, wheels_z_ - simd::most(z)));
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i)
    beyond = simd::max(beyond, (wheels_x_ - x[i]) * out_x[i] + (wheels_z_ - z[i]) * out_z[i]);
  return beyond;
}

bool SweepBounds::stays_off(Vec3 normal, float offset, float margin, float wheel_room) const {
  const float side = dot(normal, centre_) < offset ? -1.0F : 1.0F;
  normal *= side, offset *= side;
  if (dot(normal, axes_.up) <= kRollingCosine) wheel_room = 0;
  const auto nearest = [&](std::size_t level) {
    return points_[level].along(normal) - offset + simd::min(moves_[level].along(normal), Float4{});
  };
  return simd::bits((nearest(0) < margin + wheel_room) | (nearest(1) < margin)) == 0;
}

}  // namespace pileup::car
