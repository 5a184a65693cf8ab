// Where two convex shapes contact, or will within a tick.
//
// A shape that moves is swept to where it first comes near, and the points are found there. The
// solver then lets the gap close and no more, so nothing tunnels, and a near miss is still a miss.
#pragma once

#include "collision/separation.h"
#include "pileup/physics/ground.h"

namespace pileup::collision {

inline constexpr std::size_t kMaxPatchPoints = 4;
/// Ground that faces one shape in more directions than this holds it by the nearest.
inline constexpr std::size_t kMaxGroundPatches = 4;

struct PatchPoint {
  Vec3 on_a, on_b;  ///< With the shapes where they were before the sweep.
};

struct ContactPatch {
  Vec3 normal;  ///< From a toward b.
  std::uint32_t count = 0;
  std::array<PatchPoint, kMaxPatchPoints> points;
};

struct Sweep {
  Vec3 motion;       ///< Of b relative to a, over the tick.
  float margin = 0;  ///< Points this near are kept, for what turning and forces may add.
};

/// Has no points if the shapes stay apart. `b` is left somewhere along its sweep.
ContactPatch find_patch(const Convex& a, Convex& b, const Sweep& sweep);

/// Gathers the touches of one shape, as b, on many triangles, and merges those that face one way.
class GroundCollider {
 public:
  struct GroundPatch {
    ContactPatch contact;
    float grip = 1;
  };

  GroundCollider();
  void clear() { count_ = 0; }
  void add(const GroundTriangle& triangle, const Convex& shape, const Sweep& sweep);
  std::span<const GroundPatch> patches() const { return {patches_.data(), count_}; }

 private:
  void merge(const GroundPatch& patch);

  Convex triangle_, swept_;
  std::array<GroundPatch, kMaxGroundPatches> patches_;
  std::size_t count_ = 0;
};

}  // namespace pileup::collision
