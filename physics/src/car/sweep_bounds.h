#pragma once

#include "car/fleet.h"
#include "collision/triangle_lanes.h"

namespace pileup::car {

struct CarSweep;

/// A tyre rolls over bumps as over their mean slope within this many metres.
inline constexpr float kFootprint = 0.2F;

/// Quick tests of what a CarSweep cannot meet. They err toward its meeting things.
class SweepBounds {
 public:
  void set(const CarSweep& sweep);

  /// Holds all for which is_near() does, and all that a wheel could stand on.
  ground::UprightBox box() const { return upright(all_); }
  /// Likewise for is_near_hull().
  ground::UprightBox hull_box() const { return upright(hull_); }
  /// Holds all that a wheel could stand on at the end of the tick.
  ground::UprightBox wheel_box(std::size_t wheel) const;
  Vec3 move() const { return moves_[0][0]; }

  /// These take triangles from the sweep's origin.
  bool is_near(const collision::Triangle3& triangle) const {
    return to_local(triangle).touches(all_.middle, all_.half);
  }
  bool is_near_hull(const collision::Triangle3& triangle) const {
    // Most ground is wholly below the hull, which is quicker to see.
    const auto& [a, b, c] = triangle.corners;
    return std::max({dot(a, axes_.up), dot(b, axes_.up), dot(c, axes_.up)}) >=
               hull_.middle.y - hull_.half.y &&
           to_local(triangle).touches(hull_.middle, hull_.half);
  }
  /// For each wheel as it ends the tick, how far it is outside the triangle, seen from above the
  /// car.
  simd::Float4 wheels_beyond(const collision::Triangle3& triangle) const;
  const simd::Vec3x4& wheel_starts() const { return points_[0]; }
  simd::Vec3x4 wheel_ends() const { return points_[0] + moves_[0]; }
  /// Whether all of the sweep stays this far to one side of a plane; the wheels `wheel_room` more.
  bool stays_off(Vec3 normal, float offset, float margin, float wheel_room) const;

 private:
  struct LocalBox {
    Vec3 middle, half;
  };

  ground::UprightBox upright(const LocalBox& box) const;
  collision::TriangleLanes to_local(const collision::Triangle3& triangle) const;

  Position origin_;
  Vec3 centre_;
  CarFrame axes_;
  std::array<simd::Vec3x4, 2> points_, moves_;  ///< The bottom four, and the top four.
  simd::Float4 wheels_x_, wheels_z_;            ///< Where they end the tick, along the car's axes.
  float drop_;                                  ///< How far below there they look for ground.
  float wheel_margin_;
  LocalBox hull_, all_;
};

}  // namespace pileup::car
