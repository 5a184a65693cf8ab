#include "input/steering_wheel.h"

#include <SDL.h>

namespace pileup::viewer {
namespace {

/// A foot rests on a pedal, and a worn one does not come all the way back.
constexpr AxisResponse kPedalResponse{.dead_zone = 0.04F};
/// So that the motor lets go if the program hangs.
constexpr Uint32 kSpringMs = 500;

}  // namespace

void SteeringWheel::handle(const SDL_Event& event) {
  if (event.type == SDL_JOYDEVICEADDED) {
    OpenJoystick added;
    added.handle.reset(SDL_JoystickOpen(event.jdevice.which));
    if (!added.handle) return;
    std::array<char, 33> guid{};
    SDL_JoystickGetGUIDString(SDL_JoystickGetGUID(added.handle.get()), guid.data(), guid.size());
    added.guid = guid.data();
    const SDL_JoystickID id = SDL_JoystickInstanceID(added.handle.get());
    joysticks_.try_emplace(id, std::move(added));
  } else if (event.type == SDL_JOYDEVICEREMOVED && joysticks_.contains(event.jdevice.which)) {
    const std::string& guid = joysticks_.at(event.jdevice.which).guid;
    std::erase_if(positions_, [&](const auto& entry) { return entry.first.first == guid; });
    joysticks_.erase(event.jdevice.which);
  } else if (event.type == SDL_JOYAXISMOTION && joysticks_.contains(event.jaxis.which)) {
    positions_[{joysticks_.at(event.jaxis.which).guid, event.jaxis.axis}] = event.jaxis.value;
  }
}

float SteeringWheel::share(WheelControl control) const {
  const AxisTravel& axis = travel(control);
  const auto position = positions_.find({axis.device, axis.axis});
  if (position == positions_.end()) return 0;
  return static_cast<float>(position->second - axis.rest) /
         static_cast<float>(axis.full - axis.rest);
}

float SteeringWheel::steer() const {
  const AxisResponse& response = settings_.wheel;
  return response.curved(response.past_dead_zone(share(WheelControl::kRight)) -
                         response.past_dead_zone(share(WheelControl::kLeft)));
}

float SteeringWheel::pedal(WheelControl control) const {
  return kPedalResponse.past_dead_zone(share(control));
}

bool SteeringWheel::uses(SDL_JoystickID device) const {
  const auto found = joysticks_.find(device);
  return found != joysticks_.end() &&
         std::ranges::count(settings_.calibration, found->second.guid, &AxisTravel::device) != 0;
}

SDL_Joystick* SteeringWheel::rim() const {
  for (const auto& [id, joystick] : joysticks_) {
    if (joystick.guid == travel(WheelControl::kLeft).device) return joystick.handle.get();
  }
  return nullptr;
}

// A spring, and not a force: the device runs it at its own high rate, and no driver's idea of which
// way is positive can send the rim to its stop.
void SteeringWheel::pull(float centre, float stiffness) {
  SDL_Joystick* device = rim();
  const float strength = stiffness * settings_.force_feedback;
  if (device == nullptr) return;
  OpenJoystick& joystick = joysticks_.at(SDL_JoystickInstanceID(device));
  if (strength > 0 && !std::exchange(joystick.motor_sought, true)) {
    SDL_InitSubSystem(SDL_INIT_HAPTIC);
    joystick.motor.reset(SDL_HapticOpenFromJoystick(device));
    if (joystick.motor) SDL_HapticSetAutocenter(joystick.motor.get(), 0);
  }
  SDL_Haptic* motor = joystick.motor.get();
  if (motor == nullptr) return;

  const AxisTravel& side = travel(centre < 0 ? WheelControl::kLeft : WheelControl::kRight);
  const auto turn = static_cast<float>(side.full - side.rest) * std::abs(centre);
  SDL_HapticEffect effect{};
  SDL_HapticCondition& spring = effect.condition;
  spring.type = SDL_HAPTIC_SPRING;
  spring.direction.type = SDL_HAPTIC_STEERING_AXIS;
  spring.length = kSpringMs;
  spring.center[0] = static_cast<Sint16>(side.rest + static_cast<int>(turn));
  spring.left_coeff[0] = spring.right_coeff[0] = static_cast<Sint16>(strength * SDL_MAX_SINT16);
  spring.left_sat[0] = spring.right_sat[0] = static_cast<Uint16>(strength * SDL_MAX_UINT16);
  if (joystick.spring < 0) {
    joystick.spring = SDL_HapticNewEffect(motor, &effect);
    if (joystick.spring < 0) return joystick.motor.reset();  // It can only rumble.
  } else {
    SDL_HapticUpdateEffect(motor, joystick.spring, &effect);
  }
  SDL_HapticRunEffect(motor, joystick.spring, 1);
}

}  // namespace pileup::viewer
