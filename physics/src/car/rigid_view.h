#pragma once

#include "car/kind.h"

namespace pileup::soft {

/// A car taken as one rigid body, for the moment of a blow. Left to the points, a blow at 100 m/s
/// would fold the car before its lines could answer.
class RigidView {
 public:
  RigidView() = default;
  RigidView(const Kind& kind, const Frame& axes) : lightness_(1 / kind.mass) {
    const Vec3 inertia = kind.turning_inertia * kind.mass;
    const Vec3 left = axes.left / inertia.x, up = axes.up / inertia.y,
               forward = axes.forward / inertia.z;
    for (int row = 0; row < 3; ++row) {
      const auto axis = std::array{&Vec3::x, &Vec3::y, &Vec3::z}[row];
      turning_[row] =
          left * (axes.left.*axis) + up * (axes.up.*axis) + forward * (axes.forward.*axis);
    }
  }

  /// 1 / mass.
  float lightness() const { return lightness_; }
  /// The spin that an angular impulse gives.
  Vec3 spin_from(Vec3 twist) const {
    return turning_[0] * twist.x + turning_[1] * twist.y + turning_[2] * twist.z;
  }
  /// How much a unit impulse along `direction`, at `arm` from the centre, moves that spot along it.
  float give(Vec3 arm, Vec3 direction) const {
    const Vec3 twist = cross(arm, direction);
    return lightness_ + dot(twist, spin_from(twist));
  }

 private:
  float lightness_ = 0;
  std::array<Vec3, 3> turning_;
};

}  // namespace pileup::soft
