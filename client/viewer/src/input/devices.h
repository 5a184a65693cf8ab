#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "input/bindings.h"

union SDL_Event;

namespace pileup::viewer {

/// Window coordinates, from the top left.
struct Pointer {
  int x = 0, y = 0;
};

/// The keyboard, the mouse and all gamepads, as their events leave them.
class Devices {
 public:
  /// `bindings` must outlive this.
  explicit Devices(const Bindings& bindings) : bindings_(bindings) {}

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
  int wheel() const { return wheel_; }

 private:
  static constexpr int kNoPad = -1;
  std::optional<DeviceControl> set(int pad, DeviceControl control, float amount);

  const Bindings& bindings_;
  std::map<std::tuple<int, DeviceControl::Hardware, int>, float> down_;  ///< By pad, then control.
  std::vector<DeviceControl> pressed_;
  std::optional<Pointer> pointer_;
  Pointer motion_;
  int wheel_ = 0;
  bool pad_in_use_ = false;
};

}  // namespace pileup::viewer
