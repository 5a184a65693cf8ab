#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace pileup::viewer {

/// What the axes of a steering wheel and its pedals can do.
enum class WheelControl : std::uint8_t { kLeft, kRight, kThrottle, kBrake, kHandbrake };
inline constexpr std::array<std::string_view, 5> kWheelControlKeys{"left", "right", "throttle",
                                                                   "brake", "handbrake"};

/// A stretch of one axis, in SDL's units. Either end may be the greater.
struct AxisTravel {
  std::string device;  ///< Its GUID; empty if the control has no axis.
  int axis = 0;
  int rest = 0, full = 0;
  bool operator==(const AxisTravel&) const = default;
};

using WheelCalibration = std::array<AxisTravel, kWheelControlKeys.size()>;

/// How an axis answers.
struct AxisResponse {
  static constexpr float kMostDeadZone = 0.5F;

  float dead_zone = 0;  ///< The share of its travel that does nothing.
  float curve = 0;      ///< Of steering: 0 is linear, and 1 goes with the square of the travel.

  /// Both take and give a share of the travel: from 0 to 1, and from -1 to 1.
  float past_dead_zone(float share) const {
    return std::clamp((share - dead_zone) / (1 - dead_zone), 0.0F, 1.0F);
  }
  float curved(float share) const { return share * (1 - curve + curve * std::abs(share)); }
  bool operator==(const AxisResponse&) const = default;
};

struct DeviceSettings {
  AxisResponse pad{0.12F, 0.6F};
  AxisResponse wheel;
  float force_feedback = 0.6F;  ///< From 0 to 1, as is the rumble.
  float rumble = 1;
  WheelCalibration calibration;
  bool operator==(const DeviceSettings&) const = default;
};

}  // namespace pileup::viewer
