// Vectors of cars. Like every -inl.h here, kernels.cpp includes it once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace pileup::car::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kBlockCars>;
using V = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr unsigned kWidth = hn::MaxLanes(Tag());

struct V3 {
  V x, y, z;
};

HWY_INLINE V all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE V zero() { return hn::Zero(Tag()); }
HWY_INLINE V clamp(V value, V low, V high) { return Min(Max(value, low), high); }
HWY_INLINE V within(V value, V limit) { return clamp(value, Neg(limit), limit); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Tag(), mask); }
/// To the nearest whole number. Round() signs its zeros differently on each instruction set.
HWY_INLINE V whole(V value) { return (value + all(12582912)) - all(12582912); }

HWY_INLINE V3 operator+(V3 a, V3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
HWY_INLINE V3 operator-(V3 a, V3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
HWY_INLINE V3 operator*(V3 a, V s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE V dot(V3 a, V3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE V3 cross(V3 a, V3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE V3 unit(V3 a) { return a * (all(1) / Sqrt(dot(a, a) + all(1e-20F))); }
HWY_INLINE V3 zero3() { return {zero(), zero(), zero()}; }

/// The cars of a block that one vector covers.
struct Lanes {
  unsigned first;

  HWY_INLINE V operator()(const LaneFloats& row) const {
    return hn::Load(Tag(), row.data() + first);
  }
  HWY_INLINE V3 operator()(const LaneVectors& rows) const {
    return {(*this)(rows.x), (*this)(rows.y), (*this)(rows.z)};
  }
  HWY_INLINE V operator()(const LinearRows& rows, V3 at) const {
    return (*this)(rows.a) * at.x + (*this)(rows.b) * at.z + (*this)(rows.c);
  }
  HWY_INLINE void store(LaneFloats& row, V value) const {
    hn::Store(value, Tag(), row.data() + first);
  }
  HWY_INLINE void store(LaneVectors& rows, V3 value) const {
    store(rows.x, value.x), store(rows.y, value.y), store(rows.z, value.z);
  }

  HWY_INLINE LaneSet where(Mask mask) const {
    std::uint8_t bytes[8] = {};
    hn::StoreMaskBits(Tag(), mask, bytes);
    return (kWidth > 8 ? LaneSet{bytes[0]} | LaneSet{bytes[1]} << 8 : LaneSet{bytes[0]}) << first;
  }
  HWY_INLINE bool has_any(LaneSet lanes) const {
    return (lanes >> first & ((1U << kWidth) - 1)) != 0;
  }
};

/// The mean over the eight points, by mass.
HWY_INLINE V3 mean_by_mass(const V3* p, V bottom_share) {
  return ((p[0] + p[1]) + (p[2] + p[3])) * bottom_share +
         ((p[4] + p[5]) + (p[6] + p[7])) * (all(0.25F) - bottom_share);
}

}  // namespace pileup::car::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
