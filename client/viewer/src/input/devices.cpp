#include "input/devices.h"

#include <SDL_events.h>

#include <algorithm>
#include <utility>

namespace pileup::viewer {
namespace {

/// So that a motor stops if the program hangs.
constexpr Uint32 kRumbleMs = 200;

}  // namespace

void Devices::begin_frame() {
  pressed_.clear();
  motion_ = {};
  scroll_ = 0;
  released_ = false;
}

std::optional<DeviceControl> Devices::handle(const SDL_Event& event) {
  using enum DeviceControl::Hardware;
  steering_wheel_.handle(event);
  switch (event.type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
      if (event.key.repeat) break;
      return set(kNoPad, {kKey, event.key.keysym.scancode}, event.type == SDL_KEYDOWN);
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
      pointer_ = {event.button.x, event.button.y};
      return set(kNoPad, {kMouse, event.button.button}, event.type == SDL_MOUSEBUTTONDOWN);
    case SDL_MOUSEMOTION:
      pointer_ = {event.motion.x, event.motion.y};
      motion_ = {motion_.x + event.motion.xrel, motion_.y + event.motion.yrel};
      break;
    case SDL_MOUSEWHEEL: scroll_ += event.wheel.y; break;
    case SDL_CONTROLLERBUTTONDOWN:
    case SDL_CONTROLLERBUTTONUP:
      return set(event.cbutton.which, {kPadButton, event.cbutton.button},
                 event.type == SDL_CONTROLLERBUTTONDOWN);
    case SDL_CONTROLLERAXISMOTION: {
      const SDL_ControllerAxisEvent& axis = event.caxis;
      if (steering_wheel_.uses(axis.which)) break;  // SDL takes some wheels for gamepads.
      const auto past_dead_zone = [&](int position) {
        return settings_.pad.past_dead_zone(static_cast<float>(position) / SDL_JOYSTICK_AXIS_MAX);
      };
      const auto up = set(axis.which, {kPadAxisUp, axis.axis}, past_dead_zone(axis.value));
      const auto down = set(axis.which, {kPadAxisDown, axis.axis}, past_dead_zone(-axis.value));
      return up ? up : down;
    }
    case SDL_CONTROLLERDEVICEADDED: SDL_GameControllerOpen(event.cdevice.which); break;
    case SDL_CONTROLLERDEVICEREMOVED:
      SDL_GameControllerClose(SDL_GameControllerFromInstanceID(event.cdevice.which));
      pad_in_use_ = false;
      break;
    case SDL_JOYDEVICEREMOVED:
      std::erase_if(down_, [&](const auto& entry) {
        return std::get<0>(entry.first) == event.jdevice.which;
      });
      break;
    case SDL_JOYBUTTONDOWN:
    case SDL_JOYBUTTONUP:
    case SDL_JOYHATMOTION: return handle_wheel_buttons(event);
    default: break;
  }
  return std::nullopt;
}

std::optional<DeviceControl> Devices::handle_wheel_buttons(const SDL_Event& event) {
  constexpr auto kButton = DeviceControl::Hardware::kWheelButton;
  const SDL_JoystickID device = event.jdevice.which;
  if (SDL_GameControllerFromInstanceID(device) != nullptr) return std::nullopt;
  if (event.type != SDL_JOYHATMOTION)
    return set(device, {kButton, event.jbutton.button}, event.type == SDL_JOYBUTTONDOWN);
  std::optional<DeviceControl> pressed;
  for (int way = 0; way < 4; ++way) {
    const bool down = (event.jhat.value >> way & 1) != 0;
    if (const auto control = set(device, {kButton, DeviceControl::kFirstHatCode + way}, down))
      pressed = control;
  }
  return pressed;
}

void Devices::play(const Feedback& feedback) {
  steering_wheel_.pull(feedback.centre, pad_in_use_ ? 0 : feedback.stiffness);
  const auto level = [&](float share) {
    return static_cast<Uint16>(share * settings_.rumble * SDL_MAX_UINT16);
  };
  if (SDL_Joystick* device =
          pad_in_use_ ? SDL_JoystickFromInstanceID(last_pad_) : steering_wheel_.rim())
    SDL_JoystickRumble(device, level(feedback.jolt), level(feedback.buzz), kRumbleMs);
}

void Devices::release_all() {
  released_ = true;
  down_.clear();
  pressed_.clear();
}

float Devices::amount(Action action) const {
  float most = 0;
  for (const auto& [key, value] : down_) {
    if (bindings_.triggers({std::get<1>(key), std::get<2>(key)}, action))
      most = std::max(most, value);
  }
  return most == 0 && pressed(action) ? 1 : most;
}

bool Devices::pressed(Action action) const {
  return std::any_of(pressed_.begin(), pressed_.end(),
                     [&](DeviceControl control) { return bindings_.triggers(control, action); });
}

int Devices::pressed_digit() const {
  for (const DeviceControl control : pressed_) {
    const int digit = control.code - SDL_SCANCODE_1 + 1;
    if (control.kind == DeviceControl::Hardware::kKey && digit >= 1 && digit <= 9 &&
        !bindings_.uses(control))
      return digit;
  }
  return 0;
}

std::optional<DeviceControl> Devices::set(int pad, DeviceControl control, float amount) {
  const std::tuple key{pad, control.kind, control.code};
  const float before = std::exchange(down_[key], amount);
  if (amount == 0) down_.erase(key);
  if (amount <= 0.5F || before > 0.5F) return std::nullopt;
  pressed_.push_back(control);
  pad_in_use_ = control.on_pad();
  last_pad_ = pad;
  return control;
}

}  // namespace pileup::viewer
