#include "clearance.h"

#include <algorithm>

namespace pileup::import {
namespace {

/// By separating axes. The corners are in the box's own frame.
bool box_meets_triangle(Vec3 half, const std::array<Vec3, 3>& corners) {
  const auto separates = [&](Vec3 axis) {
    const auto [low, high] =
        std::minmax({dot(corners[0], axis), dot(corners[1], axis), dot(corners[2], axis)});
    const float reach = dot(half, max(axis, -axis));
    return low > reach || high < -reach;
  };
  if (separates(cross(corners[1] - corners[0], corners[2] - corners[0]))) return false;
  for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
    if (separates(axis)) return false;
    for (std::size_t i = 0; i < 3; ++i) {
      if (separates(cross(axis, corners[(i + 1) % 3] - corners[i]))) return false;
    }
  }
  return true;
}

}  // namespace

bool box_meets_ground(const Ground& ground, const Pose& pose, Vec3 size) {
  const Vec3 half = size / 2;
  Vec3 reach;
  for (const Vec3 edge : {Vec3{half.x, 0, 0}, Vec3{0, half.y, 0}, Vec3{0, 0, half.z}})
    reach += max(rotate(pose.rotation, edge), rotate(pose.rotation, -edge));
  std::vector<std::uint32_t> found;
  ground.overlap({pose.position - reach, pose.position + reach}, found);
  return std::any_of(found.begin(), found.end(), [&](std::uint32_t id) {
    std::array<Vec3, 3> corners = ground.triangle(id, pose.position).corners;
    for (Vec3& corner : corners) corner = rotate(inverse(pose.rotation), corner);
    return box_meets_triangle(half, corners);
  });
}

std::optional<GroundHit> ground_at(const Ground& ground, Position place, float above, float below) {
  return ground.cast_ray(place + kUpward * above, -kUpward, above + below);
}

PropDef car_body(const CarSpec& spec, const Spawn& spawn, Vec3 normal, float margin) {
  Vec3 low, high;
  for (const Vec3 point : rest_points(spec)) {
    low = min(low, point);
    high = max(high, point);
  }
  const Vec3 size = high - low + Vec3{2 * margin, 0, 2 * margin};
  const Vec3 level = heading_direction(spawn.heading);
  const float lift = std::max(spec.wheel_radius, 0.3F) + size.y / 2;
  return {.shapes = {{.size = size}},
          .pose = {spawn.position + normal * lift,
                   rotation_facing(normalised(level - normal * dot(level, normal)), normal)}};
}

PropObstacles::PropObstacles(const std::vector<LevelProp>& props) : props_(props) {
  for (const LevelProp& prop : props) radii_.push_back(bounding_radius(prop.def));
}

std::optional<std::size_t> PropObstacles::blocking(const PropDef& body) const {
  const float radius = bounding_radius(body);
  for (std::size_t i = 0; i < props_.size(); ++i) {
    const PropDef& prop = props_[i].def;
    const float reach = radius + radii_[i];
    if (length_squared(prop.pose.position - body.pose.position) < reach * reach &&
        collides(prop.filter, body.filter) && overlap_depth(prop, body) > 0.03F) {
      return i;
    }
  }
  return std::nullopt;
}

}  // namespace pileup::import
