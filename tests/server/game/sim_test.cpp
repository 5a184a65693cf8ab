#include "pileup/game/sim.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "fixtures.h"
#include "pileup/base/files.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup::testing {
namespace {

SimReport sim(Level level, const SimOptions& options) {
  return simulate(std::make_shared<const Level>(std::move(level)), options);
}

SimOptions cars_for(std::uint32_t cars, double seconds) {
  return {.game = {.rules = {.cars = cars}}, .ticks = static_cast<std::uint64_t>(seconds * 60)};
}

Level real_level(const std::string& path, double scale = 1) {
  return load_level(data_dir() / path, {.scale = scale}).level;
}

TEST(Sim, TracesFromTickZeroWithSelections) {
  Level level = yard();
  level.props.push_back({box_prop("a \"sign\"", {0, 1.5, 6}, {2, 2, 0.2F})});
  level.joints.push_back(
      {{.name = "nail", .type = JointType::kFixed, .anchor = {0, 2, 6}}, "", "a \"sign\""});
  level.cars.push_back(
      {.name = "a", .script = {{.fire = Vec3{0, 0.1F, 1}}, {.at = 1, .fire = Vec3{0, 0.1F, 1}}}});
  const TempDir dir;
  sim(level, {.ticks = 130, .trace = dir.path() / "trace", .trace_every = 60});

  std::vector<nlohmann::json> lines;
  std::ifstream file(dir.path() / "trace");
  for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
  ASSERT_EQ(lines.size(), 3U);
  EXPECT_EQ(lines[0]["tick"], 0);
  EXPECT_EQ(lines[2]["tick"], 120);
  ASSERT_EQ(lines[0]["cars"]["a"]["points"].size(), 8U);
  EXPECT_NEAR(lines[0]["cars"]["a"]["points"][0][2].get<double>(), 2, 1e-4);
  EXPECT_EQ(lines[0]["props"]["a \"sign\""]["position"].dump(), "[0.0,1.5,6.0]");
  EXPECT_EQ(lines[0]["props"]["a \"sign\""]["rotation"].dump(), "[0.0,0.0,0.0,1.0]");
  EXPECT_TRUE(lines[0]["cars"]["a"]["selected"].is_null());
  EXPECT_EQ(lines[1]["cars"]["a"]["selected"], "a \"sign\"");
  EXPECT_EQ(lines[1]["props"].size(), 1U);
  EXPECT_EQ(lines[1]["balls"].size(), 1U);
  EXPECT_EQ(lines[1]["joints"]["nail"]["broken"], false);
  EXPECT_EQ(lines[2]["joints"]["nail"]["broken"], true);
}

TEST(Sim, ReportsItsFiguresAndPlots) {
  Level level = ring();
  level.name = "<b>&";
  const TempDir dir;
  SimOptions options = cars_for(3, 25);
  options.plot = dir.path() / "plot.svg";
  const auto json = nlohmann::json::parse(to_json(sim(level, options)));
  EXPECT_EQ(json["ticks"], 1500);
  EXPECT_EQ(json["cars"], 3);
  EXPECT_EQ(json["cars_lapped"], 3);
  EXPECT_EQ(json["respawns"], 0);
  EXPECT_NEAR(json["best_lap_s"].get<double>(), 15, 3);
  EXPECT_EQ(json["simd"], instruction_sets().front());
  EXPECT_GT(json["ms_mean"], 0);
  EXPECT_GT(json["ms_p99"], 0);

  const std::string svg = read_file(options.plot, 1 << 24);
  EXPECT_TRUE(has(svg, "&lt;b&gt;&amp;") && has(svg, ">Camber<") && has(svg, "speed, m/s"));
  EXPECT_FALSE(has(svg, "nan") || has(svg, "inf"));
}

TEST(Sim, GivesOneHashOnEveryInstructionSetAndThreadCount) {
  SimOptions options = cars_for(70, 5);
  const std::uint64_t hash = sim(ring(), options).hash;
  options.game.world.threads = 2;
  for (const std::string& simd : instruction_sets()) {
    options.game.world.simd = simd;
    EXPECT_EQ(sim(ring(), options).hash, hash) << simd;
  }
  ++options.ticks;
  EXPECT_NE(sim(ring(), options).hash, hash);
}

TEST(Sim, SaysWhenAFileCannotBeWritten) {
  const TempDir dir;
  EXPECT_THROW(sim(yard(), {.ticks = 1, .trace = dir.path() / "no/such"}), InputError);
  EXPECT_THROW(sim(yard(), {.ticks = 1, .plot = dir.path()}), InputError);
  EXPECT_THROW(sim(yard(), {.ticks = 1, .trace_every = 0}), InputError);
  EXPECT_THROW(sim(yard(), {.ticks = 9, .trace = "/dev/full"}), std::runtime_error);
}

/// Runs until all 20 cars have lapped, and gives the best lap.
double expect_twenty_cars_lap(Level level) {
  Table table(std::move(level), Rules{.cars = 20});
  const auto all_lapped = [&] { return table.game.standings().back().laps > 0; };
  EXPECT_TRUE(table.run_until(all_lapped, 360));
  EXPECT_LE(table.game.respawns(), 1U);
  return table.game.standings().front().best_lap_s;
}

TEST(RealCircuits, TwentyCarsLapAllSixteen) {
  SKIP_WITHOUT_DATA();
  int circuits = 0;
  for (const auto& entry : std::filesystem::directory_iterator(data_dir() / "circuits/tumftm")) {
    if (entry.path().extension() != ".csv") continue;
    SCOPED_TRACE(entry.path().stem());
    const double best_lap_s = expect_twenty_cars_lap(load_level(entry.path()).level);
    if (entry.path().stem() == "Monza") {
      EXPECT_LT(best_lap_s, 200);
    }
    ++circuits;
  }
  EXPECT_EQ(circuits, 16);
}

TEST(RealCircuits, TwentyCarsLapTheHillsTheModelAndTheStreets) {
  SKIP_WITHOUT_DATA();
  expect_twenty_cars_lap(real_level("circuits/3d/mount_panorama_bounds_3d.csv"));
  expect_twenty_cars_lap(real_level("circuits/f1tenth/Spielberg_centerline.csv", 10));
  expect_twenty_cars_lap(real_level("circuits/semicolon/Berlin_2018.csv"));
}

TEST(RealCircuits, AThousandCarsKeepMovingOnSpa) {
  SKIP_WITHOUT_DATA();
  const SimReport report = sim(real_level("circuits/tumftm/Spa.csv"), cars_for(1000, 40));
  EXPECT_EQ(report.cars, 1000U);
  EXPECT_GT(report.mean_speed, 18);
  EXPECT_LT(report.respawns, 10U);
}

TEST(BuiltInLevels, TwentyCarsLapTheCircuit) {
  expect_twenty_cars_lap(load_level("circuit").level);
}

TEST(BuiltInLevels, TheArenaIsADerbyThatEnds) {
  Table table(load_level("arena").level, Rules{.cars = 12});
  EXPECT_EQ(table.game.round().mode, "derby");
  EXPECT_TRUE(table.run_until(Phase::kResults, 290));
}

}  // namespace
}  // namespace pileup::testing
