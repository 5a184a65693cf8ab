#include "autopilot/handling.h"

#include <algorithm>

namespace pileup::autopilot {

Handling::Handling(const CarSpec& spec, float pace)
    : mass(spec.mass),
      steering(std::max(spec.steering, 0.01F)),
      steering_limit(std::max(spec.steering_limit, 0.5F)),
      rear_drive(spec.drive == Drive::kRear) {
  Vec3 low, high;
  for (const Vec3 point : rest_points(spec)) {
    low = min(low, point);
    high = max(high, point);
  }
  width = high.x - low.x;
  length = high.z - low.z;

  const float mass_height = std::max(spec.wheel_radius - low.y, 0.1F);
  const float sliding = kGravity * spec.grip * std::min(spec.rear_grip, 1.0F);
  const float tipping = 0.85F * kGravity * width / 2 / mass_height;
  cornering = std::max(pace * std::min({sliding, tipping, steering_limit}), 0.3F);
  if (sliding < tipping)
    downforce = 2 * std::min(spec.downforce_front, spec.downforce_rear) / (spec.mass * kGravity);
  braking = std::max(pace * kGravity * std::min(spec.grip, spec.brake), 0.3F);
}

}  // namespace pileup::autopilot
