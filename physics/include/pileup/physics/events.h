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

/// A joint that broke by itself in the last tick, and the load that broke it.
struct JointBreak {
  JointId joint;
  float force = 0;   ///< N.
  float torque = 0;  ///< N m.
};

/// A trigger that came on or went off in the last tick.
struct TriggerEvent {
  std::uint32_t trigger = 0;  ///< Index into World::triggers().
  bool on = false;
  BodyId body;  ///< What entered the box; null when it goes off, and for a joint's trigger.
};

}  // namespace pileup
