// Everybody sees the wrecks that the server has.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "pileup/import/load_level.h"
#include "pileup/physics/detail/crush_map.h"
#include "pileup/recording/verify.h"
#include "pileup/sdk/replay_player.h"
#include "pileup/testing/files.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

constexpr const char* kWall = R"(
    [[ground]]
    box = [200, 4, 2]
    position = [0, 2, 40]
)";

/// What a scene, or the server, has of the damage.
struct Wreckage {
  explicit Wreckage(const Scene& scene) {
    for (const SceneCar& car : scene.cars) crushes[car.id.index] = car.crush;
    for (const SceneProp& prop : scene.props) {
      if (prop.origin) parts.emplace(prop.origin->car.index, prop.origin->part);
    }
  }
  explicit Wreckage(const World& world) {
    for (const CarId car : world.cars().all()) crushes[car.index] = world.cars().crush(car);
    for (const LoosePart& loose : world.loose_parts()) parts.emplace(loose.car.index, loose.part);
  }
  bool operator==(const Wreckage&) const = default;

  std::map<std::uint32_t, Crush> crushes;
  std::set<std::pair<std::uint32_t, CarPart>> parts;
};

TEST(Wrecks, AreTheSameOnABadLinkForALateJoinerAndInTheReplay) {
  const testing::TempDir replays;
  std::optional<Wreckage> truth;
  {
    NetcodeRig rig(open_ground(kWall + std::string(R"(
        [[car]]
        repeat = { i = 5 }
        position = ["8 * i - 20", 0, 10]
        heading = "0.12 * i"
        velocity = ["5 * i", 0, "47 - 6 * i"]
        controls = [{ at = 2, brake = 1 }])")),
                   {.replay_dir = replays.path()});
    const TestPlayer& early = rig.join({.faults = kBadLink});
    rig.run(5);
    const TestPlayer& late = rig.join({.spectate = true});
    rig.run(2);
    truth.emplace(rig.server().world());
    EXPECT_GE(truth->parts.size(), 6U);
    EXPECT_EQ(Wreckage(*early.scene), truth);
    EXPECT_EQ(Wreckage(*late.scene), truth);
    for (const SceneCar& car : late.scene->cars) {
      EXPECT_NEAR(car.damage, rig.cars().damage(car.id), 0.005);
      for (std::size_t i = 0; i < 8; ++i)
        EXPECT_LT(length(car.dents[i] - rig.cars().state(car.id).dents[i]), 0.02);
    }
    for (const SceneProp& prop : early.scene->props)
      EXPECT_LT(distance(prop.pose.position, rig.server().world().props().pose(prop.id).position),
                0.1);
  }
  const std::filesystem::path file = *std::filesystem::directory_iterator(replays.path());
  EXPECT_FALSE(verify_replay(file).first_difference);
  ReplayPlayer replay(file);
  replay.seek(replay.duration() - 0.1);
  EXPECT_EQ(Wreckage(replay.advance(0)), truth);
  replay.seek(0);
  EXPECT_TRUE(Wreckage(replay.advance(0)).parts.empty());
}

TEST(Wrecks, LoseTheirPartsFromEveryScreenInTime) {
  NetcodeRig rig(
      open_ground(kWall + std::string("[[car]]\nposition = [9, 0, 10]\nvelocity = [0, 0, 45]")));
  const TestPlayer& player = rig.join({.faults = kBadLink});
  ASSERT_TRUE(rig.run_until([&] { return !Wreckage(*player.scene).parts.empty(); }));
  rig.run(35);
  EXPECT_TRUE(player.scene->props.empty());
  EXPECT_EQ(Wreckage(*player.scene), Wreckage(rig.server().world()));
}

TEST(Wrecks, LeaveAPartLyingWhenTheMendedCarHangsItsLike) {
  std::optional<double> launch_at;
  NetcodeRig rig(open_ground(kWall), scripted_mode({{{0, 0, 20}}}, [&](Match& match) {
                   if (!launch_at) return;
                   Cars& cars = match.world().cars();
                   const CarId car = cars.all()[0];
                   cars.reset(car, {{*std::exchange(launch_at, {}), 0, 35}});
                   cars.repair(car);
                   CarState state = cars.state(car);
                   state.velocities.fill({0, 0, 20});
                   cars.set_state(car, state);
                 }));
  const TestPlayer& player = rig.join();
  rig.run(2);
  launch_at = 0;
  rig.run(2);
  const PartSet hanging = player.car().crush.hanging;
  rig.run(12);
  ASSERT_EQ(player.car().crush.hanging, 0);
  launch_at = 10;
  rig.run(4);
  ASSERT_NE(player.car().crush.hanging & hanging, 0);
  for (const SceneProp& prop : player.scene->props)
    EXPECT_LT(distance(prop.pose.position, rig.server().world().props().pose(prop.id).position), 1);
}

TEST(Wrecks, ArePredictedAsWellAsSoundCars) {
  bool launch = false;
  NetcodeRig rig(open_ground(kWall), scripted_mode({{{0, 0, 20}, 0.5F}}, [&](Match& match) {
                   if (!std::exchange(launch, false)) return;
                   Cars& cars = match.world().cars();
                   CarState state = cars.state(cars.all()[0]);
                   state.velocities.fill(heading_direction(0.5F) * 45);
                   cars.set_state(cars.all()[0], state);
                 }));
  TestPlayer& player = rig.join({.faults = {.latency_ms = 150}});
  rig.run(2);
  launch = true;
  rig.run(35);
  ASSERT_NE(player.car().crush.lost & 0xF, 0) << "a wheel is off";
  player.client->set_input({{.throttle = -1}});
  rig.run(3);

  std::mt19937 random(1);
  std::vector<double> corrections;
  double travelled = 0;
  for (int turn = 0; turn < 10; ++turn) {
    player.client->set_input({{turn % 2 ? 1.0F : -1.0F, static_cast<float>(random() % 3) - 1}});
    rig.run(2, [&] {
      travelled += length(player.car().velocity) * kFrameS;
      corrections.push_back(player.client->stats().correction_m);
    });
  }
  EXPECT_GT(travelled, 10);
  EXPECT_LT(percentile(corrections, 0.95), 0.01);
}

TEST(Wrecks, OfADerbyOf256StayFreshWithinTheDefaultBandwidth) {
  LoadedLevel arena = load_level("arena");
  NetcodeRig rig(prepare_level(std::move(arena.level), arena.ground),
                 {.settings = {.rules = {.mode = "derby", .seats = 256, .countdown_s = 1}}});
  const TestPlayer& player = rig.join_and_drive({}, DrivingStyle::kRam);
  rig.run(4);
  ASSERT_EQ(rig.cars().all().size(), 256U);
  std::size_t most_parts = 0;
  std::vector<double> lags;
  const std::uint64_t first_update = player.client->stats().car_updates;
  constexpr int kSeconds = 6;
  for (int second = 0; second < kSeconds; ++second) {
    const std::uint64_t before = player.client->stats().bytes_down;
    const Wreckage earlier(rig.server().world());
    rig.run(1);
    EXPECT_LE((player.client->stats().bytes_down - before) * 8,
              ServerSettings{}.client_kbit * 1000);
    most_parts = std::max(most_parts, earlier.parts.size());
    for (const SceneCar& car : player.scene->cars)
      lags.push_back(damage_of(earlier.crushes.at(car.id.index)) - car.damage);
  }
  EXPECT_GT(most_parts, 20U);
  EXPECT_EQ(player.scene->cars.size(), 256U);
  EXPECT_LT(percentile(lags, 0.9), 0.08) << "of the damage that cars had a second before";
  EXPECT_GT(player.client->stats().car_updates - first_update, 256U * 5 * kSeconds / 2);
}

}  // namespace
}  // namespace pileup::netcode
