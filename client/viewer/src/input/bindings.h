#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pileup::viewer {

enum class Action : std::uint8_t {
  kThrottle,
  kBrake,
  kLeft,
  kRight,
  kHandbrake,
  kReset,
  kFire,
  kPull,
  kBoost,
  kCrashAgain,
  kNextOption,
  kTakeOption,
  kCamera,
  kLookBack,
  kMouseLook,
  kLookLeft,
  kLookRight,
  kLookUp,
  kLookDown,
  kNextCar,
  kPreviousCar,
  kFlyUp,
  kFlyDown,
  kFlyFast,
  kMenu,
  kChat,
  kScoreboard,
  kGuide,
  kHud,
  kFullScreen,
  kScreenshot,
  kPause,
  kSeekBack,
  kSeekForward,
  kSlower,
  kFaster,
  kNetGraph,
  kStrainView,
  kCollisionView,
  kJointView,
  kGroundView,
  kTuning,
};
inline constexpr std::size_t kActionCount = static_cast<std::size_t>(Action::kTuning) + 1;

/// A key, a button or half of an axis.
struct DeviceControl {
  enum class Hardware : std::uint8_t {
    kNone,
    kKey,
    kMouse,
    kWheelButton,
    kPadButton,
    kPadAxisUp,
    kPadAxisDown
  };
  /// The ways of a steering wheel's hat count as buttons from this on: up, right, down and left.
  static constexpr int kFirstHatCode = 256;

  Hardware kind = Hardware::kNone;
  int code = 0;  ///< SDL's number for it. Keys go by their place, whatever the layout.

  bool on_pad() const { return kind >= Hardware::kPadButton; }
  bool operator==(const DeviceControl&) const = default;
};

/// Such as "W", "Mouse Left", "Pad a", "Pad leftx-" or "Wheel 5"; empty for no control.
std::string control_name(DeviceControl control);
std::optional<DeviceControl> parse_control(std::string_view name);

/// Its name in the settings file, and in menus.
std::string_view action_key(Action action);
std::string_view action_label(Action action);

class Bindings {
 public:
  using Slots = std::array<DeviceControl, 3>;

  /// The defaults.
  Bindings();

  const Slots& operator[](Action action) const { return slots_[static_cast<std::size_t>(action)]; }
  /// Takes the control from any other action that can apply at the same time.
  void bind(Action action, std::size_t slot, DeviceControl control);
  bool triggers(DeviceControl control, Action action) const;
  bool uses(DeviceControl control) const;
  /// The name of its first control on that kind of device, or else on any.
  std::string hint(Action action, bool on_pad) const;

  bool operator==(const Bindings&) const = default;

 private:
  std::array<Slots, kActionCount> slots_;
};

}  // namespace pileup::viewer
