#pragma once

#include "car/shape.h"

namespace pileup::car {

/// A car taken as one rigid body, for the moment of a hit. Left to the points, a hit at 100 m/s
/// would fold the car before its lines could answer.
class MassProperties {
 public:
  MassProperties() = default;
  MassProperties(float mass, Vec3 moments, const CarFrame& axes) : inverse_mass_(1 / mass) {
    const Vec3 inertia = moments * mass;
    const Vec3 left = axes.left / inertia.x, up = axes.up / inertia.y,
               forward = axes.forward / inertia.z;
    for (int row = 0; row < 3; ++row) {
      const auto axis = std::array{&Vec3::x, &Vec3::y, &Vec3::z}[row];
      inverse_inertia_[row] =
          left * (axes.left.*axis) + up * (axes.up.*axis) + forward * (axes.forward.*axis);
    }
  }

  /// 1 / mass.
  float inverse_mass() const { return inverse_mass_; }
  /// The spin that an angular impulse gives.
  Vec3 spin_from(Vec3 twist) const {
    return inverse_inertia_[0] * twist.x + inverse_inertia_[1] * twist.y +
           inverse_inertia_[2] * twist.z;
  }

 private:
  float inverse_mass_ = 0;
  std::array<Vec3, 3> inverse_inertia_;
};

}  // namespace pileup::car
