// The levels that we import, driven by the autopilot.
#include <utility>

#include "import_testing.h"
#include "pileup/game/sim.h"

namespace pileup {
namespace {

using namespace game;

constexpr std::uint32_t kFieldSize = 20;

GameOptions field_of_cars() {
  GameOptions options;
  options.rules.cars = kFieldSize;
  options.rules.mode = "sandbox";
  return options;
}

void expect_all_lap(const std::string& level, double scale = 1) {
  constexpr double kSlowestPace = 17;  // m/s, with the start.
  LoadedLevel loaded = load_level(level, {.scale = scale});
  const auto ticks =
      static_cast<std::uint64_t>(60 * (*loaded.report.lap_length_m / kSlowestPace + 20));
  const SimReport report = simulate(std::make_shared<const Level>(std::move(loaded.level)),
                                    {.game = field_of_cars(), .ticks = ticks});
  EXPECT_EQ(report.cars_lapped, kFieldSize) << level;
}

/// For a minute, no car's middle may cross a triangle, and the cars must get about.
void expect_roaming(const std::string& level, double scale = 1) {
  SCOPED_TRACE(level);
  LoadedLevel loaded = load_level(level, {.scale = scale});
  ASSERT_GE(loaded.level.spawns.size(), kFieldSize);
  Game game(Venue(std::make_shared<const Level>(std::move(loaded.level)), loaded.ground),
            field_of_cars());
  struct LastSeen {
    CarId car;
    Position position;
    std::uint32_t resets = 0;
  };
  std::vector<LastSeen> seen(kFieldSize);
  double driven = 0;
  for (int tick = 0; tick < 3600; ++tick) {
    game.step();
    const Cars& cars = game.world().cars();
    for (const CarId car : cars.all()) {
      const LastSeen now{car, cars.motion(car).position, cars.resets(car)};
      const LastSeen before = std::exchange(seen.at(car.index), now);
      if (before.car != car || before.resets != now.resets) continue;
      const Vec3 move = now.position - before.position;
      ASSERT_FALSE(loaded.ground->cast_ray(before.position, normalised(move), length(move)))
          << "car " << car.index << " in tick " << tick << " at " << now.position.x << ", "
          << now.position.y << ", " << now.position.z;
      if (cars.grounded_wheels(car) != 0) driven += length(move);
    }
  }
  EXPECT_EQ(game.world().cars().all().size(), kFieldSize);
  EXPECT_GT(driven / kFieldSize, 60);
}

TEST(Driving, BuiltInCircuitAndArena) {
  expect_all_lap("circuit");
  expect_roaming("arena");
}

TEST(Driving, AScaleModelAtTheScaleThatCheckSuggests) {
  SKIP_WITHOUT_DATA();
  expect_all_lap(testing::data_dir() / "circuits/f1tenth/Spielberg_centerline.csv", 5);
}

SimReport six_cars(const std::string& level, const char* mode, double seconds, double scale = 1) {
  GameOptions options;
  options.rules.cars = 6;
  options.rules.mode = mode;
  return simulate(std::make_shared<const Level>(load_level(level, {.scale = scale}).level),
                  {.game = options, .ticks = static_cast<std::uint64_t>(60 * seconds)});
}

TEST(Driving, SixCarsLapTracedEdgesConesAndTheDesert) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path data = std::filesystem::absolute(testing::data_dir());
  const testing::TempDir folder;
  const std::string edge = data / "circuits/kml/mugello_";
  const auto mugello = folder.write(
      "a.toml", "[[ground]]\ncircuit = ['" + edge + "left_3d.kml', '" + edge + "right_3d.kml']");
  EXPECT_EQ(six_cars(mugello, "race", 230).cars_lapped, 6U);
  EXPECT_EQ(six_cars(data / "circuits/cones/fsds_competition_1_cones.csv", "race", 50).cars_lapped,
            6U);
  EXPECT_EQ(six_cars(data / "meshes/desert_race/track-draco.glb", "race", 100).cars_lapped, 6U);
}

TEST(Driving, SixCarsLapTheBuiltInCircuitsWithNoReset) {
  for (const char* level : {"harbour", "quarry"}) {
    const SimReport report = six_cars(level, "race", 115);
    EXPECT_EQ(report.cars_lapped, 6U) << level;
    EXPECT_EQ(report.respawns, 0U) << level;
  }
}

TEST(Driving, AnExpertLapsEightPercentQuickerThanTheBestOfRelease1) {
  SKIP_WITHOUT_DATA();
  // The best of six cars' flying laps.
  for (const auto& [file, seconds] : {std::pair{"tumftm/Norisring.csv", 81.5},
                                      {"tumftm/IMS.csv", 85.8},
                                      {"semicolon/Berlin_2018.csv", 97.4}}) {
    const SimReport report = simulate(
        std::make_shared<const Level>(load_level(testing::data_dir() / "circuits" / file).level),
        {.game = {.rules = {.mode = "race", .cars = 1, .skill = "expert"}}, .ticks = 18'000});
    EXPECT_EQ(report.cars_lapped, 1U) << file;
    EXPECT_LT(report.best_lap_s, 0.92 * seconds) << file;
  }
}

TEST(Driving, SixCarsRoamEachMeshForTwoMinutes) {
  SKIP_WITHOUT_DATA();
  const std::pair<const char*, double> meshes[] = {
      {"recast/nav_test.obj", 2},           {"recast/dungeon.obj", 3},
      {"recast/undulating.obj", 3},         {"truck_town/town_model.gltf", 1},
      {"truck_town_glb/truck_town.glb", 2}, {"desert_race/track-draco.glb", 1},
      {"red_eclipse/dutility.obj", 0.25}};
  for (const auto& [mesh, scale] : meshes) {
    const SimReport report = six_cars(testing::data_dir() / "meshes" / mesh, "sandbox", 120, scale);
    EXPECT_GT(report.mean_speed, 4) << mesh;
    EXPECT_LE(report.respawns, 3U) << mesh;
  }
}

TEST(Driving, NoCarPassesThroughTheGroundOfAMap) {
  SKIP_WITHOUT_DATA();
  const std::filesystem::path folder = testing::data_dir() / "meshes";
  expect_roaming(folder / "recast/nav_test.obj");
  expect_roaming(folder / "recast/dungeon.obj");
  expect_roaming(folder / "recast/undulating.obj", 3);
  expect_roaming(folder / "truck_town/town_model.gltf");
  expect_roaming(folder / "truck_town_glb/truck_town.glb");
  expect_roaming(folder / "desert_race/track-draco.glb");
  expect_roaming(folder / "red_eclipse/dutility.obj", 0.25);
}

}  // namespace
}  // namespace pileup
