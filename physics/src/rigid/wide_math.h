// Vectors and 3 x 3 matrices in 128-bit registers. Each lane does plain IEEE arithmetic in a fixed
// order, so every processor gives the same bits.
#pragma once

#include "pileup/physics/math.h"

namespace pileup::rigid {

/// x, y, z and a fourth lane that stays zero.
using V3 = float __attribute__((vector_size(16)));

inline V3 wide(Vec3 v) { return V3{v.x, v.y, v.z, 0}; }
inline Vec3 narrow(V3 v) { return {v[0], v[1], v[2]}; }

template <int X, int Y, int Z, int W = 3>
V3 swizzle(V3 v) {
  return __builtin_shufflevector(v, v, X, Y, Z, W);
}
template <int Lane>
V3 splat(V3 v) {
  return swizzle<Lane, Lane, Lane, Lane>(v);
}

inline float sum(V3 v) { return (v + splat<1>(v) + splat<2>(v))[0]; }
inline float dot3(V3 a, V3 b) { return sum(a * b); }
inline V3 cross3(V3 a, V3 b) {
  return swizzle<1, 2, 0>(a * swizzle<1, 2, 0>(b) - swizzle<1, 2, 0>(a) * b);
}
inline V3 greater(V3 a, V3 b) { return a > b ? a : b; }
/// One over each lane of a vector with no zero in it.
inline V3 reciprocal(V3 v) { return V3{1, 1, 1, 0} / (v + V3{0, 0, 0, 1}); }
/// `v`, shortened to `most` if it is longer.
inline V3 capped(V3 v, float most) {
  const float squared = dot3(v, v);
  return squared > most * most ? v * (most / std::sqrt(squared)) : v;
}

/// By columns.
struct M3 {
  V3 x{}, y{}, z{};
};

inline M3 diagonal(V3 d) { return {d * V3{1, 0, 0, 0}, d * V3{0, 1, 0, 0}, d * V3{0, 0, 1, 0}}; }
inline M3 identity() { return {V3{1, 0, 0, 0}, V3{0, 1, 0, 0}, V3{0, 0, 1, 0}}; }
inline M3 operator+(const M3& a, const M3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline M3 operator-(const M3& a, const M3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline M3 operator*(const M3& m, float s) { return {m.x * s, m.y * s, m.z * s}; }
inline V3 operator*(const M3& m, V3 v) {
  return m.x * splat<0>(v) + m.y * splat<1>(v) + m.z * splat<2>(v);
}
inline M3 operator*(const M3& a, const M3& b) { return {a * b.x, a * b.y, a * b.z}; }

inline M3 transposed(const M3& m) {
  const V3 low = __builtin_shufflevector(m.x, m.y, 0, 4, 1, 5);
  const V3 high = __builtin_shufflevector(m.x, m.y, 2, 6, 3, 7);
  return {__builtin_shufflevector(low, m.z, 0, 1, 4, 7),
          __builtin_shufflevector(low, m.z, 2, 3, 5, 7),
          __builtin_shufflevector(high, m.z, 0, 1, 6, 7)};
}
/// a times the transpose of b.
inline M3 times_transposed(const M3& a, const M3& b) {
  return {a.x * splat<0>(b.x) + a.y * splat<0>(b.y) + a.z * splat<0>(b.z),
          a.x * splat<1>(b.x) + a.y * splat<1>(b.y) + a.z * splat<1>(b.z),
          a.x * splat<2>(b.x) + a.y * splat<2>(b.y) + a.z * splat<2>(b.z)};
}
/// Takes u to cross(v, u).
inline M3 crossing(V3 v) {
  return {swizzle<3, 2, 1>(v) * V3{0, 1, -1, 0}, swizzle<2, 3, 0>(v) * V3{-1, 0, 1, 0},
          swizzle<1, 0, 3>(v) * V3{1, -1, 0, 0}};
}

/// A unit quaternion.
struct WideQuat {
  V3 axis{};
  float w = 1;
};

inline WideQuat wide(Quat q) { return {V3{q.x, q.y, q.z, 0}, q.w}; }
inline Quat narrow(const WideQuat& q) { return {q.axis[0], q.axis[1], q.axis[2], q.w}; }
inline WideQuat operator*(const WideQuat& a, const WideQuat& b) {
  return {b.axis * a.w + a.axis * b.w + cross3(a.axis, b.axis), a.w * b.w - dot3(a.axis, b.axis)};
}
inline WideQuat reversed(const WideQuat& q) { return {-q.axis, q.w}; }
inline V3 operator*(const WideQuat& q, V3 v) {
  return v + cross3(q.axis, cross3(q.axis, v) + v * q.w) * 2.0F;
}
/// `q`, turned further by a small rotation vector.
inline WideQuat turned_by(const WideQuat& q, V3 angle) {
  // The second term makes the half-angle's tangent good to the fifth order.
  const WideQuat result = WideQuat{angle * (0.5F + dot3(angle, angle) * (1.0F / 24)), 1} * q;
  const float scale = 1 / std::sqrt(dot3(result.axis, result.axis) + result.w * result.w);
  return {result.axis * scale, result.w * scale};
}
inline M3 matrix_of(const WideQuat& q) {
  const V3 twice = q.axis + q.axis;
  const M3 outer{twice * splat<0>(q.axis), twice * splat<1>(q.axis), twice * splat<2>(q.axis)};
  return outer + crossing(twice * q.w) + identity() * (2 * q.w * q.w - 1);
}

}  // namespace pileup::rigid
