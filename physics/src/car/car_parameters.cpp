#include "car/car_parameters.h"

#include <algorithm>

#include "ground/ground_index.h"

namespace pileup::car {
namespace {

constexpr double kDefiningRate = 60;
constexpr float kPivotSpeed = 2.5F;      // m/s
constexpr float kStabiliserTorque = 22;  // rad/s^2

/// A tick of relaxation undoes a share c of a line's error, as an implicit spring of stiffness
/// c / (1 - c) per squared tick would. That spring is what stays the same at other rates.
float gain_at_rate(const CarSpec& spec, int iterations, int tick_rate) {
  if (tick_rate == kDefiningRate) return spec.stiffness;
  const double left = exact::pow(1 - 2.0 * spec.stiffness, spec.iterations);
  const double ticks = kDefiningRate / tick_rate;
  const double left_now = left / (left + (1 - left) * ticks * ticks);
  return static_cast<float>(1 - exact::pow(left_now, 1.0 / iterations)) / 2;
}

/// The springs are explicit, so they are capped at what one tick can bear.
WheelModel wheel_model(const CarSpec& spec, float ride_height, float dt) {
  const float stop = std::max(ride_height - spec.suspension, kSkin);
  if (stop >= ride_height) return {.reach = stop, .stop = stop};
  const float rate = 2 * kPi * spec.spring_rate, corner = spec.mass / 4,
              point = corner * spec.bottom_mass;
  const float stiffness = std::min(corner * rate * rate, 0.7F * point / (dt * dt));
  const float damping = std::min(2 * spec.spring_damping * rate * corner, 0.8F * point / dt);
  return {ride_height + corner * kGravity / stiffness, stop, stiffness, damping};
}

std::array<float, kSettingCount> settings_for(const CarSpec& spec, const CarParameters& params,
                                              int tick_rate) {
  const float dt = 1.0F / static_cast<float>(tick_rate),
              point_mass = spec.mass * spec.bottom_mass / 4;
  // Lower rates get more iterations, for the same number a second. Higher rates keep theirs.
  const int iterations =
      std::max(spec.iterations, (spec.iterations * 60 + tick_rate - 1) / tick_rate);

  std::array<float, kSettingCount> s{};
  s[kBottomShare] = mass_share(0, spec.bottom_mass);
  s[kGravityMove] = kGravity * dt * dt;
  s[kInertia] = static_cast<float>(exact::pow(spec.inertia, kDefiningRate / tick_rate));
  s[kDrag] = spec.drag / spec.mass;
  s[kDownforceFront] = spec.downforce_front / (2 * point_mass);
  s[kDownforceRear] = spec.downforce_rear / (2 * point_mass);
  s[kIterations] = static_cast<float>(iterations);
  s[kGain] = gain_at_rate(spec, iterations, tick_rate);
  s[kDriveForce] = spec.drive_force * dt * dt / point_mass;
  s[kPower] = spec.power * dt * dt * dt / point_mass;
  s[kReverse] = spec.reverse * dt;
  s[kFrontDrive] = spec.drive == Drive::kAll ? 0.25F : spec.drive == Drive::kFront ? 0.5F : 0;
  s[kBrake] = spec.brake;
  s[kHandbrake] = spec.handbrake;
  s[kRolling] = spec.rolling_resistance;
  s[kCurvature] = spec.steering;
  s[kCornering] = spec.steering_limit * dt * dt;
  s[kPivot] = spec.turn_in_place ? kPivotSpeed * dt : 0;
  s[kWheelbase] = wheelbase_of(params.rest);
  s[kHalfTrack] = half_track_of(params.rest);
  s[kFrontGrip] = spec.grip;
  s[kRearGrip] = spec.grip * spec.rear_grip;
  s[kReach] = params.wheel.reach;
  s[kStop] = params.wheel.stop;
  s[kSpring] = params.wheel.stiffness * dt * dt / point_mass;
  s[kDamper] = params.wheel.damping * dt / point_mass;
  s[kStabiliser] = spec.stabiliser ? kStabiliserTorque * dt * dt : 0;
  s[kRadius] = params.radius;
  s[kMargin] = kSkin + 0.03F + 8 * s[kGravityMove];
  return s;
}

}  // namespace

CarParameters::CarParameters(const CarSpec& spec, int tick_rate)
    : mass(spec.mass),
      bottom_mass(spec.bottom_mass),
      lines(spec.lines),
      rest(rest_points(spec)),
      ride_height(std::max(spec.wheel_radius, kSkin)),
      limits(spec),
      dent_speed(spec.dent_speed),
      holds_shape(pileup::holds_shape(spec)) {
  wheel = wheel_model(spec, ride_height, 1.0F / static_cast<float>(tick_rate));

  const OrientedBox hull = box_round(rest, {});
  radius = radius_round(hull);
  settings = settings_for(spec, *this, tick_rate);
  flex_kept = static_cast<float>(exact::pow(1 - 2.0 * settings[kGain], settings[kIterations]));
  tall = 2 * hull.half.y + wheel.reach + kHop + 1 > ground::kHeadroom;
}

float CarParameters::radius_round(const OrientedBox& hull) const {
  float farthest = 0;
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner = hull.middle + scaled(corner_side(i), hull.half);
    farthest = std::max(farthest, length(i < 4 ? corner - Vec3{0, wheel.reach + kHop, 0} : corner));
  }
  return farthest + kSkin;
}

}  // namespace pileup::car
