#include "collision/resting_face.h"

#include <algorithm>

#include "collision/triangle_lanes.h"

namespace pileup::collision {
namespace {

using simd::Float4;

/// The cosine of the most that a triangle may lean from the face: 11 degrees.
constexpr float kGentleLean = 0.98F;
/// A shape with a wider margin, in metres, is turning too fast.
constexpr float kWidestRestingMargin = 0.04F;
/// Two triangles meet along a line to within this, in metres.
constexpr float kSamePlace = 0.001F;
/// A change of slope that is smaller than this is rounding.
constexpr float kLeastBend = 1e-4F;

Float4 following(Float4 lanes) { return simd::shuffled<1, 2, 3, 0>(lanes); }

}  // namespace

/// The corners of what the face and a triangle share, seen from above.
struct RestingFace::PlanOverlap {
  unsigned face_corners = 0, triangle_corners = 0;  ///< A bit for each that is within the other.
  /// For each edge of the triangle, and by the face's edges.
  std::array<unsigned, 3> crossed{}, entered{};
  std::array<Float4, 3> shares, gaps;
  float least_gap = 0;
};

bool RestingFace::start(const Convex& shape, Vec3 up, const Sweep& sweep) {
  if (shape.round() || sweep.margin > kWidestRestingMargin) return false;
  const auto bottom = std::ranges::find_if(
      shape.planes, [&](const Plane& plane) { return dot(plane.normal, up) < -kGentleLean; });
  if (bottom == shape.planes.end()) return false;
  const auto& face = shape.topology->faces[static_cast<std::size_t>(bottom - shape.planes.begin())];
  const auto overhangs = [&](const Plane& plane) {
    return &plane != &*bottom && dot(plane.normal, bottom->normal) > 0.02F;
  };
  if (face.size() != 4 || std::ranges::any_of(shape.planes, overhangs)) return false;

  shape_ = &shape, sweep_ = sweep;
  count_ = crossing_count_ = corner_count_ = 0;
  runs_into_ = advanced_ = false;
  up_ = -bottom->normal, level_ = -bottom->offset;
  across_ = perpendicular(up_), along_ = cross(across_, up_);
  const std::vector<Vec3>& vertices = shape.vertices;
  corners_ =
      simd::Vec3x4::of(vertices[face[0]], vertices[face[1]], vertices[face[2]], vertices[face[3]]);
  x_ = corners_.along(across_), z_ = corners_.along(along_);
  in_x_ = z_ - following(z_), in_z_ = following(x_) - x_;
  // The face must be flat, and nothing may pass wholly under it within the tick.
  return simd::most(corners_.along(up_)) < level_ + kSlop &&
         4 * length_squared(sweep.motion) < simd::least(in_x_ * in_x_ + in_z_ * in_z_);
}

/// The triangle is along the face's axes, with y its depth under the face. `heights` are those of
/// the face's corners over it.
inline RestingFace::PlanOverlap RestingFace::overlap_with(const simd::Vec3x4& triangle,
                                                          Float4 heights) const {
  const Float4 run_x = TriangleLanes::next(triangle.x) - triangle.x,
               run_z = TriangleLanes::next(triangle.z) - triangle.z;
  const float turn = std::copysign(1.0F, run_x[0] * run_z[1] - run_z[0] * run_x[1]);
  const Float4 in_x = run_z * -turn, in_z = run_x * turn;
  const Float4 slack = (simd::abs(in_x) + simd::abs(in_z)) * (-kSamePlace / 4);
  std::array<simd::Mask4, 3> beyond_face;
#pragma GCC unroll 3
  for (std::size_t i = 0; i < 3; ++i)
    beyond_face[i] = (triangle.x[i] - x_) * in_x_ + (triangle.z[i] - z_) * in_z_ < 0;

  PlanOverlap overlap;
  const Float4 none = simd::all(1);
  Float4 least = none;
  simd::Mask4 within = simd::Mask4{} - 1;
#pragma GCC unroll 3
  for (std::size_t i = 0; i < 3; ++i) {
    const Float4 depth = (x_ - triangle.x[i]) * in_x[i] + (z_ - triangle.z[i]) * in_z[i];
    const Float4 next_depth = following(depth);
    const simd::Mask4 crosses =
        ((depth < 0) ^ (next_depth < 0)) & (beyond_face[i] ^ beyond_face[(i + 1) % 3]);
    within &= depth >= slack[i];
    overlap.shares[i] = depth / (crosses ? depth - next_depth : none);
    overlap.gaps[i] = heights + (following(heights) - heights) * overlap.shares[i];
    overlap.crossed[i] = simd::bits(crosses), overlap.entered[i] = simd::bits(depth < 0);
    overlap.triangle_corners |= static_cast<unsigned>(simd::bits(beyond_face[i]) == 0) << i;
    least = simd::min(least, crosses ? overlap.gaps[i] : none);
  }
  overlap.face_corners = simd::bits(within);
  least = simd::min(least, within ? heights : none);
  const simd::Mask4 under =
      (simd::Mask4{1, 2, 4, 0} & static_cast<int>(overlap.triangle_corners)) != 0;
  overlap.least_gap = simd::least(simd::min(least, under ? triangle.y : none));
  return overlap;
}

float RestingFace::ceiling_over(Vec3 normal) const {
  return advanced_ ? 0 : sweep_.margin - std::min(dot(normal, sweep_.motion), 0.0F);
}

bool RestingFace::advance() {
  if (!runs_into_) return false;
  advanced_ = true;
  crossing_count_ = corner_count_ = 0;
  corners_ = corners_ + sweep_.motion;
  x_ = corners_.along(across_), z_ = corners_.along(along_);
  level_ += dot(sweep_.motion, up_);
  return true;
}

bool RestingFace::add(const Triangle3& triangle, std::uint32_t piece) {
  const Vec3 normal =
      triangle.normal *
      std::copysign(1.0F, dot(triangle.normal, shape_->centre - triangle.corners[0]));
  const float offset = dot(normal, triangle.corners[0]), parting = dot(normal, sweep_.motion);
  const float ceiling = ceiling_over(normal);
  if (dot(normal, up_) < kGentleLean) return advanced_ || shape_->lowest(normal) - offset > ceiling;
  const Float4 heights = corners_.along(normal) - offset;
  if (simd::least(heights) > ceiling) return true;

  const simd::Vec3x4 world = TriangleLanes::lanes_of(triangle.corners);
  const simd::Vec3x4 local{world.along(across_), level_ - world.along(up_), world.along(along_)};
  const Vec3 shift{dot(sweep_.motion, across_), -dot(sweep_.motion, up_),
                   dot(sweep_.motion, along_)};
  // The solver foresees only what the points at the start lead to.
  const float foreseen = kSlop + std::min(std::abs(parting + shift.y), kSlop);
  runs_into_ = runs_into_ || overlap_with(local - shift, heights + parting).least_gap < -foreseen;
  const PlanOverlap overlap = overlap_with(local, heights);
  if (overlap.least_gap > ceiling) return true;
  bool fits = advanced_ || overlap.least_gap >= -2 * kSlop;

  simd::for_each_bit(overlap.face_corners & simd::bits(heights <= ceiling), [&](std::size_t i) {
    fits = fits && add_point(corners_[i], normal, heights[i], piece);
  });
  simd::for_each_bit(overlap.triangle_corners & simd::bits(local.y <= ceiling), [&](std::size_t i) {
    const bool peak = local.y[i] < simd::least(local.y) + kSamePlace / 2;
    fits = fits && add_corner({triangle.corners[i], normal, local.y[i], piece, peak});
  });
  for (std::size_t i = 0; i < 3; ++i) {
    // Higher than points are kept, so that both triangles list each crossing that counts.
    const unsigned near = overlap.crossed[i] & simd::bits(overlap.gaps[i] <= ceiling + kSlop);
    simd::for_each_bit(near, [&](std::size_t edge) {
      fits = fits && crossing_count_ < crossings_.size();
      if (!fits) return;
      crossings_[crossing_count_++] = {edge,
                                       overlap.shares[i][edge],
                                       overlap.gaps[i][edge],
                                       normal,
                                       piece,
                                       (overlap.entered[i] >> edge & 1) != 0};
    });
  }
  return fits;
}

bool RestingFace::add_point(Vec3 on_face, Vec3 normal, float gap, std::uint32_t piece) {
  if (count_ == points_.size()) return false;
  const Vec3 back = advanced_ ? sweep_.motion : Vec3{};
  const float first_gap = gap - dot(normal, back);
  if (first_gap < gap) return gap >= -2 * kSlop;  // It leaves that slope behind.
  points_[count_++] = {{on_face - normal * gap, on_face - back}, normal, first_gap, piece};
  // A depth that no slope explains is a step.
  return first_gap >= -2 * kSlop;
}

bool RestingFace::add_corner(const GroundCorner& corner) {
  for (GroundCorner& known : std::span(ground_corners_).first(corner_count_)) {
    if (known.place != corner.place) continue;
    known.peak = known.peak && corner.peak;
    if (dot(corner.normal, up_) > dot(known.normal, up_)) known.normal = corner.normal;
    return true;
  }
  if (corner_count_ == ground_corners_.size()) return false;
  ground_corners_[corner_count_++] = corner;
  return true;
}

bool RestingFace::finish() {
  for (const auto& [place, normal, gap, piece, peak] :
       std::span(ground_corners_).first(corner_count_)) {
    if (!add_point(place + up_ * gap, peak ? up_ : normal, gap, piece)) return false;
  }
  const std::span<const EdgeCrossing> crossings(crossings_.data(), crossing_count_);
  for (const EdgeCrossing& here : crossings) {
    if (here.gap > ceiling_over(here.normal)) continue;
    const Vec3 from = corners_[here.edge], run = corners_[(here.edge + 1) % 4] - from;
    const float metres = length(run);
    const auto other = std::ranges::find_if(crossings, [&](const EdgeCrossing& crossing) {
      return crossing.edge == here.edge && crossing.enters != here.enters &&
             std::abs(crossing.share - here.share) * metres < kSamePlace &&
             std::abs(crossing.gap - here.gap) < kSamePlace;
    });
    if (other == crossings.end()) return false;  // The ground ends here, or steps.
    if (here.enters) continue;
    // Only a ridge can touch an edge before that edge's ends do. It pushes square to the edge, as
    // far as the slopes to either side allow.
    const float before = dot(here.normal, run), after = dot(other->normal, run);
    if (after - before < kLeastBend * metres) continue;
    const Vec3 normal =
        normalised(here.normal * std::max(after, 0.0F) - other->normal * std::min(before, 0.0F));
    if (!add_point(from + run * here.share, normal, here.gap, here.piece)) return false;
  }
  return true;
}

}  // namespace pileup::collision
