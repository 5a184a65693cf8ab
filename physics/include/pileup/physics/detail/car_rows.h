// Cars as the vector code holds them, for work on all of them at once. Not part of the kit.
#pragma once

#include <array>
#include <cstdint>

#include "pileup/physics/cars.h"

namespace pileup {

/// The widest vector. Narrower ones take a block in several passes.
inline constexpr unsigned kBlockCars = 16;

struct alignas(64) LaneFloats : std::array<float, kBlockCars> {};

struct LaneVectors {
  LaneFloats x, y, z;

  Vec3 get(unsigned lane) const { return {x[lane], y[lane], z[lane]}; }
  void set(unsigned lane, Vec3 v) { x[lane] = v.x, y[lane] = v.y, z[lane] = v.z; }
};

/// A block of cars, one to a lane: that of index i is in lane i % kBlockCars of block
/// i / kBlockCars. An empty lane holds a sound car at the world's origin.
struct CarRows {
  static std::size_t count(const Cars& cars);
  static const CarRows& of(const Cars& cars, std::size_t block);

  LaneVectors origin;  ///< In the world. Whole metres, so that a float holds it exactly.
  std::array<LaneVectors, 8> points;  ///< From `origin`, as is `centre` below.
  /// Each point's displacement in the last tick: its Verlet velocity, in metres a tick.
  std::array<LaneVectors, 8> moves;
  LaneVectors centre;
  LaneVectors move;  ///< Of the centre, in a tick.
  LaneFloats throttle, steer, brake, handbrake;
  std::array<std::uint32_t, kBlockCars> generations{};  ///< 0 for an empty lane.
  /// Rises when a lane gets a new car, or its spec, dents, filter, ghosting or resets change.
  std::array<std::uint32_t, kBlockCars> revisions{};
};

}  // namespace pileup
