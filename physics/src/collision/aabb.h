#pragma once

#include "pileup/physics/math.h"

namespace pileup::collision {

/// An axis-aligned box in the world, in floats. It errs on the large side far from the origin.
struct Aabb {
  Vec3 low, high;

  /// Holds all from `origin + from` to `origin + to`.
  static Aabb around(Position origin, Vec3 from, Vec3 to) {
    const Vec3 middle = origin - Position{};
    const Vec3 rounding = max(middle, -middle) * 2.4e-7F;
    return {middle + (from - rounding), middle + (to + rounding)};
  }
  static Aabb around(Position centre, float radius) {
    return around(centre, {-radius, -radius, -radius}, {radius, radius, radius});
  }
  static Aabb enclosing(const Bounds& bounds) {
    const auto down = [](double x) { return static_cast<float>(x - std::abs(x) * 1.2e-7); };
    return {{down(bounds.min.x), down(bounds.min.y), down(bounds.min.z)},
            {-down(-bounds.max.x), -down(-bounds.max.y), -down(-bounds.max.z)}};
  }
  Bounds bounds() const { return {Position{} + low, Position{} + high}; }

  bool touches(const Aabb& other) const {
    return (low.x <= other.high.x) & (low.y <= other.high.y) & (low.z <= other.high.z) &
           (other.low.x <= high.x) & (other.low.y <= high.y) & (other.low.z <= high.z);
  }
  bool holds(const Aabb& other) const {
    return (low.x <= other.low.x) & (low.y <= other.low.y) & (low.z <= other.low.z) &
           (other.high.x <= high.x) & (other.high.y <= high.y) & (other.high.z <= high.z);
  }
  Aabb joined(const Aabb& other) const { return {min(low, other.low), max(high, other.high)}; }
  Aabb grown(float by) const { return {low - Vec3{by, by, by}, high + Vec3{by, by, by}}; }
  /// Holds the box all the way along `motion`.
  Aabb swept(Vec3 motion) const { return {low + min(motion, {}), high + max(motion, {})}; }
  float half_area() const {
    const Vec3 size = high - low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
  }
};

}  // namespace pileup::collision
