#pragma once

#include "car/swept_box.h"

namespace pileup::car {

/// A car that is close to another, as a rigid body. Each vector carries a number as its tag.
struct PairBody {
  simd::Float4 origin;          ///< Tag: its wheels' reach.
  simd::Float4 centre, middle;  ///< From `origin`, of its mass and of its hull.
  simd::Float4 half, up, forward;
  simd::Float4 inverse_inertia;  ///< About its own axes. Tag: one over its mass.
  simd::Float4 move;             ///< Before any impulse, as is `spin`. Tag: 1 if it crumples.
  simd::Float4 spin;             ///< Tag: the most that this moves a corner.
};

using BodyIndices = std::array<std::uint32_t, kBatchLanes>;

/// Eight PairBodies. Each part is read when it is asked for.
class BodyLanes {
 public:
  BodyLanes(const PairBody* bodies, const BodyIndices& indices)
      : bodies_(bodies), indices_(indices) {}

  PILEUP_LANEWISE TaggedLanes operator[](simd::Float4 PairBody::*part) const {
    return gather_tagged([&](std::size_t lane) { return bodies_[indices_[lane]].*part; });
  }
  /// `shift` is added to its middle.
  PILEUP_LANEWISE BoxLanes hull(const Vec3x8& shift) const {
    const BodyLanes& parts = *this;
    const Vec3x8 up = parts[&PairBody::up].vector, forward = parts[&PairBody::forward].vector;
    return {parts[&PairBody::middle].vector + shift, parts[&PairBody::half].vector,
            cross8(up, forward), up, forward};
  }

 private:
  const PairBody* bodies_;
  const BodyIndices& indices_;
};

}  // namespace pileup::car
