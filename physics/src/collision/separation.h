// How far apart two convex shapes are, and along which direction.
#pragma once

#include "collision/convex.h"

namespace pileup::collision {

/// Shapes that slide past each other overlapping by less than this, in metres, do not catch.
/// It is what makes flush tiles one floor.
inline constexpr float kSlop = 0.005F;

struct Separation {
  enum class Feature : std::uint8_t { kFaceOfA, kFaceOfB, kPoint };

  Vec3 normal;         ///< From a toward b.
  float distance = 0;  ///< Along `normal`; negative for an overlap.
  Feature feature = Feature::kPoint;
  std::uint8_t face = 0;
  Vec3 on_b;  ///< For kPoint.

  /// The least that the distance becomes while b moves by `motion`.
  float after(Vec3 motion) const { return distance + std::min(0.0F, dot(normal, motion)); }
};

/// The direction that best keeps `b` out of `a` as it moves by `motion`. The search ends at the
/// first along which they stay more than `margin` apart.
Separation find_separation(const Convex& a, const Convex& b, Vec3 motion, float margin);

/// The gap from `a` to a point.
Separation find_separation(const Convex& a, Vec3 point);

}  // namespace pileup::collision
