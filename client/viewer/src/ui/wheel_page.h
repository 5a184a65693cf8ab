#pragma once

#include <optional>

#include "input/wheel_calibrator.h"

namespace pileup::viewer::ui {

/// The settings' page for gamepads and steering wheels.
class WheelPage {
 public:
  void draw(DeviceSettings& settings, const SteeringWheel& wheel);

 private:
  void draw_calibration(DeviceSettings& settings, const SteeringWheel& wheel);

  bool preparing_ = false;
  std::optional<WheelCalibrator> calibrator_;
};

}  // namespace pileup::viewer::ui
