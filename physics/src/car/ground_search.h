// The careful way for a car to meet the ground: near walls, crests and overhangs, in the air and
// when it is not on its wheels.
#pragma once

#include <vector>

#include "car/fleet.h"

namespace pileup::car {

/// One car's points over one tick, from its origin.
struct CarSweep {
  CarSweep(const Fleet& fleet, std::uint32_t car);

  /// Holds the points' paths, and all that the wheels could stand on.
  Aabb box() const;

  const CarParameters& params;
  Position origin;
  Vec3 centre;
  CarFrame axes;
  CarPoints points, moves;

  float margin;
};

/// Whether any obstacle is near enough to matter in this tick.
bool meets_obstacle(const GroundIndex& ground, const CarSweep& sweep);

/// Whether a ball that moves in a straight line keeps clear of all obstacles. May err toward no.
bool is_clear_course(const GroundIndex& ground, Position from, Vec3 run, float radius);

/// Keeps a spot of the hull from moving more than `gap` against `normal`.
struct HullContact {
  Weights weights{};
  Vec3 normal;
  float gap = 0;
  float friction = 0;
};

struct WheelSurface {
  std::uint32_t triangle = ground::kNoTriangle;
  Vec3 normal{0, 1, 0};
  float offset = kNoSurface;
};

/// FoundPairs what a car touches. Each thread has one.
class GroundSearch {
 public:
  explicit GroundSearch(const GroundIndex& ground);

  /// Collects the triangles near the sweep, which the other calls then use.
  void gather(const CarSweep& sweep);
  WheelSurface surface_under(const CarSweep& sweep, int wheel) const;
  /// These add to `touches`, which keeps the kMaxTouches nearest.
  void touch_faces(const CarSweep& sweep, std::vector<HullContact>& touches) const;
  void touch_edges(const CarSweep& sweep, std::vector<HullContact>& touches) const;
  /// The share of its move that a point can make without going through a triangle.
  float free_share(const CarSweep& sweep, int point) const;

 private:
  struct Near {
    std::uint32_t id;
    std::array<Vec3, 3> corners;
    Vec3 normal;
    float offset;

    /// Whether `place` is over the triangle, or at most `tolerance` beyond its edges.
    bool covers(Vec3 place, float tolerance) const;
  };

  bool can_push(const Near& triangle, int edge, Vec3 normal) const;

  const GroundIndex& ground_;
  std::vector<Near> near_;
};

}  // namespace pileup::car
