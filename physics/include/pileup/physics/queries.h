#pragma once

#include "pileup/physics/handles.h"
#include "pileup/physics/math.h"

namespace pileup {

/// What a ray cast or an overlap query may find.
struct QueryFilter {
  bool ground = true;
  bool fixed_props = true;
  bool moving_props = true;  ///< Kinematic ones too.
  bool cars = true;
  /// A body is found only if its `self` mask shares a bit with this.
  std::uint32_t target = 0xFFFFFFFF;
  BodyId ignored;
};

struct RayHit {
  BodyId body;  ///< Null for the ground.
  float distance = 0;
  Position position;
  Vec3 normal;  ///< On the side that the ray came from.
};

}  // namespace pileup
