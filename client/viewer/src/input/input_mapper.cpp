#include "input/input_mapper.h"

#include <algorithm>
#include <cmath>

#include "draw/pick.h"

namespace pileup::viewer {
namespace {

/// In m/s. Slower than this, a car counts as standing.
constexpr float kCreepSpeed = 1;
/// Full locks a second. Keys are all or nothing, so the wheel is turned for them.
constexpr float kSteerRate = 5, kCentreRate = 9;
constexpr float kRadiansPerPixel = 0.005F, kLookRate = 2.4F;
/// A click waits out the server's usual 0.25 s between shots, which would swallow it.
constexpr float kReloadS = 0.3F;
constexpr float kAutoFireS = 0.6F;
constexpr float kAimRange = 45;
constexpr float kLongestFlight = 3, kFlightStep = 0.002F;

Position launch_point(const SceneCar& car) {
  float top = 0;
  for (const Vec3 point : car.points) top = std::max(top, point.y);
  return car.pose.position + Vec3{0, top + kMuzzleHeight, 0};
}

}  // namespace

Input InputMapper::drive(const Devices& devices, const SceneCar& car, float seconds) {
  const float ahead = dot(car.velocity, rotate(car.pose.rotation, {0, 0, 1}));
  const SteeringWheel& wheel = devices.steering_wheel();
  const auto pedal = [&](Action action, WheelControl control) {
    return std::max(devices.amount(action), devices.released() ? 0 : wheel.pedal(control));
  };
  const float go = pedal(Action::kThrottle, WheelControl::kThrottle);
  const float stop = pedal(Action::kBrake, WheelControl::kBrake);
  Input input;
  if (ahead > kCreepSpeed || (go > 0 && stop > 0)) {
    input.controls = {.throttle = go, .brake = stop};
  } else if (ahead < -kCreepSpeed) {
    input.controls = {.throttle = -stop, .brake = go};
  } else {
    input.controls.throttle = go - stop;
  }

  const float wanted = devices.amount(Action::kRight) - devices.amount(Action::kLeft);
  const float step = ((wanted - steer_) * steer_ < 0 ? kCentreRate : kSteerRate) * seconds;
  steer_ = devices.pad_in_use() ? devices.settings().pad.curved(wanted)
                                : steer_ + std::clamp(wanted - steer_, -step, step);
  input.controls.steer = std::clamp(steer_ + wheel.steer(), -1.0F, 1.0F);
  input.controls.handbrake = pedal(Action::kHandbrake, WheelControl::kHandbrake) > 0.5F;
  if (devices.held(Action::kPull)) input.buttons |= kButtonPull;
  if (devices.held(Action::kBoost)) input.buttons |= kFirstCustomButton;
  if (devices.held(Action::kReset)) input.buttons |= kButtonReset;
  return input;
}

FireButton::Shot FireButton::update(const Devices& devices, float seconds) {
  since_shot_s_ += seconds;
  // The frame of the press does not count: it may have been long, and the press at its end.
  held_s_ = devices.held(Action::kFire) && !devices.pressed(Action::kFire) ? held_s_ + seconds : 0;
  clicked_ = clicked_ || devices.pressed(Action::kFire);
  if (held_s_ < kAutoFireS && (!clicked_ || since_shot_s_ < kReloadS)) return Shot::kNone;
  clicked_ = false;
  since_shot_s_ = 0;
  return held_s_ < kAutoFireS ? Shot::kSingle : Shot::kAutomatic;
}

CameraInput camera_input(const Devices& devices, bool flying, float seconds) {
  const auto axis = [&](Action more, Action less) {
    return devices.amount(more) - devices.amount(less);
  };
  CameraInput input;
  input.move = {axis(Action::kRight, Action::kLeft), axis(Action::kFlyUp, Action::kFlyDown),
                axis(Action::kThrottle, Action::kBrake)};
  input.turn = axis(Action::kLookRight, Action::kLookLeft) * kLookRate * seconds;
  input.tilt = axis(Action::kLookUp, Action::kLookDown) * kLookRate * seconds / 2;
  const bool dragging = devices.held(Action::kMouseLook) || (flying && devices.held(Action::kPull));
  if (dragging) {
    input.turn += static_cast<float>(devices.motion().x) * kRadiansPerPixel;
    input.tilt -= static_cast<float>(devices.motion().y) * kRadiansPerPixel;
  }
  input.looking = dragging || input.turn != 0 || input.tilt != 0;
  input.zoom = static_cast<float>(devices.scroll());
  input.look_back = devices.held(Action::kLookBack);
  input.fast = devices.held(Action::kFlyFast);
  return input;
}

Vec3 aim_at(const Scene& scene, const SceneCar& car, const CameraView& view, ScreenPoint point) {
  const Vec3 ray = view.ray(point);
  const Position from = launch_point(car);
  const auto hit = pick(scene, view.eye, ray, kAimRange, Obstacles::kAll);
  return lob_direction(view.eye + ray * hit.value_or(kAimRange) - from, car.velocity);
}

Vec3 lob_direction(Vec3 target, Vec3 car_velocity) {
  Vec3 best;
  float least_excess = INFINITY;
  for (float time = kFlightStep; time < kLongestFlight && least_excess > 0; time += kFlightStep) {
    const Vec3 needed = target / time + Vec3{0, kGravity * time / 2, 0} - car_velocity;
    if (length(needed) - kBallSpeed >= least_excess) continue;
    least_excess = length(needed) - kBallSpeed;
    best = needed;
  }
  return normalised(best);
}

}  // namespace pileup::viewer
