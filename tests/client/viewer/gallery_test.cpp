// The gallery, as a player with a mouse meets it.
#include <SDL.h>
#include <gtest/gtest.h>

#include "app/settings.h"
#include "input/input_mapper.h"
#include "pileup/game/game.h"
#include "pileup/import/load_level.h"

namespace pileup::viewer {
namespace {

TEST(FireButton, AClickIsOneShotAndHoldingFiresOn) {
  const Bindings bindings;
  Devices devices(bindings);
  FireButton button;
  const auto frame = [&](float seconds, std::optional<bool> down = {}) {
    devices.begin_frame();
    SDL_Event event{};
    event.type = down == true ? SDL_MOUSEBUTTONDOWN : SDL_MOUSEBUTTONUP;
    event.button.button = SDL_BUTTON_LEFT;
    if (down) devices.handle(event);
    return button.update(devices, seconds);
  };
  using enum FireButton::Shot;
  EXPECT_EQ(frame(1, true), kSingle);
  EXPECT_EQ(frame(0.4F), kNone);
  EXPECT_EQ(frame(0.1F, false), kNone);
  EXPECT_EQ(frame(0.1F, true), kSingle);
  EXPECT_EQ(frame(0.05F, false), kNone);
  EXPECT_EQ(frame(0.05F, true), kNone) << "a double click waits for the gun";
  EXPECT_EQ(frame(0.25F), kSingle);
  EXPECT_EQ(frame(0.4F), kAutomatic);
}

Scene gallery_scene(const game::Game& game) {
  const World& world = game.world();
  const std::shared_ptr<const Level>& level = game.venue().level;
  Scene scene{.level = level, .ground = game.venue().ground, .specs = level->specs};
  for (const CarId id : world.cars().all()) {
    const CarPoints points = world.cars().points(id);
    scene.cars.push_back({.id = id,
                          .pose = {world.cars().motion(id).position, car_rotation(points)},
                          .points = points});
  }
  for (const PropId id : world.props().all().first(level->props.size()))
    scene.props.push_back({id, {level, &level->props[id.index]}, world.props().pose(id)});
  return scene;
}

TEST(Gallery, TwoClicksOnAnyBrickCutIt) {
  const LoadedLevel gallery = load_level("gallery");
  for (const LevelJoint& joint : gallery.level.joints) {
    for (const std::size_t spawn : {0, 1, 2}) {
      Level level = gallery.level;
      level.spawns = {level.spawns[spawn]};
      game::Game game(game::Venue(std::make_shared<const Level>(level), gallery.ground), {});
      const PlayerId player = game.apply(game::JoinCommand{.name = "Ann"}).player;
      const auto run = [&](float seconds) {
        for (int tick = 0; tick < static_cast<int>(seconds * 60); ++tick) game.step();
      };
      run(4);
      for (int click = 0; click < 2; ++click) {
        const Scene scene = gallery_scene(game);
        Camera camera;
        camera.set_lens(ViewerSettings{}.field_of_view, 16.0F / 9);
        camera.update(scene, scene.cars.data(), {}, 0);
        const Position brick = scene.find(game.world().props().find(joint.b))->pose.position;
        const Vec3 aim =
            aim_at(scene, scene.cars[0], camera.view(), camera.view().project(brick).value());
        run(0.25F);  // The way to the server.
        game.set_input(player, {.buttons = kButtonFire, .aim = aim});
        game.step();
        game.set_input(player, {});
        run(2);
      }
      const Joints& joints = game.world().joints();
      EXPECT_TRUE(joints.broken(joints.find(joint.def.name))) << joint.b << " from spawn " << spawn;
    }
  }
}

}  // namespace
}  // namespace pileup::viewer
