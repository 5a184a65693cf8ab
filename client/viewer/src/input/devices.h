#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "input/bindings.h"
#include "input/feedback.h"
#include "input/steering_wheel.h"

union SDL_Event;

namespace pileup::viewer {

/// Window coordinates, from the top left.
struct Pointer {
  int x = 0, y = 0;
};

/// The keyboard, the mouse, all gamepads and a steering wheel, as their events leave them.
class Devices {
 public:
  /// Both must outlive this.
  explicit Devices(const Bindings& bindings, const DeviceSettings& settings = kDefaultSettings)
      : bindings_(bindings), settings_(settings), steering_wheel_(settings) {}

  /// Forgets the last frame's presses and mouse movement.
  void begin_frame();
  /// Opens and closes gamepads as they come and go. Returns the control that went down, if any.
  std::optional<DeviceControl> handle(const SDL_Event& event);
  /// As if everything had been let go: for when a menu takes over.
  void release_all();

  /// From 0 to 1. A tap that is over within the frame still counts in it.
  float amount(Action action) const;
  bool held(Action action) const { return amount(action) > 0.5F; }
  bool pressed(Action action) const;
  /// From 1 to 9, if such a key went down that no action is bound to; else 0.
  int pressed_digit() const;

  bool pad_in_use() const { return pad_in_use_; }
  /// Empty until the mouse moves, and while a gamepad is in use.
  std::optional<Pointer> pointer() const { return pad_in_use_ ? std::nullopt : pointer_; }
  Pointer motion() const { return motion_; }
  int scroll() const { return scroll_; }

  const DeviceSettings& settings() const { return settings_; }
  const SteeringWheel& steering_wheel() const { return steering_wheel_; }
  /// Whether release_all() was called in this frame.
  bool released() const { return released_; }
  /// Call it every frame. It goes to the gamepad in use, or else to the steering wheel.
  void play(const Feedback& feedback);

 private:
  static constexpr int kNoPad = -1;
  static inline const DeviceSettings kDefaultSettings;
  std::optional<DeviceControl> handle_wheel_buttons(const SDL_Event& event);
  std::optional<DeviceControl> set(int pad, DeviceControl control, float amount);

  const Bindings& bindings_;
  const DeviceSettings& settings_;
  SteeringWheel steering_wheel_;
  std::map<std::tuple<int, DeviceControl::Hardware, int>, float> down_;  ///< By pad, then control.
  std::vector<DeviceControl> pressed_;
  std::optional<Pointer> pointer_;
  Pointer motion_;
  int scroll_ = 0;
  int last_pad_ = kNoPad;
  bool pad_in_use_ = false, released_ = false;
};

}  // namespace pileup::viewer
