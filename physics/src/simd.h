// Four floats in one register, on every processor that has such. Each lane does plain IEEE
// arithmetic, so all give the same bits.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "pileup/physics/math.h"

namespace pileup::simd {

using Float4 = float __attribute__((vector_size(16)));
/// What comparing two gives: all ones in each lane where it holds.
using Mask4 = std::int32_t __attribute__((vector_size(16)));

inline Float4 all(float value) { return Float4{value, value, value, value}; }
inline Float4 tagged(Vec3 v, float tag = 0) { return Float4{v.x, v.y, v.z, tag}; }
inline Vec3 untagged(Float4 v) { return {v[0], v[1], v[2]}; }
inline Float4 min(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 max(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 abs(Float4 v) {
  return __builtin_bit_cast(Float4, __builtin_bit_cast(Mask4, v) & 0x7FFFFFFF);
}
inline Float4 sqrt(Float4 v) {
#if defined(__x86_64__)
  return __builtin_ia32_sqrtps(v);
#else
  return Float4{std::sqrt(v[0]), std::sqrt(v[1]), std::sqrt(v[2]), std::sqrt(v[3])};
#endif
}

template <int A, int B, int C, int D>
Float4 shuffled(Float4 v) {
  return __builtin_shufflevector(v, v, A, B, C, D);
}
inline float least(Float4 v) {
  v = min(v, shuffled<2, 3, 0, 1>(v));
  return min(v, shuffled<1, 0, 3, 2>(v))[0];
}
inline float most(Float4 v) {
  v = max(v, shuffled<2, 3, 0, 1>(v));
  return max(v, shuffled<1, 0, 3, 2>(v))[0];
}

/// A bit for each lane.
inline unsigned bits(Mask4 mask) {
#if defined(__x86_64__)
  return static_cast<unsigned>(__builtin_ia32_movmskps(__builtin_bit_cast(Float4, mask)));
#else
  mask &= Mask4{1, 2, 4, 8};
  return static_cast<unsigned>(mask[0] | mask[1] | mask[2] | mask[3]);
#endif
}
inline constexpr unsigned kEveryLane = 15;

template <class Visit>
void for_each_bit(unsigned set, const Visit& visit) {
  for (; set != 0; set &= set - 1) visit(static_cast<std::size_t>(std::countr_zero(set)));
}

/// Four vectors, one to a lane.
struct Vec3x4 {
  Float4 x, y, z;

  static Vec3x4 of(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    return {Float4{a.x, b.x, c.x, d.x}, Float4{a.y, b.y, c.y, d.y}, Float4{a.z, b.z, c.z, d.z}};
  }
  Vec3 operator[](std::size_t lane) const { return {x[lane], y[lane], z[lane]}; }
  void set(std::size_t lane, Vec3 v) { x[lane] = v.x, y[lane] = v.y, z[lane] = v.z; }
  Vec3x4 operator-(const Vec3x4& v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vec3x4 operator+(const Vec3x4& v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec3x4 operator+(Vec3 v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vec3x4 operator-(Vec3 v) const { return {x - v.x, y - v.y, z - v.z}; }
  /// The dot product of each with `v`.
  Float4 along(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
};

}  // namespace pileup::simd
