// The quick way for a loose part to meet the ground. Where that is smooth floor, the corners of its
// lowest face walk from triangle to triangle, as wheels do.
#pragma once

#include <optional>

#include "collision/static_collider.h"
#include "ground/ground_index.h"

namespace pileup::rigid {

/// What a part remembers of the ground round it.
class PlainFloor {
 public:
  /// `box` holds the part through the tick. Returns whether nothing but smooth floor is near it.
  bool surrounds(const GroundIndex& ground, const Aabb& box, Vec3 velocity);
  /// Only if it is. The shape lies between the two radii. The patch is about the part's centre,
  /// along the world's axes, and its friction is the floor's grip. Empty unless all of the part is
  /// over the floor.
  std::optional<collision::StaticPatch> collide(const GroundIndex& ground,
                                                const collision::Convex& shape, float inner_radius,
                                                float outer_radius, const Pose& pose,
                                                const collision::Sweep& sweep);

 private:
  Aabb region_{{1, 1, 1}, {}};
  bool plain_ = false;
  /// Where walks start. There is none if the region holds no ground at all.
  std::uint32_t triangle_ = ground::kNoTriangle;
};

}  // namespace pileup::rigid
