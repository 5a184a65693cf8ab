#pragma once

#include <optional>

#include "input/steering_wheel.h"

namespace pileup::viewer {

/// Learns which axis does what, and how far it travels, as the player moves one control at a time.
class WheelCalibrator {
 public:
  /// `rest` has the rim centred and the pedals released.
  explicit WheelCalibrator(AxisPositions rest) : rest_(std::move(rest)) {}

  /// A control is taken once its axis has gone out and come back.
  void watch(const AxisPositions& positions);
  /// Leaves the control without an axis.
  void skip();

  /// Empty when all are done.
  std::optional<WheelControl> asking() const;
  /// Whether the control has moved far enough to be let go.
  bool moved() const;
  const WheelCalibration& result() const { return result_; }

 private:
  bool taken(const AxisTravel& travel) const;

  AxisPositions rest_;
  WheelCalibration result_;
  std::size_t next_ = 0;
  AxisTravel farthest_;
};

}  // namespace pileup::viewer
