#pragma once

#include <cmath>
#include <optional>

#include "pileup/physics/math.h"

namespace pileup::viewer {

/// A place in the picture: -1 to 1 from left to right, and from bottom to top.
struct ScreenPoint {
  float x = 0, y = 0;
};

/// Where the picture is taken from.
struct CameraView {
  static constexpr float kNear = 0.25F, kFar = 9000;

  Position eye;
  Vec3 forward{0, 0, 1}, up{0, 1, 0};  ///< Unit length and at right angles.
  float half_height = 0.6F;            ///< The tangent of half the vertical field of view.
  float aspect = 16.0F / 9;

  Vec3 right() const { return cross(forward, up); }
  float half_width() const { return half_height * aspect; }

  void look(Vec3 direction, Vec3 rough_up) {
    forward = normalised(direction, forward);
    up = cross(normalised(cross(forward, rough_up), {1, 0, 0}), forward);
  }

  /// Unit length.
  Vec3 ray(ScreenPoint point) const {
    return normalised(forward + right() * (point.x * half_width()) + up * (point.y * half_height));
  }

  /// Empty behind the camera.
  std::optional<ScreenPoint> project(Position place) const {
    const Vec3 offset = place - eye;
    const float depth = dot(offset, forward);
    if (depth < kNear) return std::nullopt;
    return ScreenPoint{dot(offset, right()) / (depth * half_width()),
                       dot(offset, up) / (depth * half_height)};
  }

  /// Whether any of a ball, `offset` from the eye, may be in the picture.
  bool sees(Vec3 offset, float radius) const {
    const float depth = dot(offset, forward);
    const auto within = [&](Vec3 axis, float slope) {
      return std::abs(dot(offset, axis)) <= depth * slope + radius * std::sqrt(1 + slope * slope);
    };
    return depth - radius < kFar && within(right(), half_width()) && within(up, half_height);
  }
};

}  // namespace pileup::viewer
