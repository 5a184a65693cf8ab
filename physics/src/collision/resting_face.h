#pragma once

#include "collision/contact_patch.h"
#include "simd.h"

namespace pileup::collision {

/// The quick way for the commonest case: a box that lies or slides on gentle, unbroken ground. Only
/// its bottom face can touch, so the points are where that and the triangles overlap, seen along
/// its normal. Each step returns false if the case is another, which the general way then takes.
class RestingFace {
 public:
  struct RestingPoint {
    PatchPoint point;
    Vec3 normal;
    float gap;
    std::uint32_t piece;
  };

  /// `up` is the normal of some ground, on the shape's side.
  bool start(const Convex& shape, Vec3 up, const Sweep& sweep);
  bool add(const Triangle3& triangle, std::uint32_t piece);
  bool finish();
  /// Whether it runs into the ground within the tick. If so, it is moved to the end of its sweep,
  /// and the triangles must be added and finished again.
  bool advance();
  std::span<RestingPoint> points() { return {points_.data(), count_}; }

  static constexpr std::size_t kMostPoints = 24;

 private:
  /// Where an edge of the face passes from over one triangle to over the next.
  struct EdgeCrossing {
    std::size_t edge;
    float share, gap;
    Vec3 normal;
    std::uint32_t piece;
    bool enters;
  };
  /// A triangle's corner under the face.
  struct GroundCorner {
    Vec3 place, normal;  ///< That of its triangle which lies most like the face.
    float gap;
    std::uint32_t piece;
    bool peak;  ///< None of its triangles rises from it toward the face.
  };
  struct PlanOverlap;

  PlanOverlap overlap_with(const simd::Vec3x4& triangle, simd::Float4 heights) const;
  /// Points are kept up to this far from ground that has this normal.
  float ceiling_over(Vec3 normal) const;
  bool add_point(Vec3 on_face, Vec3 normal, float gap, std::uint32_t piece);
  bool add_corner(const GroundCorner& corner);

  const Convex* shape_ = nullptr;
  Sweep sweep_;
  Vec3 up_, across_, along_;
  bool runs_into_ = false, advanced_ = false;
  float level_ = 0;  ///< Of the face, along `up_`.
  simd::Vec3x4 corners_{};
  simd::Float4 x_{}, z_{};        ///< The corners, along `across_` and `along_`.
  simd::Float4 in_x_{}, in_z_{};  ///< Into the face, across the edge from each to the next.
  std::array<RestingPoint, kMostPoints> points_;
  std::array<EdgeCrossing, kMostPoints> crossings_;
  std::array<GroundCorner, kMostPoints / 2> ground_corners_;
  std::size_t count_ = 0, crossing_count_ = 0, corner_count_ = 0;
};

}  // namespace pileup::collision
