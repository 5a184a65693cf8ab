// The geometry of eight points.
#pragma once

#include <algorithm>
#include <array>

#include "pileup/physics/car_spec.h"

namespace pileup::car {

struct Line {
  int a, b;
};

/// Seven rounds of four lines that share no point, which keeps the processor's pipeline full.
inline constexpr std::array<Line, kLineCount> kLines = [] {
  std::array<Line, kLineCount> lines{};
  std::size_t count = 0;
  for (const int round : {7, 6, 5, 3, 4, 2, 1}) {
    for (int a = 0; a < 8; ++a) {
      if (a < (a ^ round)) lines[count++] = {a, a ^ round};
    }
  }
  return lines;
}();

/// +1 or -1 along each of the car's own axes.
constexpr Vec3 corner_side(int point) {
  return {(point & 1) != 0 ? -1.0F : 1.0F, (point & 4) != 0 ? 1.0F : -1.0F,
          (point & 2) != 0 ? -1.0F : 1.0F};
}

constexpr float mass_share(int point, float bottom_mass) {
  return (point < 4 ? bottom_mass : 1 - bottom_mass) / 4;
}

constexpr Vec3 mass_mean(const CarPoints& p, float bottom_mass) {
  return ((p[0] + p[1]) + (p[2] + p[3])) * mass_share(0, bottom_mass) +
         ((p[4] + p[5]) + (p[6] + p[7])) * mass_share(4, bottom_mass);
}

constexpr Vec3 scaled(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

/// Per unit of mass, about the axes of points that are about their centre of mass.
constexpr Vec3 moments_of(const CarPoints& points, float bottom_mass) {
  Vec3 moments;
  for (int i = 0; i < 8; ++i) {
    const Vec3 squared = scaled(points[i], points[i]);
    moments += Vec3{squared.y + squared.z, squared.x + squared.z, squared.x + squared.y} *
               mass_share(i, bottom_mass);
  }
  return moments;
}

constexpr float wheelbase_of(const CarPoints& p) { return (p[0].z + p[1].z - p[2].z - p[3].z) / 2; }
constexpr float half_track_of(const CarPoints& p) {
  return (p[0].x - p[1].x + p[2].x - p[3].x) / 4;
}

constexpr Vec3 clamped(Vec3 a, Vec3 limit) { return max(min(a, limit), -limit); }
inline Vec3 absolute(Vec3 a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }

/// A car's own axes in the world.
struct CarFrame {
  Vec3 left{1, 0, 0}, up{0, 1, 0}, forward{0, 0, 1};

  Vec3 to_own(Vec3 v) const { return {dot(left, v), dot(up, v), dot(forward, v)}; }
  Vec3 to_world(Vec3 v) const { return left * v.x + up * v.y + forward * v.z; }
};

/// As car_rotation().
inline CarFrame frame_of(const CarPoints& p) {
  const Vec3 forward = normalised((p[0] + p[1]) - (p[2] + p[3]), {0, 0, 1});
  const Vec3 up = normalised(cross(forward, (p[0] + p[2]) - (p[1] + p[3])),
                             normalised(cross(forward, {1, 0, 0})));
  return {cross(up, forward), up, forward};
}

/// The points about their own centre of mass, along their own axes.
inline CarPoints in_own_frame(CarPoints points, float bottom_mass) {
  const CarFrame axes = frame_of(points);
  const Vec3 centre = mass_mean(points, bottom_mass);
  for (Vec3& point : points) point = axes.to_own(point - centre);
  return points;
}

/// The box round a car's points, along its own axes.
struct OrientedBox {
  Vec3 middle;
  Vec3 half;
  CarFrame axes;
};

inline OrientedBox box_round(const CarPoints& points, const CarFrame& axes) {
  Vec3 low = axes.to_own(points[0]), high = low;
  for (int i = 1; i < 8; ++i) {
    const Vec3 own = axes.to_own(points[i]);
    low = min(low, own);
    high = max(high, own);
  }
  return {axes.to_world((low + high) / 2), max((high - low) / 2, {0.01F, 0.01F, 0.01F}), axes};
}

using Weights = std::array<float, 8>;

/// How a push at `place` spreads to the eight points.
inline Weights trilinear_weights(const OrientedBox& hull, Vec3 place) {
  const Vec3 own = hull.axes.to_own(place - hull.middle);
  const Vec3 at =
      clamped({own.x / hull.half.x, own.y / hull.half.y, own.z / hull.half.z}, {1, 1, 1});
  Weights weights;
  for (int i = 0; i < 8; ++i) {
    const Vec3 toward = scaled(corner_side(i), at);
    weights[i] = (1 + toward.x) * (1 + toward.y) * (1 + toward.z) / 8;
  }
  return weights;
}

inline Vec3 weighted(const CarPoints& values, const Weights& weights) {
  Vec3 sum;
  for (int i = 0; i < 8; ++i) sum += values[i] * weights[i];
  return sum;
}

}  // namespace pileup::car
