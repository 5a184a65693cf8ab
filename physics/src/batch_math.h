// Eight numbers or vectors at once, one to a lane. As in simd.h, every processor gives the
// same bits, however many lanes its registers hold.
#pragma once

#include <array>
#include <cstdint>

#include "simd.h"

namespace pileup {

inline constexpr std::size_t kBatchLanes = 8;
using Float8 = float __attribute__((vector_size(32)));
using Mask8 = std::int32_t __attribute__((vector_size(32)));

/// Inlined always, so that each caller gets them in its own instruction set.
#define PILEUP_LANEWISE [[gnu::always_inline]] inline

PILEUP_LANEWISE Float8 every_lane(float x) { return Float8{x, x, x, x, x, x, x, x}; }
PILEUP_LANEWISE Float8 lane_min(Float8 a, Float8 b) { return a < b ? a : b; }
PILEUP_LANEWISE Float8 lane_max(Float8 a, Float8 b) { return a > b ? a : b; }
PILEUP_LANEWISE Float8 lane_clamp(Float8 v, Float8 low, Float8 high) {
  return lane_min(lane_max(v, low), high);
}
PILEUP_LANEWISE Float8 lane_abs(Float8 v) {
  return __builtin_bit_cast(Float8, __builtin_bit_cast(Mask8, v) & 0x7FFFFFFF);
}
PILEUP_LANEWISE Float8 lane_sqrt(Float8 v) {
  Float8 roots;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kBatchLanes; ++i) roots[i] = __builtin_sqrtf(v[i]);
  return roots;
}
PILEUP_LANEWISE simd::Float4 low_half(Float8 v) {
  return __builtin_shufflevector(v, v, 0, 1, 2, 3);
}
PILEUP_LANEWISE simd::Float4 high_half(Float8 v) {
  return __builtin_shufflevector(v, v, 4, 5, 6, 7);
}
PILEUP_LANEWISE float most_of(Float8 v) { return simd::most(simd::max(low_half(v), high_half(v))); }
PILEUP_LANEWISE bool any_lane(Mask8 mask) {
  return simd::bits(__builtin_shufflevector(mask, mask, 0, 1, 2, 3) |
                    __builtin_shufflevector(mask, mask, 4, 5, 6, 7)) != 0;
}

struct alignas(32) Vec3x8 {
  Float8 x, y, z;

  Vec3 operator[](std::size_t lane) const { return {x[lane], y[lane], z[lane]}; }
};

PILEUP_LANEWISE Vec3x8 operator+(const Vec3x8& a, const Vec3x8& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
PILEUP_LANEWISE Vec3x8 operator-(const Vec3x8& a, const Vec3x8& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
PILEUP_LANEWISE Vec3x8 operator*(const Vec3x8& a, Float8 s) { return {a.x * s, a.y * s, a.z * s}; }
PILEUP_LANEWISE Float8 dot8(const Vec3x8& a, const Vec3x8& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
PILEUP_LANEWISE Vec3x8 cross8(const Vec3x8& a, const Vec3x8& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
PILEUP_LANEWISE Vec3x8 scaled8(const Vec3x8& a, const Vec3x8& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
PILEUP_LANEWISE Vec3x8 absolute8(const Vec3x8& v) {
  return {lane_abs(v.x), lane_abs(v.y), lane_abs(v.z)};
}
/// Unit length, or zero for a vector too short to have a direction.
PILEUP_LANEWISE Vec3x8 normalised8(const Vec3x8& v) {
  const Float8 squared = dot8(v, v);
  return v * (squared > 1e-24F ? 1 / lane_sqrt(squared + 1e-37F) : Float8{});
}
PILEUP_LANEWISE Vec3x8 choose(Mask8 first, const Vec3x8& a, const Vec3x8& b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}
PILEUP_LANEWISE Vec3x8 every_lane(Vec3 v) {
  return {every_lane(v.x), every_lane(v.y), every_lane(v.z)};
}

/// Of `number(lane)` for each lane.
template <class Number>
PILEUP_LANEWISE Float8 gather_numbers(const Number& number) {
  return Float8{number(0), number(1), number(2), number(3),
                number(4), number(5), number(6), number(7)};
}

/// Transposes the 4 x 4 matrix in each half.
PILEUP_LANEWISE std::array<Float8, 4> transposed_halves(Float8 a, Float8 b, Float8 c, Float8 d) {
  const Float8 ab_low = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13),
               ab_high = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15),
               cd_low = __builtin_shufflevector(c, d, 0, 8, 1, 9, 4, 12, 5, 13),
               cd_high = __builtin_shufflevector(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
  return {__builtin_shufflevector(ab_low, cd_low, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(ab_low, cd_low, 2, 3, 10, 11, 6, 7, 14, 15),
          __builtin_shufflevector(ab_high, cd_high, 0, 1, 8, 9, 4, 5, 12, 13),
          __builtin_shufflevector(ab_high, cd_high, 2, 3, 10, 11, 6, 7, 14, 15)};
}

PILEUP_LANEWISE Float8 joined_halves(simd::Float4 low, simd::Float4 high) {
  return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

/// A vector, and a number that travels with it.
struct TaggedLanes {
  Vec3x8 vector;
  Float8 tag;
};

/// Of `vector(lane)` for each lane, whose fourth number is the tag.
template <class Vector>
PILEUP_LANEWISE TaggedLanes gather_tagged(const Vector& vector) {
  const std::array<Float8, 4> rows =
      transposed_halves(joined_halves(vector(0), vector(4)), joined_halves(vector(1), vector(5)),
                        joined_halves(vector(2), vector(6)), joined_halves(vector(3), vector(7)));
  return {{rows[0], rows[1], rows[2]}, rows[3]};
}
template <class Vector>
PILEUP_LANEWISE Vec3x8 gather_vectors(const Vector& vector) {
  return gather_tagged(vector).vector;
}

PILEUP_LANEWISE std::array<simd::Float4, kBatchLanes> by_lane(const Vec3x8& v,
                                                              Float8 tag = Float8{}) {
  const std::array<Float8, 4> rows = transposed_halves(v.x, v.y, v.z, tag);
  return {low_half(rows[0]),  low_half(rows[1]),  low_half(rows[2]),  low_half(rows[3]),
          high_half(rows[0]), high_half(rows[1]), high_half(rows[2]), high_half(rows[3])};
}

}  // namespace pileup
