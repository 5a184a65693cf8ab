// Where two convex shapes touch, or will within a tick.
//
// A shape that moves is swept to where it first comes near, and the points are found there. The
// solver then lets the gap close and no more, so nothing tunnels, and a near miss is still a miss.
#pragma once

#include "collision/gap.h"
#include "pileup/physics/ground.h"

namespace pileup::rigid {

inline constexpr std::size_t kMaxTouchPoints = 4;
/// Ground that faces one shape in more directions than this holds it by the nearest.
inline constexpr std::size_t kMaxGroundTouches = 4;

struct TouchPoint {
  Vec3 on_a, on_b;  ///< With the shapes where they were before the sweep.
};

struct Touch {
  Vec3 normal;  ///< From a toward b.
  std::uint32_t count = 0;
  std::array<TouchPoint, kMaxTouchPoints> points;
};

struct Sweep {
  Vec3 motion;       ///< Of b relative to a, over the tick.
  float margin = 0;  ///< Points this near are kept, for what turning and forces may add.
};

/// Has no points if the shapes stay apart. `b` is left somewhere along its sweep.
Touch find_touch(const Convex& a, Convex& b, const Sweep& sweep);

/// Gathers the touches of one shape, as b, on many triangles, and merges those that face one way.
class GroundToucher {
 public:
  struct Patch {
    Touch touch;
    float grip = 1;
  };

  GroundToucher();
  void clear() { count_ = 0; }
  void add(const GroundTriangle& triangle, const Convex& shape, const Sweep& sweep);
  std::span<const Patch> patches() const { return {patches_.data(), count_}; }

 private:
  void merge(const Patch& patch);

  Convex triangle_, swept_;
  std::array<Patch, kMaxGroundTouches> patches_;
  std::size_t count_ = 0;
};

}  // namespace pileup::rigid
