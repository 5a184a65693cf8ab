// Separating-axis tests over one tick of straight motion.
#pragma once

#include "car/shape.h"

namespace pileup::car {

/// The plane that two shapes will meet on, or that keeps them apart.
struct SweptSeparation {
  Vec3 normal;        ///< Toward the first shape.
  float gap = 0;      ///< Now; negative when they overlap.
  float end_gap = 0;  ///< At the end of the tick.

  /// The share of the tick that passes before they touch.
  float time() const { return gap <= 0 ? 0 : end_gap >= 0 ? 1 : gap / (gap - end_gap); }
};

/// `move` is a's, less b's.
SweptSeparation swept_separation(const OrientedBox& a, const OrientedBox& b, Vec3 move);

/// The middle of the patch where the hulls touch, given their separation, in the hulls' own space
/// at the start of the tick: on a, and on b.
std::array<Vec3, 2> touch_spots(const OrientedBox& a, const OrientedBox& b, Vec3 move, Vec3 spin,
                                const SweptSeparation& separation);

}  // namespace pileup::car
