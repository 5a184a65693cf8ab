#include "input/bindings.h"

#include <SDL_gamecontroller.h>
#include <SDL_keyboard.h>

#include <algorithm>

namespace pileup::viewer {
namespace {

using enum DeviceControl::Hardware;

/// When an action applies, as bits.
constexpr unsigned kDriving = 1, kFlying = 2, kReplaying = 4, kAlways = 7;

struct ActionInfo {
  std::string_view key, label;
  unsigned applies;
  std::array<std::string_view, 3> defaults;
};

constexpr std::array<ActionInfo, kActionCount> kActions{{
    {"throttle", "Accelerate", kAlways, {"W", "Up", "Pad righttrigger+"}},
    {"brake", "Brake, reverse", kAlways, {"S", "Down", "Pad lefttrigger+"}},
    {"left", "Steer left", kAlways, {"A", "Left", "Pad leftx-"}},
    {"right", "Steer right", kAlways, {"D", "Right", "Pad leftx+"}},
    {"handbrake", "Handbrake", kDriving, {"Space", "", "Pad a"}},
    {"reset", "Reset the car", kDriving, {"R", "", "Pad b"}},
    {"fire", "Shoot", kDriving, {"Mouse Left", "F", "Pad rightshoulder"}},
    {"pull", "Pull", kDriving, {"Mouse Right", "G", "Pad leftshoulder"}},
    {"boost", "Boost", kDriving, {"Left Shift", "", "Pad leftstick"}},
    {"crash_again", "Show the crash again", kDriving, {"V", "", "Pad rightstick"}},
    {"next_option", "Choice: next option", kDriving | kFlying, {"", "", "Pad dpright"}},
    {"take_option", "Choice: take the option", kDriving | kFlying, {"", "", "Pad dpleft"}},
    {"camera", "Change camera", kAlways, {"C", "", "Pad y"}},
    {"look_back", "Look back", kAlways, {"B", "", "Pad x"}},
    {"mouse_look", "Look with the mouse", kAlways, {"Mouse Middle", "Left Alt", ""}},
    {"look_left", "Look left", kAlways, {"J", "", "Pad rightx-"}},
    {"look_right", "Look right", kAlways, {"L", "", "Pad rightx+"}},
    {"look_up", "Look up", kAlways, {"I", "", "Pad righty-"}},
    {"look_down", "Look down", kAlways, {"K", "", "Pad righty+"}},
    {"next_car", "Watch the next car", kAlways, {"N", "", "Pad dpup"}},
    {"previous_car", "Watch the previous car", kAlways, {"P", "", "Pad dpdown"}},
    {"fly_up", "Fly up", kFlying | kReplaying, {"E", "", "Pad rightshoulder"}},
    {"fly_down", "Fly down", kFlying | kReplaying, {"Q", "", "Pad leftshoulder"}},
    {"fly_fast", "Fly fast", kFlying | kReplaying, {"Left Shift", "", "Pad leftstick"}},
    {"menu", "Menu", kAlways, {"Escape", "", "Pad start"}},
    {"chat", "Chat", kAlways, {"T", "Return", ""}},
    {"scoreboard", "Scoreboard", kAlways, {"Tab", "", "Pad back"}},
    {"guide", "Key guide", kAlways, {"F1", "", ""}},
    {"hud", "Hide the display", kAlways, {"F2", "", ""}},
    {"full_screen", "Full screen", kAlways, {"F11", "", ""}},
    {"screenshot", "Screenshot", kAlways, {"F12", "", ""}},
    {"pause", "Replay: pause", kReplaying, {"Space", "", "Pad a"}},
    {"seek_back", "Replay: back 5 s", kReplaying, {",", "", "Pad dpleft"}},
    {"seek_forward", "Replay: on 5 s", kReplaying, {".", "", "Pad dpright"}},
    {"slower", "Replay: slower", kReplaying, {"-", "", "Pad b"}},
    {"faster", "Replay: faster", kReplaying, {"=", "", "Pad rightstick"}},
    {"net_graph", "Network graph", kAlways, {"F3", "", ""}},
    {"strain_view", "Show points and strain", kAlways, {"F4", "", ""}},
    {"collision_view", "Show collision shapes", kAlways, {"F5", "", ""}},
    {"joint_view", "Show joints", kAlways, {"F6", "", ""}},
    {"ground_view", "Show the ground mesh", kAlways, {"F7", "", ""}},
    {"tuning", "Tune the car", kAlways, {"F8", "", ""}},
}};

constexpr std::array<std::string_view, 5> kMouseButtons{"Mouse Left", "Mouse Middle", "Mouse Right",
                                                        "Mouse 4", "Mouse 5"};

constexpr std::array<std::string_view, 4> kHatWays{"Wheel up", "Wheel right", "Wheel down",
                                                   "Wheel left"};

std::optional<DeviceControl> parse_pad_control(std::string name) {
  if (const int button = SDL_GameControllerGetButtonFromString(name.c_str()); button >= 0) {
    return DeviceControl{kPadButton, button};
  }
  if (!name.ends_with('+') && !name.ends_with('-')) return std::nullopt;
  const auto kind = name.back() == '+' ? kPadAxisUp : kPadAxisDown;
  name.pop_back();
  const int axis = SDL_GameControllerGetAxisFromString(name.c_str());
  return axis >= 0 ? std::optional(DeviceControl{kind, axis}) : std::nullopt;
}

}  // namespace

std::string control_name(DeviceControl control) {
  const auto on_pad = [](const char* name, const char* suffix) {
    return name ? std::string("Pad ") + name + suffix : std::string();
  };
  switch (control.kind) {
    case kNone: break;
    case kKey: return SDL_GetScancodeName(static_cast<SDL_Scancode>(control.code));
    case kMouse:
      if (control.code < 1 || control.code > static_cast<int>(kMouseButtons.size())) break;
      return std::string(kMouseButtons[control.code - 1]);
    case kWheelButton:
      if (control.code < DeviceControl::kFirstHatCode)
        return "Wheel " + std::to_string(control.code + 1);
      return std::string(kHatWays.at(control.code - DeviceControl::kFirstHatCode));
    case kPadButton:
      return on_pad(
          SDL_GameControllerGetStringForButton(static_cast<SDL_GameControllerButton>(control.code)),
          "");
    case kPadAxisUp:
    case kPadAxisDown:
      return on_pad(
          SDL_GameControllerGetStringForAxis(static_cast<SDL_GameControllerAxis>(control.code)),
          control.kind == kPadAxisUp ? "+" : "-");
  }
  return {};
}

std::optional<DeviceControl> parse_control(std::string_view name) {
  if (name.empty()) return DeviceControl{};
  if (name.starts_with("Pad ")) return parse_pad_control(std::string(name.substr(4)));
  for (int code = 0;
       name.starts_with("Wheel ") && code < DeviceControl::kFirstHatCode + std::ssize(kHatWays);
       ++code) {
    if (control_name({kWheelButton, code}) == name) return DeviceControl{kWheelButton, code};
  }
  const auto button = std::ranges::find(kMouseButtons, name) - kMouseButtons.begin();
  if (button != std::ssize(kMouseButtons)) {
    return DeviceControl{kMouse, static_cast<int>(button) + 1};
  }
  const SDL_Scancode key = SDL_GetScancodeFromName(std::string(name).c_str());
  if (key == SDL_SCANCODE_UNKNOWN) return std::nullopt;
  return DeviceControl{kKey, key};
}

std::string_view action_key(Action action) {
  return kActions[static_cast<std::size_t>(action)].key;
}

std::string_view action_label(Action action) {
  return kActions[static_cast<std::size_t>(action)].label;
}

Bindings::Bindings() {
  for (std::size_t action = 0; action < kActionCount; ++action) {
    for (std::size_t slot = 0; slot < slots_[action].size(); ++slot) {
      slots_[action][slot] = parse_control(kActions[action].defaults[slot]).value();
    }
  }
}

void Bindings::bind(Action action, std::size_t slot, DeviceControl control) {
  const auto index = static_cast<std::size_t>(action);
  for (std::size_t other = 0; other < kActionCount; ++other) {
    if ((kActions[other].applies & kActions[index].applies) == 0) continue;
    std::replace(slots_[other].begin(), slots_[other].end(), control, DeviceControl{});
  }
  slots_[index].at(slot) = control;
}

bool Bindings::triggers(DeviceControl control, Action action) const {
  const Slots& slots = (*this)[action];
  return control != DeviceControl{} &&
         std::find(slots.begin(), slots.end(), control) != slots.end();
}

bool Bindings::uses(DeviceControl control) const {
  return std::ranges::any_of(
      slots_, [&](const Slots& slots) { return std::ranges::count(slots, control) != 0; });
}

std::string Bindings::hint(Action action, bool on_pad) const {
  DeviceControl best;
  for (const DeviceControl control : (*this)[action]) {
    if (control == DeviceControl{}) continue;
    if (control.on_pad() == on_pad) return control_name(control);
    if (best == DeviceControl{}) best = control;
  }
  return control_name(best);
}

}  // namespace pileup::viewer
