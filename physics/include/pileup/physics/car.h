#pragma once

#include <cstdint>
#include <string>

#include "pileup/physics/car_spec.h"
#include "pileup/physics/damage.h"
#include "pileup/physics/handles.h"
#include "pileup/physics/math.h"

namespace pileup {

struct Controls {
  float throttle = 0;  ///< -1 (reverse) to 1.
  float steer = 0;     ///< -1 to 1, which is full right.
  float brake = 0;     ///< 0 to 1.
  bool handbrake = false;
  bool operator==(const Controls&) const = default;
};

/// Where a car stands.
struct Spawn {
  Position position;  ///< The spot on the ground under its middle.
  float heading = 0;
  bool operator==(const Spawn&) const = default;
};

struct CarDef {
  std::string name;        ///< Optional; unique among cars.
  std::uint32_t spec = 0;  ///< Index of its spec in the world.
  Spawn spawn;
  Vec3 velocity;
  Filter filter;
};

/// A car as a whole. Cheap to read.
struct CarMotion {
  Position position;  ///< The centre of mass.
  Vec3 velocity;
  Vec3 forward{0, 0, 1};  ///< Unit length, as is `up`.
  Vec3 up{0, 1, 0};
};

/// All that moves in a car. With its spec, controls and surroundings, this decides its next tick.
struct CarState {
  Position position;       ///< The centre of mass.
  CarPoints points{};      ///< From `position`, along the world's axes.
  CarPoints velocities{};  ///< Of each point.
  CarPoints dents{};       ///< How far each rest point has yielded, in the car's own frame.
  Crush crush;             ///< If `dents` does not go with it, one is made up from them.
  bool operator==(const CarState&) const = default;
};

/// The rotation that best takes the car's own frame to these points.
Quat car_rotation(const CarPoints& points);

/// The state of an undented car that moves as one rigid body. `spin` is in rad/s, in world axes.
CarState rigid_car_state(const CarSpec& spec, const Pose& pose, Vec3 velocity = {}, Vec3 spin = {});

}  // namespace pileup
