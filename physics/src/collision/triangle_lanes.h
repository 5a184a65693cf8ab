#pragma once

#include <array>

#include "simd.h"

namespace pileup::collision {

/// A triangle along the axes of some boxes, which it is tested against exactly, by separating axes.
struct TriangleLanes {
  TriangleLanes(const simd::Vec3x4& corner_lanes, Vec3 unit_normal)
      : corners(corner_lanes),
        edges{next(corners.x) - corners.x, next(corners.y) - corners.y,
              next(corners.z) - corners.z},
        normal(unit_normal),
        rounding(1e-6F *
                 simd::most(simd::abs(corners.x) + simd::abs(corners.y) + simd::abs(corners.z))) {}

  static simd::Vec3x4 lanes_of(const std::array<Vec3, 3>& corners) {
    return simd::Vec3x4::of(corners[0], corners[1], corners[2], corners[0]);
  }
  static simd::Float4 next(simd::Float4 lanes) { return simd::shuffled<1, 2, 0, 1>(lanes); }

  bool touches(Vec3 middle, Vec3 half) const {
    using simd::Float4;
    half += {rounding, rounding, rounding};
    const simd::Vec3x4 at = corners - middle;
    const auto misses = [](Float4 along, float reach) {
      return static_cast<unsigned>(simd::bits(along > reach) == simd::kEveryLane) |
             static_cast<unsigned>(simd::bits(along < -reach) == simd::kEveryLane);
    };
    if ((misses(at.x, half.x) | misses(at.y, half.y) | misses(at.z, half.z) |
         misses(at.along(normal), dot(max(normal, -normal), half))) != 0)
      return false;
    // Seen along each axis, the box may lie beyond an edge, or beyond the corner across from it.
    const auto apart = [](Float4 u, Float4 v, Float4 run_u, Float4 run_v, float half_u,
                          float half_v) {
      const Float4 edge = run_u * v - run_v * u, corner = run_u * simd::shuffled<2, 0, 1, 2>(v) -
                                                          run_v * simd::shuffled<2, 0, 1, 2>(u);
      return simd::max(simd::min(edge, corner), -simd::max(edge, corner)) >
             simd::abs(run_u) * half_v + simd::abs(run_v) * half_u;
    };
    return simd::bits(apart(at.y, at.z, edges.y, edges.z, half.y, half.z) |
                      apart(at.z, at.x, edges.z, edges.x, half.z, half.x) |
                      apart(at.x, at.y, edges.x, edges.y, half.x, half.y)) == 0;
  }

  simd::Vec3x4 corners;  ///< The fourth lane repeats the first.
  simd::Vec3x4 edges;    ///< From each corner to the next.
  Vec3 normal;           ///< Of the corners' winding.
  float rounding;        ///< More than the corners can be off by.
};

}  // namespace pileup::collision
