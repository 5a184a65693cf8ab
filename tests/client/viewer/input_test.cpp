#include <SDL.h>
#include <gmock/gmock.h>

#include "app/profile.h"
#include "app/spec_toml.h"
#include "app/start_screen.h"
#include "input/input_mapper.h"
#include "pileup/base/files.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"
#include "scenes.h"
#include "ui/chat.h"

namespace pileup::viewer {
namespace {

SDL_Event key_event(SDL_Scancode place, bool down, SDL_Keycode meaning = 0) {
  SDL_Event event{};
  event.type = down ? SDL_KEYDOWN : SDL_KEYUP;
  event.key.keysym = {place, meaning};
  return event;
}

SDL_Event text_event(std::string_view text) {
  SDL_Event event{};
  event.type = SDL_TEXTINPUT;
  text.copy(event.text.text, sizeof event.text.text - 1);
  return event;
}

TEST(Bindings, NoDefaultTakesAControlFromAnother) {
  const Bindings defaults;
  Bindings rebound;
  for (std::size_t i = 0; i < kActionCount; ++i) {
    const auto action = static_cast<Action>(i);
    EXPECT_FALSE(defaults.hint(action, false).empty()) << action_key(action);
    for (std::size_t slot = 0; slot < 3; ++slot) {
      EXPECT_EQ(parse_control(control_name(defaults[action][slot])), defaults[action][slot]);
      rebound.bind(action, slot, defaults[action][slot]);
    }
  }
  EXPECT_EQ(rebound, defaults);
}

TEST(Bindings, RebindingMovesAControl) {
  Bindings bindings;
  const DeviceControl w = parse_control("W").value();
  bindings.bind(Action::kHandbrake, 0, w);
  EXPECT_TRUE(bindings.triggers(w, Action::kHandbrake));
  EXPECT_FALSE(bindings.triggers(w, Action::kThrottle));
  EXPECT_EQ(bindings.hint(Action::kThrottle, false), "Up");
  EXPECT_FALSE(parse_control("Pad leftx"));
}

TEST(Devices, ATapWithinOneFrameCountsInThatFrameAlone) {
  const Bindings bindings;
  Devices devices(bindings);
  devices.handle(key_event(SDL_SCANCODE_R, true));
  devices.handle(key_event(SDL_SCANCODE_R, false));
  EXPECT_TRUE(devices.held(Action::kReset));
  devices.begin_frame();
  EXPECT_FALSE(devices.held(Action::kReset));
}

TEST(Devices, AGamepadComesSteersAndGoes) {
  SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
  ASSERT_EQ(SDL_Init(SDL_INIT_GAMECONTROLLER), 0) << SDL_GetError();
  const Bindings bindings;
  Devices devices(bindings);
  const auto next_frame = [&] {
    devices.begin_frame();
    for (SDL_Event event; SDL_PollEvent(&event);) devices.handle(event);
  };
  const int index = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0);
  next_frame();
  SDL_Joystick* pad = SDL_JoystickFromInstanceID(SDL_JoystickGetDeviceInstanceID(index));
  ASSERT_NE(pad, nullptr);
  next_frame();
  SDL_JoystickSetVirtualAxis(pad, SDL_CONTROLLER_AXIS_LEFTX, 2000);
  next_frame();
  EXPECT_EQ(devices.amount(Action::kRight), 0);
  SDL_JoystickSetVirtualAxis(pad, SDL_CONTROLLER_AXIS_LEFTX, -24000);
  SDL_JoystickSetVirtualButton(pad, SDL_CONTROLLER_BUTTON_A, 1);
  next_frame();
  EXPECT_NEAR(devices.amount(Action::kLeft), 0.7, 0.01);
  EXPECT_TRUE(devices.held(Action::kHandbrake));
  EXPECT_TRUE(devices.pad_in_use());
  SDL_JoystickDetachVirtual(index);
  next_frame();
  EXPECT_EQ(devices.amount(Action::kLeft), 0);
  EXPECT_FALSE(devices.held(Action::kHandbrake));
  SDL_Quit();
}

TEST(InputMapper, OneKeyBrakesAndThenReverses) {
  const Bindings bindings;
  Devices devices(bindings);
  devices.handle(key_event(SDL_SCANCODE_S, true));
  InputMapper driver;
  EXPECT_EQ(driver.drive(devices, {.velocity = {0, 0, 9}}, 0.02F).controls, (Controls{.brake = 1}));
  EXPECT_EQ(driver.drive(devices, {}, 0.02F).controls, (Controls{.throttle = -1}));
  EXPECT_EQ(driver.drive(devices, {.velocity = {0, 0, -9}}, 0.02F).controls,
            (Controls{.throttle = -1}));
}

TEST(InputMapper, AKeyStartsToSteerAtOnceAndSoonReachesFullLock) {
  const Bindings bindings;
  Devices devices(bindings);
  devices.handle(key_event(SDL_SCANCODE_D, true));
  InputMapper driver;
  EXPECT_NEAR(driver.drive(devices, {}, 0.02F).controls.steer, 0.1, 1e-5);
  EXPECT_EQ(driver.drive(devices, {}, 0.25F).controls.steer, 1);
}

TEST(Aim, ABallFallsOnWhatIsUnderThePointer) {
  for (const Vec3 velocity : {Vec3{}, Vec3{4, 0, 6}}) {
    Scene scene = scene_on(yard_mesh());
    SceneCar& car = park_car(scene, {});
    car.velocity = velocity;
    place_prop(scene, {3, 1, 14.5}, {}, Motion::kMoving);
    const CameraView view = view_from({0, 3, -6}, {0, 1, 0});
    const Position target{3, 1, 14};
    const Vec3 launch = aim_at(scene, car, view, *view.project(target)) * kBallSpeed + velocity;
    const Position muzzle = car.pose.position + Vec3{0, car.points[4].y + kMuzzleHeight, 0};
    const float time = 14 / launch.z;
    EXPECT_LT(distance(muzzle + launch * time - Vec3{0, kGravity * time * time / 2, 0}, target),
              0.1);
  }
}

TEST(ChatBox, TypesWholeLettersAndNotTheKeyThatOpenedIt) {
  ui::ChatBox chat;
  chat.open();
  chat.handle(text_event("t"));
  chat.handle(key_event(SDL_SCANCODE_T, false));
  chat.handle(text_event("olé ü"));
  chat.handle(key_event(SDL_SCANCODE_BACKSPACE, true, SDLK_BACKSPACE));
  chat.handle(text_event("%s"));
  EXPECT_EQ(chat.handle(key_event(SDL_SCANCODE_RETURN, true, SDLK_RETURN)), "olé %s");
  EXPECT_FALSE(chat.typing());
}

TEST(ConnectForm, OneServersPasswordIsNotSentToTheNext) {
  ConnectForm form{.address = "first", .password = "sesame"};
  form.prepare();
  form.prepare();
  EXPECT_EQ(form.password, "sesame");
  form.address = "second";
  form.prepare();
  EXPECT_EQ(form.password, "");
  form.address = "third";
  form.password = "sesame";
  form.prepare();
  EXPECT_EQ(form.password, "sesame");
}

TEST(ViewerSettings, SurviveBeingSaved) {
  ViewerSettings settings{.name = "Zoë \"Z\" \\",
                          .colour = Colour{1, 2, 254},
                          .car = "racer",
                          .quality = Quality::kMedium,
                          .full_screen = true,
                          .name_tags = false,
                          .miles = true,
                          .field_of_view = 71.5F,
                          .ui_scale = 0.6F,
                          .volume = 0};
  for (int i = 0; i < 12; ++i) settings.remember_server("[::1]:" + std::to_string(i % 10));
  settings.bindings.bind(Action::kFire, 1, parse_control("\\").value());
  settings.bindings.bind(Action::kThrottle, 0, parse_control("Space").value());
  const testing::TempDir folder;
  EXPECT_EQ(load_settings(folder.write("viewer.toml", settings_toml(settings))), settings);
  EXPECT_EQ(settings.recent.size(), ViewerSettings::kMostRecent);
  EXPECT_EQ(settings.recent[0], "[::1]:1");
}

TEST(ViewerSettings, AFaultIsNamedWithItsLine) {
  const testing::TempDir folder;
  for (const auto& [text, message] :
       {std::pair{"format = 2", "viewer.toml:1: format: this file is from a newer release"},
        {"\nvolume = 7", ":2: volume: expected a number from 0 to 1"},
        {"volume = nan", ":1: volume: expected a number"},
        {"volum = 1", ":1: volum: there is no such setting"},
        {"name = 4", "name: expected text"},
        {"colour = \"red\"", "colour: expected a colour"},
        {"[bindings]\nthrotle = []", ":2: throtle: expected an action, such as throttle"},
        {"[bindings]\nfire = [\"Banana\"]", ":2: fire: expected controls"},
        {"\n\nname = \"open", "viewer.toml:3: "}}) {
    const auto file = folder.write("viewer.toml", text);
    EXPECT_THAT([&] { load_settings(file); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)));
  }
}

TEST(Profile, SavesWhatThePlayerChangedButNotTheCommandLine) {
  const testing::TempDir folder;
  const auto file = folder.write("viewer.toml", "name = \"saved\"");
  Profile profile({.client = {.data_dir = folder.path()}, .name = "flag"});
  EXPECT_EQ(profile.settings().name, "flag");
  profile.settings().car = "truck";
  profile.save();
  profile.settings().miles = true;
  profile.save();
  EXPECT_EQ(load_settings(file), (ViewerSettings{.name = "saved", .car = "truck", .miles = true}));
}

TEST(Profile, NeverWritesOverAFileThatItCouldNotRead) {
  const testing::TempDir folder;
  const auto file = folder.write("viewer.toml", "format = 9");
  Profile profile({.client = {.data_dir = folder.path()}});
  EXPECT_THAT(profile.problem(), ::testing::HasSubstr("newer release"));
  profile.settings().miles = true;
  profile.save();
  EXPECT_EQ(read_file(file, 100), "format = 9");
}

TEST(Tuning, ASavedKindLoadsUnchangedInALevel) {
  std::vector<CarSpec> specs = built_in_specs();
  specs.push_back({.name = "my car",
                   .points = rest_points({}),
                   .lines = kAllLines & ~line_bit(0, 7),
                   .grip = 1.2345678F,
                   .downforce_rear = 3});
  const testing::TempDir folder;
  for (const CarSpec& spec : specs) {
    const auto file =
        folder.write("level.toml", "[[ground]]\nplane = [40, 40]\n" + spec_toml(spec));
    EXPECT_THAT(load_level(file.string()).level.specs, ::testing::Contains(spec)) << spec.name;
  }
}

}  // namespace
}  // namespace pileup::viewer
