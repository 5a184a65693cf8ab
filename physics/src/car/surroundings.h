// What is round a car that cannot just walk the floor: one near walls, crests, overhangs or props,
// in the air or off its wheels.
#pragma once

#include <vector>

#include "car/sweep_bounds.h"
#include "ground/triangle_cache.h"

namespace pileup::car {

/// A tyre rolls over a gap of twice this, in metres, as between planks.
inline constexpr float kWidestSeam = 0.06F;

/// One car's points over one tick, from its origin.
struct CarSweep {
  CarSweep(const Fleet& fleet, std::uint32_t car);
  /// Holds the points' paths, and all that a wheel could stand on at the end of the tick.
  Aabb box() const;

  std::uint32_t index;
  const CarParameters& params;
  Filter filter;
  Position origin;
  Vec3 centre;
  CarFrame axes;
  CarPoints points, moves;
  float margin;
};

/// A bit for each arm that may meet the ground if it is made longer by `beyond`.
unsigned arms_through_ground(const GroundIndex& ground, Position centre, const CarPoints& arms,
                             float beyond);
/// Whether a ball that moves in a straight line keeps clear of all obstacles. May err toward no.
bool is_clear_course(const GroundIndex& ground, Position from, Vec3 run, float radius);

/// The corners of the convex shape that stands for a car with these points.
CarPoints hull_corners(const CarParameters& params, const CarPoints& points, const CarFrame& axes);

/// What a wheel stands on for one tick: where dot(normal, p) = offset as the tick begins.
struct WheelSurface {
  std::uint32_t triangle = ground::kNoTriangle;
  std::uint32_t body = 0;  ///< As in NearShape.
  Vec3 normal{0, 1, 0};
  float offset = kNoSurface;
  float grip = 0;
  Vec3 move;           ///< Of the wheel over the surface.
  bool eased = false;  ///< The plane is not yet the true surface; see ease_step().

  bool found() const { return offset != kNoSurface; }
  float height_of(Vec3 point) const { return dot(normal, point) - offset; }
};

/// Each thread has one.
class CarSurroundings {
 public:
  explicit CarSurroundings(const Environment& environment);

  /// Whether any obstacle matters in this tick to a car whose wheels have walked to these floors.
  bool meets_obstacle(const CarSweep& sweep, const std::array<WheelRows, 4>& floors);
  /// Collects the triangles and props near the sweep, which the other calls then use. `body` is as
  /// for PropView::find().
  void gather(const CarSweep& sweep, std::uint32_t body = 0);
  /// `last_height` is the wheel's above its surface when the last tick ended.
  WheelSurface surface_under(const CarSweep& sweep, int wheel, float last_height) const;
  /// Whether the hull may touch anything, or a prop that moves is near.
  bool hull_meets_anything(const CarSweep& sweep);
  /// The share of its move that a point can make without going through a triangle.
  float free_share(const CarSweep& sweep, int point) const;

 private:
  struct NearTriangle {
    std::uint32_t id;
    collision::Triangle3 shape;
    float offset;
  };
  /// The highest triangle under each wheel.
  struct WheelFinds {
    simd::Float4 drops;     ///< From where the wheel ends the tick.
    simd::Mask4 triangles;  ///< In `triangles_`.
  };

  void gather_triangles(const CarSweep& sweep);
  void offer_to_wheels(const CarSweep& sweep, const NearTriangle& triangle);
  void try_triangles(const CarSweep& sweep, int wheel, const WheelFinds& finds, WheelSurface& best,
                     float& nearest) const;
  void smooth_over_bumps(const CarSweep& sweep, Vec3 place, WheelSurface& surface) const;

  const Environment& environment_;
  ground::TriangleCache cache_;
  SweepBounds bounds_;
  std::vector<NearTriangle> triangles_;
  std::array<WheelFinds, 2> finds_{};  ///< For each of kWheelSeams.
  std::vector<NearShape> shapes_;
  collision::Convex hull_, other_;
};

}  // namespace pileup::car
