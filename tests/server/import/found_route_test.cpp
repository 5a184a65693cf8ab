// Roads that are found on bare meshes, and what `check` learns by driving.
#include <fmt/format.h>

#include "import_testing.h"
#include "pileup/import/check.h"

namespace pileup {
namespace {

/// OBJ faces between two ellipses, each of radius 100 by 60 plus its offset, at their heights.
std::string oval_strip(double inner, double outer, double inner_y, double outer_y,
                       int segments = 60) {
  std::string text;
  for (int i = 0; i < segments; ++i) {
    for (const auto& [step, far] : {std::pair{0, false}, {0, true}, {1, true}, {1, false}}) {
      const double angle = std::numbers::pi * (i + step) / 30, offset = far ? outer : inner;
      text += fmt::format("v {} {} {}\n", (100 + offset) * std::cos(angle), far ? outer_y : inner_y,
                          (60 + offset) * std::sin(angle));
    }
    text += "f -4 -3 -2 -1\n";
  }
  return text;
}

const std::string kMeadow =
    "usemtl grass\nv -400 0 -400\nv -400 0 400\nv 400 0 400\nv 400 0 -400\nf -4 -3 -2 -1\n";
constexpr double kOvalLap = 510.5;

TEST(FoundRoute, FollowsALoopByItsNameMaterialOrWalls) {
  const std::string ring = oval_strip(-5, 5, 0.02, 0.02);
  const std::string meshes[] = {
      kMeadow + "usemtl Asphalt.001\n" + ring, kMeadow + "o RaceTrack\nusemtl m\n" + ring,
      kMeadow + "usemtl m\n" + ring, ring,
      oval_strip(-55, 30, 0, 0) + oval_strip(-5, -5, 0, 1) + oval_strip(5, 5, 0, 1)};
  for (const std::string& mesh : meshes) {
    SCOPED_TRACE(&mesh - meshes);
    const LoadedLevel loaded = load_level_from_memory("a.obj", mesh);
    EXPECT_TRUE(loaded.level.route.races_only && loaded.level.route.closed);
    EXPECT_NEAR(loaded.report.lap_length_m.value_or(0), kOvalLap, 10);
    expect_open_road(loaded);
  }
}

TEST(FoundRoute, CrossesAShortGapAndMakesAStageOfARoadWithEnds) {
  const auto road_of = [](int segments) {
    return load_level_from_memory(
        "a.obj", kMeadow + "usemtl road\n" + oval_strip(-5, 5, 0.02, 0.02, segments));
  };
  EXPECT_NEAR(road_of(59).report.lap_length_m.value_or(0), kOvalLap, 10);
  const LoadedLevel stage = road_of(45);
  EXPECT_FALSE(stage.level.route.closed);
  EXPECT_NEAR(stage.report.lap_length_m.value_or(0), 0.75 * kOvalLap - 30, 15);
}

TEST(FoundRoute, IsNotMadeUpOnOpenGroundOrOverALevelsOwn) {
  const std::string pond = oval_strip(-40, 120, 0, 0);
  EXPECT_THAT(load_level_from_memory("a.obj", pond).level.route.points, IsEmpty());
  const testing::TempDir folder;
  folder.write("a.obj", oval_strip(-5, 5, 0, 0));
  const Route own = load_level(folder.write("a.toml",
                                            "[[ground]]\nmesh = 'a.obj'\n[route]\nclosed = "
                                            "false\npoints = [[100, 0, 0], [99, 0, 9]]"))
                        .level.route;
  EXPECT_EQ(own.points.size(), 2U);
  EXPECT_FALSE(own.races_only);
}

TEST(FoundRoute, StartsAtAMarkedSpawnAndRunsItsWay) {
  const testing::TempDir folder;
  folder.write("a.obj", oval_strip(-5, 5, 0, 0));
  for (const int way : {-1, 1}) {
    const Route route =
        load_level(
            folder.write("a.toml", fmt::format("[[ground]]\nmesh = 'a.obj'\n[[spawn]]\nposition = "
                                               "[0, 0, 60]\nheading = '{}deg'",
                                               90 * way)))
            .level.route;
    EXPECT_LT(distance(route.points.at(0).position, {0, 0, 60}), 3);
    EXPECT_GT(way * (route.points[1].position.x - route.points[0].position.x), 2);
  }
}

TEST(Spawns, OnAMeshStandBackFromItsEdgesAndFaceItsMiddle) {
  const LoadedLevel loaded = load_level_from_memory(
      "a.obj", "v -30 0 -30\nv -30 0 30\nv 30 0 30\nv 30 0 -30\nf 1 2 3 4\n");
  for (std::size_t i = 0; i < 16; ++i) {
    const Spawn& spawn = loaded.level.spawns.at(i);
    EXPECT_LT(std::max(std::abs(spawn.position.x), std::abs(spawn.position.z)), 23);
    EXPECT_GE(dot(heading_direction(spawn.heading), Position{} - spawn.position), -0.01);
  }
}

TEST(Check, WarnsOfWhatGoesWrongOnADrive) {
  const testing::TempDir folder;
  const auto check = [&](const std::string& text) {
    return import::check_level({.level = folder.write("a.toml", text)});
  };
  const std::string stage =
      "[[ground]]\nplane = [60, 600]\n[route]\nclosed = false\npoints = [[0, 0, -100], [0, 0, "
      "200]]\n";
  EXPECT_THAT(check(stage), HasSubstr("Nothing looks wrong"));
  EXPECT_THAT(check(stage + "[[ground]]\nbox = [60, 4, 1]\nposition = [0, 0, 50]"),
              HasSubstr("on a test lap the car"));
  EXPECT_THAT(check("[[ground]]\nplane = [90, 90]\nsurface = 'ice'\nrotation = { axis = [1, 0, 0], "
                    "angle = 0.3 }\n[[spawn]]"),
              HasSubstr("fell off the world"));
  EXPECT_THAT(import::check_level({.level = "gallery"}), HasSubstr("Nothing looks wrong"));
  const std::string hung =
      "[[ground]]\nplane = [90, 90]\n[[prop]]\nname = 'sign'\nbox = [1, 1, 1]\nposition = [0, 9, "
      "0]\n"
      "[[joint]]\nname = 'hook'\ntype = 'ball'\nb = 'sign'\nbreak_force = ";
  EXPECT_THAT(check(hung + "500"), HasSubstr("Nothing looks wrong"));
  EXPECT_THAT(check(hung + "50"), HasSubstr("the joint \"hook\" at (0, 9, 0) broke"));
}

TEST(Check, WarnsOfPropsThatDoNotFitATick) {
  const testing::TempDir folder;
  const auto check = [&](const std::string& repeat, const std::string& position) {
    const std::string text =
        "[[ground]]\nplane = [400, 400]\n[[spawn]]\nposition = [100, 0, 100]\n"
        "[[prop]]\nbox = [1, 1, 1]\nrepeat = " +
        repeat + "\nposition = " + position;
    return import::check_level({.level = folder.write("a.toml", text)});
  };
  EXPECT_THAT(check("{ x = 8, y = 3, z = 8 }", "['x', 'y + 0.5', 'z']"),
              HasSubstr("Nothing looks wrong"));
  EXPECT_THAT(check("{ x = 20, y = 3, z = 20 }", "['x', 'y + 0.5', 'z']"),
              HasSubstr("need more than a tick"));
  EXPECT_THAT(check("{ i = 1000 }", "[7, 0.6, 9]"),
              HasSubstr("the props round (7, 1, 9) need more"));
}

}  // namespace
}  // namespace pileup
