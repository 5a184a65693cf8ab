// On SDL's virtual joysticks. They have no force feedback, so this file stands in for those calls.
#include <SDL.h>
#include <gmock/gmock.h>

#include "app/settings.h"
#include "input/input_mapper.h"
#include "input/wheel_calibrator.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"
#include "scenes.h"

namespace {

SDL_HapticCondition last_spring{};
int springs_run = 0;

}  // namespace

extern "C" {
SDL_Haptic* SDL_HapticOpenFromJoystick(SDL_Joystick* joystick) {
  return reinterpret_cast<SDL_Haptic*>(joystick);
}
void SDL_HapticClose(SDL_Haptic* /*haptic*/) {}
int SDL_HapticSetAutocenter(SDL_Haptic* /*haptic*/, int /*autocenter*/) { return 0; }
int SDL_HapticNewEffect(SDL_Haptic* haptic, SDL_HapticEffect* effect) {
  return SDL_HapticUpdateEffect(haptic, 0, effect);
}
int SDL_HapticUpdateEffect(SDL_Haptic* /*haptic*/, int /*effect*/, SDL_HapticEffect* data) {
  last_spring = data->condition;
  return 0;
}
int SDL_HapticRunEffect(SDL_Haptic* /*haptic*/, int /*effect*/, Uint32 /*iterations*/) {
  return ++springs_run, 0;
}
}

namespace pileup::viewer {
namespace {

/// A rim, and pedals on a device of their own that read highest when released.
class VirtualWheel : public ::testing::Test {
 protected:
  static constexpr Sint16 kReleased = 32000, kFloored = -30000;

  void SetUp() override {
    SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
    ASSERT_EQ(SDL_Init(SDL_INIT_GAMECONTROLLER), 0) << SDL_GetError();
    devices_.emplace(settings_.bindings, settings_.devices);
    rim_ = attach("Rim", SDL_JOYSTICK_TYPE_WHEEL);
    pedals_ = attach("Pedals", SDL_JOYSTICK_TYPE_UNKNOWN);
    for (const int axis : {0, 1}) move(pedals_, axis, kReleased);
  }
  void TearDown() override {
    devices_.reset();
    SDL_Quit();
  }

  SDL_Joystick* attach(const char* name, SDL_JoystickType type) {
    SDL_VirtualJoystickDesc device{.version = SDL_VIRTUAL_JOYSTICK_DESC_VERSION,
                                   .type = static_cast<Uint16>(type),
                                   .naxes = 6,
                                   .nbuttons = 15,
                                   .nhats = 1,
                                   .name = name,
                                   .userdata = &rumble_};
    device.Rumble = [](void* rumble, Uint16 heavy, Uint16 light) {
      *static_cast<std::pair<int, int>*>(rumble) = {heavy, light};
      return 0;
    };
    const int index = SDL_JoystickAttachVirtualEx(&device);
    next_frame();
    next_frame();
    return SDL_JoystickFromInstanceID(SDL_JoystickGetDeviceInstanceID(index));
  }
  void next_frame() {
    devices_->begin_frame();
    for (SDL_Event event; SDL_PollEvent(&event);) devices_->handle(event);
    if (calibrator_) calibrator_->watch(devices_->steering_wheel().positions());
  }
  void move(SDL_Joystick* device, int axis, Sint16 position) {
    SDL_JoystickSetVirtualAxis(device, axis, position);
    next_frame();
  }
  void calibrate() {
    calibrator_.emplace(devices_->steering_wheel().positions());
    // The rim swings past the middle, and is nudged while the pedals are pressed.
    for (const Sint16 position :
         std::initializer_list<Sint16>{-5000, -16000, -9000, 2000, 16000, 0, 6000})
      move(rim_, 0, position);
    for (const int axis : {1, 0}) {
      for (const Sint16 position : {kFloored, kReleased}) move(pedals_, axis, position);
    }
    ASSERT_EQ(calibrator_->asking(), WheelControl::kHandbrake);
    calibrator_->skip();
    settings_.devices.calibration = calibrator_->result();
    move(rim_, 0, 0);
  }
  Controls controls() {
    return InputMapper().drive(*devices_, {.velocity = {0, 0, 9}}, 0.02F).controls;
  }

  ViewerSettings settings_;
  std::optional<Devices> devices_;
  std::optional<WheelCalibrator> calibrator_;
  SDL_Joystick *rim_ = nullptr, *pedals_ = nullptr;
  std::pair<int, int> rumble_;
};

TEST_F(VirtualWheel, DoesNothingUntilCalibratedAndThenDrives) {
  move(rim_, 0, 900);
  EXPECT_EQ(controls(), Controls{});
  move(rim_, 0, 0);
  calibrate();
  EXPECT_EQ(controls(), Controls{});
  move(rim_, 0, -8000);
  move(pedals_, 1, kFloored);
  EXPECT_EQ(controls(), (Controls{.throttle = 1, .steer = -0.5F}));
  move(rim_, 0, 30000);
  move(pedals_, 1, kReleased - 1000);
  move(pedals_, 0, 1000);
  EXPECT_EQ(controls().steer, 1);
  EXPECT_EQ(controls().throttle, 0) << "a foot that rests on the pedal";
  EXPECT_NEAR(controls().brake, 0.48, 0.01);

  devices_->release_all();
  EXPECT_EQ(controls().brake, 0) << "in a menu";
  next_frame();
  EXPECT_GT(controls().brake, 0);
  while (SDL_NumJoysticks() > 0 && SDL_JoystickDetachVirtual(SDL_NumJoysticks() - 1) == 0)
    next_frame();
  EXPECT_EQ(controls(), Controls{});
}

TEST_F(VirtualWheel, FollowsItsDeadZoneAndCurve) {
  calibrate();
  settings_.devices.wheel = {.dead_zone = 0.2F, .curve = 1};
  move(rim_, 0, 3000);
  EXPECT_EQ(controls().steer, 0);
  move(rim_, 0, 9600);
  EXPECT_NEAR(controls().steer, 0.25, 1e-4);
}

TEST_F(VirtualWheel, ItsButtonsAndHatCanBeBound) {
  settings_.bindings.bind(Action::kHandbrake, 1, parse_control("Wheel 5").value());
  settings_.bindings.bind(Action::kCamera, 1, parse_control("Wheel left").value());
  SDL_JoystickSetVirtualButton(rim_, 4, 1);
  SDL_JoystickSetVirtualHat(rim_, 0, SDL_HAT_LEFTUP);
  next_frame();
  EXPECT_TRUE(controls().handbrake);
  EXPECT_TRUE(devices_->pressed(Action::kCamera));
}

TEST_F(VirtualWheel, PullsIntoASlideJoltsInACrashAndGoesSlackInTheAir) {
  calibrate();
  Scene scene = scene_on(yard_mesh());
  SceneCar& car = park_car(scene, {});
  scene.own_car = car.id;
  car.velocity = heading_direction(-0.25F) * 40;  // To the right of its nose.
  scene.impacts = {{.a = car.id, .speed = 6}};
  FeedbackModel model;
  devices_->play(model.feel(scene, 0, 0.02F));
  EXPECT_GT(springs_run, 0);
  EXPECT_NEAR(last_spring.center[0], 8000, 10);
  EXPECT_NEAR(last_spring.left_coeff[0], 0.6 * 32767, 10);
  EXPECT_NEAR(rumble_.first, 32767, 10);

  car.pose.position.y += 5;
  scene.impacts.clear();
  devices_->play(model.feel(scene, 0, 2));
  EXPECT_EQ(last_spring.left_coeff[0], 0);
  EXPECT_EQ(rumble_.first, 0);
}

TEST_F(VirtualWheel, AGamepadInUseGetsTheRumbleAndItsOwnDeadZone) {
  SDL_Joystick* pad = attach("Pad", SDL_JOYSTICK_TYPE_GAMECONTROLLER);
  settings_.devices = {.pad = {.dead_zone = 0.5F}, .rumble = 0.5F};
  move(pad, SDL_CONTROLLER_AXIS_LEFTX, 29490);
  EXPECT_NEAR(controls().steer, 0.8, 0.001);
  devices_->play({.buzz = 1});
  EXPECT_EQ(rumble_, std::pair(0, 32767));
}

TEST_F(VirtualWheel, ItsCalibrationIsSavedAndADamagedOneIsNamed) {
  calibrate();
  settings_.devices.pad = {0.25F, 0.125F};
  const testing::TempDir folder;
  EXPECT_EQ(load_settings(folder.write("viewer.toml", settings_toml(settings_))), settings_);
  for (const char* bad :
       {"left = 3", "left = { device = 'a', axis = 0, rest = 5, full = 5 }",
        "left = { axis = 0, rest = 0, full = 5 }", "dead_zone = 1", "rumble = 1"}) {
    EXPECT_THAT([&] { load_settings(folder.write("bad.toml", std::string("[wheel]\n") + bad)); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("bad.toml:2: ")))
        << bad;
  }
}

}  // namespace
}  // namespace pileup::viewer
