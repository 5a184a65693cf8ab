#pragma once

#include "pileup/physics/handles.h"
#include "pileup/physics/math.h"

namespace pileup {

/// Slower touches than this, in m/s, raise no Contact: resting and rolling are silent.
inline constexpr float kContactEventSpeed = 0.5F;

/// A hit in the last tick. At most one is raised for each pair.
struct Contact {
  BodyId a;
  BodyId b;  ///< Null for the ground.
  Position position;
  Vec3 normal;        ///< From `b` toward `a`.
  float speed = 0;    ///< How fast they closed along the normal, in m/s.
  float speed_a = 0;  ///< The part of `speed` that was a's own motion. Tells hitter from hit.
  float impulse = 0;  ///< In N s.
};

}  // namespace pileup
