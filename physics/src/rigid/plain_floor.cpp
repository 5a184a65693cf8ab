#include "rigid/plain_floor.h"

#include <algorithm>

#include "pileup/physics/detail/fastest.h"

namespace pileup::rigid {
namespace {

/// A region reaches this many metres round a part, and as far as it goes in this many seconds.
constexpr float kRegionReach = 0.75F, kRegionSeconds = 0.2F;
/// Floor is smooth where its normals are within this many radians of any one of them.
constexpr float kSmoothLean = 0.1F;

Vec3 upward(const GroundIndex& ground, std::uint32_t triangle) {
  const Vec3 normal = ground.faces[triangle].normal;
  return normal.y < 0 ? -normal : normal;
}

}  // namespace

bool PlainFloor::surrounds(const GroundIndex& ground, const Aabb& box, Vec3 velocity) {
  if (region_.holds(box)) return plain_;
  region_ = box.grown(kRegionReach).swept(velocity * kRegionSeconds);
  triangle_ = ground::kNoTriangle;
  // Any other floor is then too far above or below it to be in the region too.
  const bool low = region_.high.y - region_.low.y < ground::kHeadroom;
  const auto is_rough = [&](std::uint32_t id) {
    if (triangle_ == ground::kNoTriangle) triangle_ = id;
    return !low || ground.is_obstacle(id) ||
           length_squared(upward(ground, id) - upward(ground, triangle_)) >
               kSmoothLean * kSmoothLean;
  };
  return plain_ = !fastest([&] { return ground.all.overlap(region_, is_rough); });
}

std::optional<collision::StaticPatch> PlainFloor::collide(const GroundIndex& ground,
                                                          const collision::Convex& shape,
                                                          float inner_radius, float outer_radius,
                                                          const Pose& pose,
                                                          const collision::Sweep& sweep) {
  if (triangle_ == ground::kNoTriangle) return collision::StaticPatch{};
  const Position end = pose.position + sweep.motion;
  // Whole metres, from which the floors' origins differ exactly.
  const Vec3 origin = ground.floors[triangle_].origin, from_origin = end - (Position{} + origin);
  const auto floor_under = [&](Vec3 offset) {
    return ground.walk(triangle_, [&](const ground::Floor& floor) {
      return (from_origin + offset) + (origin - floor.origin);
    });
  };
  const auto under_centre = floor_under({});
  if (!under_centre) return std::nullopt;
  triangle_ = under_centre->triangle;
  const Vec3 up = upward(ground, triangle_), own_up = rotate(inverse(pose.rotation), up);
  const float parting = dot(up, sweep.motion), ceiling = sweep.margin - std::min(parting, 0.0F);
  const float height = under_centre->height * up.y - parting;
  if (height < 0) return std::nullopt;
  if (height - outer_radius * (1 + 2 * kSmoothLean) > ceiling) return collision::StaticPatch{};
  const auto lowest = std::ranges::min_element(
      shape.planes, {}, [&](const collision::Plane& plane) { return dot(plane.normal, own_up); });

  const collision::Basis basis(pose.rotation);
  std::array<collision::PatchPoint, collision::kMaxPatchPoints * 4> points;
  std::size_t count = 0;
  for (const std::uint8_t corner :
       shape.topology->faces[static_cast<std::size_t>(lowest - shape.planes.begin())]) {
    const Vec3 arm = basis * shape.vertices[corner];
    const auto under = floor_under(arm);
    if (!under || count == points.size()) return std::nullopt;
    // A crest between the corners must not reach the middle.
    const float over_crest = height + dot(up, arm) + inner_radius / 2;
    const float gap = std::min(under->height * up.y - parting, over_crest);
    if (gap <= ceiling) points[count++] = {arm - up * gap, arm};
  }
  collision::StaticPatch patch{{up}, {ground.floors[triangle_].grip}};
  if (count > collision::kMaxPatchPoints) {
    choose_points(patch.contact, std::span(points).first(count));
  } else {
    std::copy_n(points.begin(), count, patch.contact.points.begin());
    patch.contact.count = static_cast<std::uint32_t>(count);
  }
  return patch;
}

}  // namespace pileup::rigid
