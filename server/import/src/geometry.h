// Double-precision vectors and transforms. Floats would crack the seams of a big map.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numbers>

#include "pileup/physics/math.h"

namespace pileup::import {

inline constexpr double kDegree = std::numbers::pi / 180;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Vector {
  double x = 0, y = 0, z = 0;
  bool operator==(const Vector&) const = default;

  friend Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend Vector operator*(Vector a, double s) { return {a.x * s, a.y * s, a.z * s}; }
  friend double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vector cross(Vector a, Vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend double length(Vector a) { return std::sqrt(dot(a, a)); }
  friend Vector lerp(Vector a, Vector b, double t) { return a + (b - a) * t; }
};

/// +Z for a vector too short to have a direction.
inline Vector unit(Vector a) {
  const double size = length(a);
  return size > 1e-150 ? a * (1 / size) : Vector{0, 0, 1};
}
inline Vector from_above(Vector a) { return {a.x, 0, a.z}; }
/// Level, and as long as `forward` is from above.
inline Vector left_of(Vector forward) { return {forward.z, 0, -forward.x}; }

inline Vector to_vector(Position p) { return {p.x, p.y, p.z}; }
inline Position to_position(Vector v) { return {v.x, v.y, v.z}; }
inline Vec3 to_vec3(Vector v) { return to_position(v) - Position{}; }

/// Holds nothing until it is grown.
inline constexpr Bounds kNoBounds{{kInfinity, kInfinity, kInfinity},
                                  {-kInfinity, -kInfinity, -kInfinity}};

inline void grow(Bounds& box, Position p) {
  box.min = {std::min(box.min.x, p.x), std::min(box.min.y, p.y), std::min(box.min.z, p.z)};
  box.max = {std::max(box.max.x, p.x), std::max(box.max.y, p.y), std::max(box.max.z, p.z)};
}
inline Vector size_of(const Bounds& box) { return to_vector(box.max) - to_vector(box.min); }

/// Where the three axes and the origin go.
struct Transform {
  Vector x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin;

  Vector direction(Vector v) const { return x * v.x + y * v.y + z * v.z; }
  Position operator()(Position p) const { return to_position(direction(to_vector(p)) + origin); }
  /// `inner` first, then this.
  Transform operator*(const Transform& inner) const {
    return {direction(inner.x), direction(inner.y), direction(inner.z),
            direction(inner.origin) + origin};
  }
};

inline Transform scaling(Vector by) { return {{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}, {}}; }

/// The quaternion may have any length but zero.
inline Transform rotating(double x, double y, double z, double w) {
  const double s = 2 / (x * x + y * y + z * z + w * w);
  return {{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
          {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
          {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
          {}};
}

inline Transform transform_of(const Pose& pose) {
  Transform result = rotating(pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w);
  result.origin = to_vector(pose.position);
  return result;
}

/// Takes (x, y, z up) to (x, z, -y).
inline constexpr Transform kFromZUp{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {}};

/// The heading that `heading` becomes.
inline float turned(const Transform& transform, float heading) {
  if (transform.x == Transform{}.x && transform.z == Transform{}.z) return heading;
  return heading_of(to_vec3(transform.direction({exact::sin(heading), 0, exact::cos(heading)})));
}

}  // namespace pileup::import
