// A car in an island. For that tick it is one rigid body on four sprung wheels, so that all that it
// touches is solved with it, by equal and opposite impulses. Its points remain its only state.
#pragma once

#include "car/surroundings.h"

namespace pileup::car {

struct RigidCar {
  Pose pose;  ///< Of the centre of mass.
  Vec3 velocity, spin;
  CarPoints shape;  ///< In its own frame, as is `flex`.
  CarPoints flex;   ///< The part of each point's velocity that is not the rigid body's.
};

RigidCar read_rigid(const Fleet& fleet, std::uint32_t car);
/// The corners of its collision shape, in its own frame.
CarPoints rigid_hull(const CarParameters& params, const RigidCar& body);
/// Lets a squashed shape come back toward its rest shape for one tick, which gives the car no
/// speed. Returns how far that moved a point, in metres.
float recover_shape(const Fleet& fleet, std::uint32_t car, RigidCar& body);
/// With `pressed`, a point that would lie beyond the ground or a fixed prop yields instead.
/// Leaves the block stale.
void write_rigid(Fleet& fleet, std::uint32_t car, const RigidCar& body, bool pressed);

/// One wheel through one tick, along the world's axes.
struct WheelContact {
  bool found = false;
  std::uint32_t body = 0;  ///< What it stands on, as in NearShape.
  Vec3 hub, patch;         ///< From the car's centre. The patch is where it is bound for.
  Vec3 normal, along, across;
  float height = 0;  ///< Of the hub above the surface, in m.
  float drive = 0;   ///< In N, along `along`.
  float brake = 0;   ///< As a share of the load, as is `friction`.
  float friction = 0;
  float swing = 0;  ///< The speed along `across` at which the tyre holds the hub.
};

/// All that acts on a car but contacts and joints.
struct CarForces {
  std::array<WheelContact, 4> wheels;
  Vec3 acceleration, angular_acceleration;  ///< From gravity, the air and the stabiliser.
};

/// Works out a rigid car's forces, with the code that steps all other cars. Each thread has one.
class ForceFinder {
 public:
  explicit ForceFinder(const Fleet& fleet) : fleet_(fleet), surroundings_(fleet.environment) {}

  /// `body` is the car's among the props, and `on_hull` whether its hull lies on something.
  CarForces find(std::uint32_t car, std::uint32_t body, bool on_hull);

 private:
  const Fleet& fleet_;
  CarSurroundings surroundings_;
  BlockContacts contacts_{};
  ForceRows rows_{};
};

}  // namespace pileup::car
