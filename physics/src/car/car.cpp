#include "pileup/physics/car.h"

#include "car/shape.h"

namespace pileup {

Quat car_rotation(const CarPoints& points) {
  // The bottom four alone give the axes, so that a sloping bonnet or a dented roof tilts nothing.
  const Vec3 forward = (points[0] + points[1]) - (points[2] + points[3]);
  const Vec3 left = (points[0] + points[2]) - (points[1] + points[3]);
  return rotation_facing(forward, cross(forward, left));
}

CarState rigid_car_state(const CarSpec& spec, const Pose& pose, Vec3 velocity, Vec3 spin) {
  CarState state{.position = pose.position, .points = rest_points(spec)};
  for (int i = 0; i < 8; ++i) {
    state.points[i] = rotate(pose.rotation, state.points[i]);
    state.velocities[i] = velocity + cross(spin, state.points[i]);
  }
  return state;
}

}  // namespace pileup
