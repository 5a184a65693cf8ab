#pragma once

#include "rigid/joints/row_block.h"

namespace pileup::rigid {

/// The share of a joint's error that one sub-step removes, and the most speed that it may use.
inline constexpr float kJointPushShare = 0.3F;
inline constexpr float kMaxJointPushSpeed = 4;

/// A row along which a joint is free, but for its limits, its motor and its spring.
///
/// Together those make the impulse a falling, piecewise straight function of the speed. The row
/// is solved as one of the pieces, and moves to the next if the answer lies beyond its end.
struct JointAxis {
  RowBlock* block = nullptr;
  int lane = 0;
  AxisState state = AxisState::kBelowMotor;
  float lower = 0, upper = 0;  ///< Infinite where there is no limit.
  float motor_speed = 0, motor_impulse = 0;
  float stiffness = 0, damping = 0, rest = 0;  ///< Of the spring.
  float position = 0;
  float stretch = 0;  ///< Of the spring at the start of the sub-step.

  /// Sets the row up for a sub-step, at the new `position`. The impulse is not yet applied.
  void begin(float step);
  /// Just before the bodies move.
  void advance(float step);
  /// Moves to the piece that the row's speed and impulse call for. False if it is on it.
  bool review(float step);
  /// The part of the row's impulse that a limit bears.
  float limit_impulse(float step) const;

 private:
  /// The speeds that just reach each limit.
  std::array<float, 2> speed_range(Pass pass, float step) const;
  float spring_impulse(float speed, float step) const;
  float drive_impulse(float speed, float step) const;
  AxisState next_state(float speed, float step) const;
  /// Returns the impulse that the row should now have.
  float set_row(float step) const;
};

}  // namespace pileup::rigid
