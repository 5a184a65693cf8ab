// Units are SI. Space is right-handed with +Y up. Heading 0 faces +Z and turns toward +X.
// Everything here gives the same bits on every machine, given -ffp-contract=off.
#pragma once

#include <cmath>

namespace pileup {

inline constexpr float kPi = 3.14159265358979323846F;
inline constexpr float kGravity = 9.81F;
/// No coordinate may be farther than this from the origin, in metres.
inline constexpr double kWorldLimit = 1e6;

/// A direction, or an offset from a nearby origin.
struct Vec3 {
  float x = 0, y = 0, z = 0;
  bool operator==(const Vec3&) const = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
constexpr Vec3 operator*(float s, Vec3 a) { return a * s; }
constexpr Vec3 operator/(Vec3 a, float s) { return a * (1 / s); }
constexpr Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
constexpr Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }
constexpr Vec3& operator*=(Vec3& a, float s) { return a = a * s; }
constexpr float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
constexpr Vec3 lerp(Vec3 a, Vec3 b, float t) { return a + (b - a) * t; }
constexpr Vec3 min(Vec3 a, Vec3 b) {
  return {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}
constexpr Vec3 max(Vec3 a, Vec3 b) {
  return {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}
constexpr float length_squared(Vec3 a) { return dot(a, a); }
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
/// Unit length, or `fallback` for a vector too short to have a direction.
inline Vec3 normalised(Vec3 a, Vec3 fallback = {0, 1, 0}) {
  const float squared = dot(a, a);
  return squared > 1e-24F ? a / std::sqrt(squared) : fallback;
}
inline bool is_finite(Vec3 a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

/// A place in the world. The difference of two is a Vec3, precise when they are near each other.
struct Position {
  double x = 0, y = 0, z = 0;
  bool operator==(const Position&) const = default;
};

constexpr Position operator+(Position p, Vec3 v) { return {p.x + v.x, p.y + v.y, p.z + v.z}; }
constexpr Position operator-(Position p, Vec3 v) { return p + -v; }
constexpr Position& operator+=(Position& p, Vec3 v) { return p = p + v; }
constexpr Vec3 operator-(Position a, Position b) {
  return {static_cast<float>(a.x - b.x), static_cast<float>(a.y - b.y),
          static_cast<float>(a.z - b.z)};
}
constexpr Position lerp(Position a, Position b, double t) {
  return {a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}
inline double distance(Position a, Position b) {
  const double x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
  return std::sqrt(x * x + y * y + z * z);
}
/// False for NaN too.
inline bool in_world(Position p) {
  return std::abs(p.x) <= kWorldLimit && std::abs(p.y) <= kWorldLimit &&
         std::abs(p.z) <= kWorldLimit;
}

/// An axis-aligned box in the world.
struct Bounds {
  Position min, max;
  bool operator==(const Bounds&) const = default;
};

/// A unit quaternion.
struct Quat {
  float x = 0, y = 0, z = 0, w = 1;
  bool operator==(const Quat&) const = default;
};

/// `b` first, then `a`.
constexpr Quat operator*(Quat a, Quat b) {
  return {
      a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
      a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}
constexpr float dot(Quat a, Quat b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
constexpr Quat inverse(Quat q) { return {-q.x, -q.y, -q.z, q.w}; }
constexpr Vec3 rotate(Quat q, Vec3 v) {
  const Vec3 axis{q.x, q.y, q.z};
  return v + cross(axis, cross(axis, v) + v * q.w) * 2;
}
inline Quat normalised(Quat q) {
  const float squared = dot(q, q);
  if (!(squared > 1e-24F)) return {};
  const float s = 1 / std::sqrt(squared);
  return {q.x * s, q.y * s, q.z * s, q.w * s};
}
/// `axis` has unit length.
Quat rotation_about(Vec3 axis, float angle);
/// Takes +Z to `forward`, and +Y as near to `up` as that allows.
Quat rotation_facing(Vec3 forward, Vec3 up);
/// The short way round, at a steady rate.
Quat slerp(Quat a, Quat b, float t);

struct Pose {
  Position position;
  Quat rotation;
  bool operator==(const Pose&) const = default;
};

/// The C library's versions of these differ between machines in their last bits.
namespace exact {
double sin(double angle);
double cos(double angle);
double atan2(double y, double x);
/// `base` is 0 or more.
double pow(double base, double exponent);
}  // namespace exact

Vec3 heading_direction(float heading);
float heading_of(Vec3 direction);

}  // namespace pileup
