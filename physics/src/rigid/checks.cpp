#include "rigid/checks.h"

#include <fmt/core.h>

#include "collision/hull.h"
#include "pileup/physics/error.h"
#include "rigid/pools.h"

namespace pileup::rigid {
namespace {

void check_rotation(Quat rotation) {
  const float squared = dot(rotation, rotation);
  if (!(squared > 1e-12F && squared < 1e12F)) refuse("rotation", "must be a non-zero quaternion");
}

void check_hull(const std::vector<Vec3>& points) {
  if (points.size() < 4 || points.size() > kMaxHullPoints) {
    refuse("hull", fmt::format("needs 4 to {} points, not {}", kMaxHullPoints, points.size()));
  }
  for (const Vec3& point : points) check_length("hull", point, kMaxShapeSize);
  Convex hull;
  const auto topology = wrap_hull(points, hull);
  bool thick = topology != nullptr;
  for (const Plane& plane : hull.planes) {
    thick = thick && plane.offset - hull.lowest(plane.normal) >= 0.99F * kMinShapeSize;
  }
  if (!thick) {
    refuse("hull", fmt::format("is flat; it must be at least {} m thick", kMinShapeSize));
  }
}

}  // namespace

void refuse(std::string_view key, std::string_view why) {
  throw InputError(fmt::format("{}: {}", key, why));
}

void check_range(std::string_view key, float value, float low, float high) {
  if (!(value >= low && value <= high)) {
    refuse(key, fmt::format("must be from {:g} to {:g}, not {:g}", low, high, value));
  }
}

void check_length(std::string_view key, Vec3 value, float most) {
  // The slack lets in what was itself clamped to `most`.
  if (!(length(value) <= most * 1.001F)) {
    refuse(key, fmt::format("must be finite and at most {:g} in length", most));
  }
}

void check_position(std::string_view key, Position position) {
  if (!in_world(position)) {
    refuse(key, fmt::format("must be finite and within {:.0f} m of the origin", kWorldLimit));
  }
}

void check_pose(const Pose& pose) {
  check_position("position", pose.position);
  check_rotation(pose.rotation);
}

void check_state(const PropState& state) {
  check_pose(state.pose);
  check_length("velocity", state.velocity, kMaxPropSpeed);
  check_length("spin", state.spin, kMaxPropSpin);
}

void check_motion(Motion motion) {
  if (motion > Motion::kKinematic) refuse("motion", "is not moving, fixed or kinematic");
}

void check_shape(const Shape& shape) {
  check_length("position", shape.position, kMaxShapeSize);
  check_rotation(shape.rotation);
  switch (shape.type) {
    case ShapeType::kBox:
      for (const float side : {shape.size.x, shape.size.y, shape.size.z}) {
        check_range("box", side, kMinShapeSize, kMaxShapeSize);
      }
      return;
    case ShapeType::kSphere:
      return check_range("sphere", shape.radius, kMinShapeSize, kMaxShapeSize);
    case ShapeType::kCapsule:
      check_range("capsule", shape.radius, kMinShapeSize, kMaxShapeSize);
      return check_range("capsule", shape.length, 0, kMaxShapeSize);
    case ShapeType::kHull: return check_hull(shape.hull);
  }
  refuse("shape", "is not a box, sphere, capsule or hull");
}

}  // namespace pileup::rigid
