#pragma once

#include <SDL_haptic.h>

#include <map>
#include <memory>
#include <utility>

#include "input/device_settings.h"

union SDL_Event;

namespace pileup::viewer {

/// By device GUID and axis. An axis that has not yet moved is missing.
using AxisPositions = std::map<std::pair<std::string, int>, int>;

/// A steering wheel and its pedals, which may be separate devices and can come and go.
class SteeringWheel {
 public:
  /// `settings` must outlive this.
  explicit SteeringWheel(const DeviceSettings& settings) : settings_(settings) {}

  /// Takes SDL's joystick events, and ignores others.
  void handle(const SDL_Event& event);

  /// From -1 to 1, which is full right.
  float steer() const;
  /// From 0 to 1.
  float pedal(WheelControl control) const;
  const AxisPositions& positions() const { return positions_; }
  bool connected() const { return !joysticks_.empty(); }
  /// Whether the calibration names this device.
  bool uses(SDL_JoystickID device) const;
  /// The device that steers; null if it is not there.
  SDL_Joystick* rim() const;

  /// Pulls the rim toward `centre`, from -1 to 1, with a `stiffness` from 0 to 1. It goes slack
  /// unless this is called every frame.
  void pull(float centre, float stiffness);

 private:
  struct OpenJoystick {
    std::string guid;
    std::unique_ptr<SDL_Joystick, decltype(&SDL_JoystickClose)> handle{nullptr, SDL_JoystickClose};
    std::unique_ptr<SDL_Haptic, decltype(&SDL_HapticClose)> motor{nullptr, SDL_HapticClose};
    bool motor_sought = false;
    int spring = -1;  ///< Its effect's id.
  };

  const AxisTravel& travel(WheelControl control) const {
    return settings_.calibration[static_cast<std::size_t>(control)];
  }
  float share(WheelControl control) const;

  const DeviceSettings& settings_;
  std::map<SDL_JoystickID, OpenJoystick> joysticks_;
  AxisPositions positions_;
};

}  // namespace pileup::viewer
