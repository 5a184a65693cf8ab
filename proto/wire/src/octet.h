// Eight numbers, or eight vectors, side by side.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "pileup/physics/detail/car_rows.h"

namespace pileup::wire::octet {

inline constexpr unsigned kLanes = 8;

using Floats = float __attribute__((vector_size(32)));
using Ints = std::int32_t __attribute__((vector_size(32)));

inline Floats all(float value) { return Floats{} + value; }
inline Floats floats(Ints value) { return __builtin_convertvector(value, Floats); }
inline Floats lesser(Floats a, Floats b) { return a < b ? a : b; }
inline Floats greater(Floats a, Floats b) { return a > b ? a : b; }
inline Floats absolute(Floats value) { return greater(value, -value); }
inline Floats root(Floats v) {
  for (unsigned lane = 0; lane < kLanes; ++lane) v[lane] = std::sqrt(v[lane]);
  return v;
}
/// To the nearest, halves away from zero, within `limit` either way. NaN gives the lower limit.
inline Ints nearest(Floats value, float limit) {
  value = lesser(greater(value, all(-limit)), all(limit));
  return __builtin_convertvector(value + (value < 0 ? all(-0.5F) : all(0.5F)), Ints);
}

struct Vectors {
  Floats x, y, z;
};

inline Vectors all(Vec3 v) { return {all(v.x), all(v.y), all(v.z)}; }
inline Vectors operator+(const Vectors& a, const Vectors& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Vectors operator-(const Vectors& a, const Vectors& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vectors operator*(const Vectors& a, Floats s) { return {a.x * s, a.y * s, a.z * s}; }
inline Floats dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vectors cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Vectors unit(const Vectors& v) { return v * (1 / root(dot(v, v))); }
inline Vectors choose(Ints first, const Vectors& a, const Vectors& b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}
inline Vec3 lane_of(const Vectors& v, unsigned lane) { return {v.x[lane], v.y[lane], v.z[lane]}; }

inline Floats load(const LaneFloats& row, unsigned first) {
  Floats value;
  std::memcpy(&value, &row[first], sizeof value);
  return value;
}
inline Vectors load(const LaneVectors& rows, unsigned first) {
  return {load(rows.x, first), load(rows.y, first), load(rows.z, first)};
}

}  // namespace pileup::wire::octet
