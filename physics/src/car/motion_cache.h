#pragma once

#include "car/block.h"
#include "large_vector.h"

namespace pileup::car {

/// What contacts between cars need of one car's motion. In its block that lies on over thirty cache
/// lines, so it is copied here while the block is at hand.
struct alignas(64) MotionCache {
  Vec3 origin, centre, move;
  float travel = 0;
  Vec3 forward, up;
  /// The move of point 0 less that of 3, and of 1 less that of 2.
  Vec3 diagonal, other_diagonal;
  bool grounded = false;
  /// As in KickRows, if it is among PairedCars::kicked.
  Vec3 kick, kick_spin, shift;

  void copy(const CarBlock& block, unsigned lane) {
    origin = block.origin.get(lane);
    centre = block.centre.get(lane);
    move = block.move.get(lane);
    travel = block.travel[lane];
    forward = block.forward.get(lane);
    up = block.up.get(lane);
    diagonal = block.moves[0].get(lane) - block.moves[3].get(lane);
    other_diagonal = block.moves[1].get(lane) - block.moves[2].get(lane);
    grounded = block.grounded[lane] != 0;
  }
  CarFrame axes() const { return {cross(up, forward), up, forward}; }
  /// In a tick, from how the bottom points move: each axis of a turning frame moves by spin x axis.
  Vec3 spin(float wheelbase, float half_track) const {
    const CarFrame own = axes();
    const Vec3 nose = (diagonal + other_diagonal) / (2 * wheelbase);
    const Vec3 side = (diagonal - other_diagonal) / (4 * half_track);
    return own.to_world({-dot(nose, up), dot(nose, own.left), dot(side, up)});
  }
};

/// What the stages before the vector step tell each other about cars.
struct PairedCars {
  // By block.
  std::vector<LaneSet> lanes;  ///< Those whose motions are kept up to date.
  std::vector<LaneSet> kicked, bound_for_islands;
  LargeVector<MotionCache> motions;  ///< By car.
  std::size_t touching =
      0;  ///< The pairs that pushed each other in the last tick, islands included.
};

}  // namespace pileup::car
