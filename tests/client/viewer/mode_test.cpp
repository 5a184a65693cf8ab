// How what a mode shows is drawn and answered.
#include <SDL_events.h>
#include <gtest/gtest.h>

#include "art/level_model.h"
#include "draw/draw_list_builder.h"
#include "scenes.h"
#include "ui/mode_display.h"
#include "ui/words.h"

namespace pileup::viewer {
namespace {

TEST(Markers, AZonesFenceStandsOnTheGroundAtItsRadius) {
  Scene scene = scene_on(yard_mesh());
  scene.markers = {{.position = {0, 1.5, 30}, .radius = 10}};
  const CameraView view{.eye = {0, 5, 0}};
  DrawListBuilder builder;
  const std::vector<OverlayVertex>& fence = builder.build(scene, view, {}, 0).overlay.triangles;
  ASSERT_FALSE(fence.empty());
  double lowest = 9;
  for (const OverlayVertex& vertex : fence) {
    EXPECT_NEAR(std::hypot(vertex.position.x, vertex.position.z - 30), 10, 0.01);
    lowest = std::min(lowest, view.eye.y + vertex.position.y);
  }
  EXPECT_NEAR(lowest, 0, 0.01);
}

TEST(Cargo, TurnsWithItsCar) {
  Scene scene = scene_on(yard_mesh());
  SceneCar& car = park_car(scene, {0, 0, 10});
  car.pose.rotation = rotation_about({0, 1, 0}, kPi / 2);
  car.effects.cargo = {{.size = {1, 2, 1}, .offset = {0, 1, 2}, .round = true}};
  DrawListBuilder builder;
  const ShapeInstance drawn = builder.build(scene, {}, {}, 0).shapes[kBallModel].instances.at(0);
  EXPECT_LT(length(drawn.centre - (car.pose.position - Position{} + Vec3{2, 1, 0})), 0.001);
  EXPECT_EQ(drawn.scale, (Vec3{0.5F, 1, 0.5F}));
}

TEST(Teams, DecideTheResultAndTheOwnIsAlwaysShown) {
  Scene scene;
  scene.teams = {{3, "Red", {}, 2, 1}, {2, "Blue", {}, 1, 2}, {1, "Green", {}, 0, 3}};
  EXPECT_EQ(ui::result_title(scene), "Red wins");
  EXPECT_EQ(ui::team_rows(scene, 1, 2),
            (std::vector<const Team*>{&scene.teams[2], &scene.teams[0]}));
  scene.teams[1].place = 1;
  EXPECT_EQ(ui::result_title(scene), "A draw");
}

TEST(ChoicePanel, TakesADigitThatIsAnOptionAndIsBoundToNothing) {
  Bindings bindings;
  bindings.bind(Action::kHandbrake, 1, *parse_control("1"));
  Devices devices(bindings);
  ui::ChoicePanel panel;
  const auto press = [&](SDL_Scancode key) {
    devices.begin_frame();
    SDL_Event event{};
    event.type = SDL_KEYDOWN;
    event.key.keysym.scancode = key;
    devices.handle(event);
    return panel.take_input({1, "Which side?", {"Red", "Blue"}}, devices);
  };
  EXPECT_EQ(press(SDL_SCANCODE_1), std::nullopt);
  EXPECT_EQ(press(SDL_SCANCODE_3), std::nullopt);
  EXPECT_EQ(press(SDL_SCANCODE_2), 1U);
}

TEST(MapBounds, FrameThePlayOnGroundThatIsFarLarger) {
  Level level{.mesh = yard_mesh(), .spawns = {{{20, 0, 0}}}};
  EXPECT_EQ(map_bounds(level, Ground(level.mesh)).min.x, -100);
  for (Position& vertex : level.mesh.vertices) vertex = {vertex.x * 10, 0, vertex.z * 10};
  EXPECT_EQ(map_bounds(level, Ground(level.mesh)).min.x, -80);
}

}  // namespace
}  // namespace pileup::viewer
