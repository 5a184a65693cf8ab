#pragma once

#include "car/fleet.h"
#include "collision/triangle_lanes.h"

namespace pileup::car {

struct CarSweep;

/// A tyre rolls over bumps as over their mean slope within this many metres.
inline constexpr float kFootprint = 0.2F;
/// Where it would otherwise drop, a wheel reaches this far beyond the edge of a piece, as a tyre
/// rolls over the gap between planks.
inline constexpr float kOverhang = 0.06F;

/// Quick tests of what a CarSweep cannot meet. They err toward its meeting things.
class SweepBounds {
 public:
  void set(const CarSweep& sweep);

  /// Holds all for which is_near() does.
  ground::UprightBox box() const { return upright(all_); }
  /// Likewise for is_near_hull().
  ground::UprightBox hull_box() const { return upright(hull_); }
  /// Holds all that a wheel could stand on at the end of the tick.
  ground::UprightBox wheel_box(std::size_t wheel) const;
  Vec3 move() const { return moves_[0][0]; }

  /// The others take a triangle along the car's axes. This takes one from the sweep's origin.
  collision::TriangleLanes to_local(const collision::Triangle3& triangle) const {
    const simd::Vec3x4 world = collision::TriangleLanes::lanes_of(triangle.corners);
    return {{world.along(axes_.left), world.along(axes_.up), world.along(axes_.forward)},
            {dot(triangle.normal, axes_.left), dot(triangle.normal, axes_.up),
             dot(triangle.normal, axes_.forward)}};
  }
  bool is_near(const collision::TriangleLanes& triangle) const {
    return triangle.touches(all_.middle, all_.half);
  }
  bool is_near_hull(const collision::TriangleLanes& triangle) const {
    return triangle.touches(hull_.middle, hull_.half);
  }
  /// A bit for each wheel that ends the tick over it.
  unsigned wheels_over(const collision::TriangleLanes& triangle) const;
  /// Whether all of the sweep stays this far to one side of a plane; the wheels `wheel_room` more.
  bool stays_off(Vec3 normal, float offset, float margin, float wheel_room) const;

 private:
  struct LocalBox {
    Vec3 middle, half;
  };

  ground::UprightBox upright(const LocalBox& box) const;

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
