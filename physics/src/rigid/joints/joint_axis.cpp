#include "rigid/joints/joint_axis.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// A speed must pass the end of its piece by this much, or rounding would flick it to and fro.
constexpr float kSpeedTolerance = 0.002F;

}  // namespace

std::array<float, 2> JointAxis::speed_range(Pass pass, float step) const {
  const auto toward = [&](float room) {
    if (room >= 0) return room / step;
    return pass == Pass::kPush ? std::max(kJointPushShare * room / step, -kMaxJointPushSpeed) : 0;
  };
  if (lower == upper) {
    const float speed = position > upper ? toward(upper - position) : -toward(position - lower);
    return {speed, speed};
  }
  return {-toward(position - lower), toward(upper - position)};
}

float JointAxis::spring_impulse(float speed, float step) const {
  return -step * (stiffness * (stretch + step * speed) + damping * speed);
}

float JointAxis::drive_impulse(float speed, float step) const {
  return spring_impulse(speed, step) + (speed < motor_speed ? motor_impulse : -motor_impulse);
}

AxisState JointAxis::next_state(float speed, float step) const {
  using enum AxisState;
  if (lower == upper) return kLowerLimit;
  const bool motorised = motor_impulse > 0;
  const float ahead = position + speed * step;
  if (state == kBelowMotor && !motorised && ahead > lower && ahead < upper) return state;
  const auto [slowest, fastest] = speed_range(Pass::kPush, step);
  const AxisState driven = !motorised               ? kBelowMotor
                           : motor_speed <= slowest ? kLowerLimit
                           : motor_speed >= fastest ? kUpperLimit
                                                    : kAtMotor;
  const float impulse = block->impulse[lane];
  switch (state) {
    case kLowerLimit:
      if (impulse >= drive_impulse(slowest, step)) return state;
      return driven == kLowerLimit ? kAboveMotor : driven;
    case kUpperLimit:
      if (impulse <= drive_impulse(fastest, step)) return state;
      return driven == kUpperLimit ? kBelowMotor : driven;
    case kAtMotor: {
      if (driven != kAtMotor) return driven;
      const float needed = impulse - spring_impulse(motor_speed, step);
      return needed > motor_impulse ? kBelowMotor : needed < -motor_impulse ? kAboveMotor : state;
    }
    case kBelowMotor:
      if (motorised && speed > motor_speed + kSpeedTolerance) return driven;
      break;
    case kAboveMotor:
      if (motorised && speed < motor_speed - kSpeedTolerance) return driven;
      break;
  }
  if (speed < slowest - kSpeedTolerance) return kLowerLimit;
  return speed > fastest + kSpeedTolerance ? kUpperLimit : state;
}

float JointAxis::set_row(float step) const {
  float target = motor_speed, bias = 0, compliance = 0, impulse = block->impulse[lane];
  bool active = true;
  if (state == AxisState::kLowerLimit || state == AxisState::kUpperLimit) {
    const std::size_t end = state == AxisState::kUpperLimit ? 1 : 0;
    target = speed_range(Pass::kRelax, step)[end];
    bias = speed_range(Pass::kPush, step)[end] - target;
  } else if (state != AxisState::kAtMotor) {
    const float at_rest = spring_impulse(0, step) +
                          (state == AxisState::kBelowMotor ? motor_impulse : -motor_impulse);
    const float slope = step * (step * stiffness + damping);
    active = slope > 1e-12F;
    compliance = active ? 1 / slope : 0;
    target = at_rest * compliance;
    if (!active) impulse = at_rest;
  }
  block->target[lane] = target;
  block->bias[lane] = bias;
  block->compliance[lane] = compliance;
  block->active[lane] = active ? 1 : 0;
  return impulse;
}

void JointAxis::begin(float step) {
  // A row that is coasting can see a limit coming, which saves solving the group twice.
  if (state != AxisState::kLowerLimit && state != AxisState::kUpperLimit) {
    state = next_state(block->speeds()[lane], step);
  }
  block->impulse[lane] = set_row(step);
}

void JointAxis::advance(float step) {
  // Only a limit asks anything new of the relaxing pass.
  if (state != AxisState::kLowerLimit && state != AxisState::kUpperLimit) return;
  position += block->speeds()[lane] * step;
  set_row(step);
}

bool JointAxis::review(float step) {
  const AxisState next = next_state(block->speeds()[lane], step);
  if (next == state) return false;
  state = next;
  V3 impulses = block->impulse;
  impulses[lane] = set_row(step);
  block->change_impulse(impulses);
  return true;
}

float JointAxis::limit_impulse(float step) const {
  if (state != AxisState::kLowerLimit && state != AxisState::kUpperLimit) return 0;
  // A motor that has run into a limit may be said to push with any force; take it to have eased
  // off.
  const float borne = block->impulse[lane] - spring_impulse(block->target[lane], step);
  return std::max(std::abs(borne) - motor_impulse, 0.0F);
}

}  // namespace pileup::rigid
