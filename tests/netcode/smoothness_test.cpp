// What a player sees on a bad link.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "rig.h"

namespace pileup::netcode {
namespace {

/// Sets a car going along `velocity`, as it stands.
void launch(Cars& cars, CarId car, Vec3 velocity) {
  CarState state = cars.state(car);
  state.velocities.fill(velocity);
  cars.set_state(car, state);
}

/// Counts frames in which a car that drives along +Z is drawn at the wrong pace.
struct PaceMeter {
  void see(const SceneCar* car) {
    const std::optional<double> before = std::exchange(z, std::nullopt);
    if (car == nullptr) return;
    z = car->pose.position.z;
    if (!before) return;
    const double pace = (*z - *before) / kFrameS / car->velocity.z;
    slowest = std::min(slowest, pace);
    fastest = std::max(fastest, pace);
    ++frames;
  }

  std::optional<double> z;
  double slowest = 1, fastest = 1;
  int frames = 0;
};

class SteadyCars : public ::testing::TestWithParam<bool> {};

TEST_P(SteadyCars, AreNeverDrawnFrozenOrGoingBackward) {
  // Enough cars that the far ones come only twice a second, at throttles that let them draw apart.
  std::string cars;
  for (int i = 1; i <= 24; ++i) {
    cars += fmt::format(
        "[[car]]\nname = 'c{}'\nposition = [{}, 0, {}]\nvelocity = [0, 0, 15]\n"
        "controls = [{{ at = 0, throttle = {} }}]\n",
        i, 4 * i, -5 * i, 0.2 + 0.02 * (i % 3));
  }
  NetcodeRig rig(open_ground(cars));
  TestPlayer& player = rig.join({.predict = GetParam(), .faults = kBadLink});
  player.client->set_input({.controls = {.throttle = 0.4F}});
  rig.run(6);
  std::map<std::uint32_t, PaceMeter> meters;
  const std::vector<CarId> all(rig.cars().all().begin(), rig.cars().all().end());
  rig.run(30, [&] {
    for (const CarId car : all) meters[car.index].see(player.scene->find(car));
  });
  for (const auto& [index, meter] : meters) {
    EXPECT_GT(meter.frames, 600) << "car " << index;
    EXPECT_GT(meter.slowest, 0.3) << "car " << index;
    EXPECT_LT(meter.fastest, 1.7) << "car " << index;
  }
  EXPECT_GT(meters[player.car().id.index].slowest, 0.8);
  EXPECT_LT(meters[player.car().id.index].fastest, 1.2);
}

INSTANTIATE_TEST_SUITE_P(PredictingOrNot, SteadyCars, ::testing::Bool());

TEST(Prediction, SteeringShowsOnTheNextFrame) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join({.faults = kBadLink});
  player.client->set_input({.controls = {.throttle = 1}});
  rig.run(4);
  const auto heading = [&] { return heading_of(rotate(player.car().pose.rotation, {0, 0, 1})); };
  const float straight = heading();
  player.client->set_input({.controls = {.throttle = 1, .steer = 1}});
  rig.run(kFrameS / 2);
  EXPECT_EQ(player.car().controls.steer, 1);
  EXPECT_LT(heading(), straight - 1e-6F);
  rig.run(3 * kFrameS);
  EXPECT_LT(heading(), straight - 1e-3F);
  EXPECT_EQ(rig.cars().controls(rig.car_of(player)).steer, 0) << "the server cannot know yet";
}

TEST(Prediction, CorrectionsOnOpenRoadAreUnderFiveCentimetres) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join({.faults = kBadLink});
  ASSERT_TRUE(player.client->session().predicting);
  rig.run(2);
  std::vector<double> corrections;
  std::uint64_t snapshots = 0;
  rig.run(90, [&] {
    // Keys, not a stick: every change is a jump.
    const double time = rig.now();
    const auto steer = static_cast<float>(std::round(std::sin(time * 2.3) * std::sin(time * 0.7)));
    const bool braking = std::fmod(time, 15) > 13;
    player.client->set_input({{braking ? 0.0F : 1.0F, steer, braking ? 1.0F : 0.0F}});
    const NetStats stats = player.client->stats();
    if (std::exchange(snapshots, stats.snapshots) != stats.snapshots) {
      corrections.push_back(stats.correction_m);
    }
  });
  EXPECT_GT(percentile(corrections, 1), 0);
  EXPECT_LT(percentile(corrections, 0.99), 0.05);
  RecordProperty("p99_mm", fmt::format("{:.1f}", percentile(corrections, 0.99) * 1000));
  EXPECT_NEAR(player.client->stats().rtt_ms, 165, 30);
  EXPECT_NEAR(player.client->stats().loss_percent, 5, 4);
}

TEST(Prediction, ACarAlongsideAtSpeedIsDrawnWhereTheServerHasIt) {
  bool go = false;
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{4, 0, 0}}}, [&](Match& match) {
                   if (!std::exchange(go, false)) return;
                   Cars& cars = match.world().cars();
                   for (const CarId car : cars.all()) launch(cars, car, {0, 0, 50});
                 }));
  TestPlayer& player = rig.join({.faults = kBadLink});
  TestPlayer& rival = rig.join({.faults = {.latency_ms = 60}});
  player.client->set_input({.controls = {.throttle = 0.8F}});
  rig.run(1);
  go = true;
  rig.record();
  rig.run(2, [&] { rival.client->set_input({.controls = {.throttle = 0.8F}}); });

  std::vector<std::pair<double, Vec3>> drawn;
  rig.run(10, [&] {
    rival.client->set_input(
        {.controls = {.throttle = std::sin(rig.now() * 2) > -0.6 ? 1.0F : 0.0F}});
    const SceneCar* other = player.scene->find(rig.car_of(rival));
    ASSERT_NE(other, nullptr);
    drawn.emplace_back(player.scene->tick, other->pose.position - player.car().pose.position);
    ASSERT_GT(player.car().velocity.z, 48);
  });
  rig.run(1);
  float worst = 0;
  int alongside = 0;
  for (const auto& [tick, apart] : drawn) {
    const Vec3 truly = rig.truth(rig.car_of(rival), tick) - rig.truth(rig.car_of(player), tick);
    if (length(truly) > 15) continue;
    worst = std::max(worst, length(apart - truly));
    ++alongside;
  }
  EXPECT_GT(alongside, 200);
  EXPECT_LT(worst, 0.5F);
  RecordProperty("worst_mm", static_cast<int>(worst * 1000));
}

/// Two banks with 10 kg planks hinged across the 12 m between them, from z = 20 on.
std::string plank_bridge() {
  std::string toml =
      "[[ground]]\nplane = [40, 40]\n[[ground]]\nplane = [40, 200]\nposition = [0, 0, 132]\n"
      "[[spawn]]\nposition = [0, 0, 0]\n";
  constexpr int kPlanks = 16;
  constexpr double kPitch = 12.0 / kPlanks;
  for (int i = 0; i <= kPlanks; ++i) {
    if (i < kPlanks) {
      toml += fmt::format(
          "[[prop]]\nname = 'p{}'\nbox = [4, 0.1, {}]\nposition = [0, -0.05, {}]\nmass = 10\n", i,
          kPitch - 0.04, 20 + (i + 0.5) * kPitch);
    }
    toml += fmt::format("[[joint]]\ntype = 'hinge'\nanchor = [0, -0.05, {}]\naxis = [1, 0, 0]\n",
                        20 + i * kPitch);
    if (i > 0 && i < kPlanks) toml += fmt::format("a = 'p{}'\n", i - 1);
    toml += fmt::format("b = 'p{}'\n", std::min(i, kPlanks - 1));
  }
  return toml;
}

TEST(Prediction, TheCarStaysOnAPlankBridge) {
  NetcodeRig rig(level_from(plank_bridge()));
  TestPlayer& player = rig.join({.faults = kBadLink});
  rig.run(3);
  rig.record();
  std::vector<std::pair<double, double>> heights;
  ASSERT_TRUE(rig.run_until(
      [&] {
        const SceneCar& car = player.car();
        player.client->set_input({.controls = {.throttle = car.velocity.z < 5 ? 0.6F : 0.0F}});
        if (car.pose.position.z > 17) heights.emplace_back(player.scene->tick, car.pose.position.y);
        return car.pose.position.z > 36;
      },
      20));
  rig.run(1);
  double worst = 0;
  for (const auto& [tick, height] : heights) {
    worst = std::max(worst, std::abs(height - rig.truth(rig.car_of(player), tick).y));
  }
  EXPECT_GT(heights.size(), 100U);
  EXPECT_LT(worst, 0.08);
  EXPECT_GT(player.car().pose.position.y, 0);
  RecordProperty("worst_mm", static_cast<int>(worst * 1000));
}

TEST(Prediction, ACrateThatIsHitMovesAtOnce) {
  NetcodeRig rig(open_ground("[[prop]]\nbox = [1, 1, 1]\nposition = [0, 0.5, 40]\nmass = 20\n"));
  TestPlayer& player = rig.join({.faults = kBadLink});
  rig.run(2);
  player.client->set_input({.controls = {.throttle = 1}});
  const auto crate_z = [&] { return player.scene->props.at(0).pose.position.z; };
  const auto nose_z = [&] { return player.car().pose.position.z + player.car().points[0].z; };
  std::size_t impacts = 0;
  const auto count_impacts = [&] {
    const std::size_t shown = player.scene->impacts.size();
    EXPECT_EQ(player.client->scene().impacts.size(), shown) << "a second scene() in one frame";
    impacts += shown;
  };
  ASSERT_TRUE(rig.run_until([&] { return count_impacts(), crate_z() > 40.05; }));

  EXPECT_LT(nose_z(), crate_z() - 0.5 + 0.3) << "the car is drawn inside the crate";
  EXPECT_GT(nose_z(), crate_z() - 0.5 - 0.5) << "the crate is drawn moving before the hit";
  EXPECT_GT(impacts, 0U);
  const Props& props = rig.server().world().props();
  EXPECT_NEAR(props.pose(props.all()[0]).position.z, 40, 0.01) << "the server is not there yet";
}

TEST(Prediction, BothEndsOfAHeadOnCrashAgreeWithTheServerAfterward) {
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{0.4, 0, 80}, kPi}}));
  const std::array players{&rig.join({.faults = {.latency_ms = 20}}),
                           &rig.join({.faults = {.latency_ms = 200}})};
  const auto drive = [&](Controls controls) {
    for (TestPlayer* player : players) player->client->set_input({controls});
  };
  rig.run(3);
  drive({.throttle = 1});
  ASSERT_TRUE(rig.run_until([&] { return rig.cars().damage(rig.car_of(*players[0])) > 0; }));
  drive({.brake = 1});
  ASSERT_TRUE(rig.run_until([&] {
    return std::ranges::all_of(rig.cars().all(), [&](CarId car) {
      return length(rig.cars().motion(car).velocity) < 0.02F;
    });
  }));
  rig.run(1);

  for (const TestPlayer* player : players) {
    ASSERT_EQ(player->scene->cars.size(), 2U);
    for (const SceneCar& car : player->scene->cars) {
      const CarState truth = rig.cars().state(car.id);
      EXPECT_GT(car.damage, 0);
      for (std::size_t i = 0; i < car.points.size(); ++i) {
        EXPECT_LT(distance(car.pose.position + car.points[i], truth.position + truth.points[i]),
                  0.05);
      }
    }
  }
}

TEST(Inputs, AButtonTappedInASlowFrameFiresOneBall) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join();
  rig.run(2);
  const auto slow_frame = [&] {
    player.stalled = true;
    rig.run(0.3);
    player.stalled = false;
    player.client->update();
  };
  slow_frame();
  player.client->set_input({.buttons = kButtonFire});
  player.client->set_input({});
  for (int frame = 0; frame < 4; ++frame) slow_frame();
  EXPECT_EQ(rig.server().world().props().all().size(), 1U);
}

TEST(Drawing, AResetIsNotDrawnAsASlide) {
  bool reset = false;
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{10, 0, 0}}}, [&](Match& match) {
                   Cars& cars = match.world().cars();
                   if (std::exchange(reset, false)) cars.reset(cars.all()[0], {{0, 0, 6}});
                 }));
  const std::array players{&rig.join({.faults = kBadLink}),
                           &rig.join({.predict = false, .faults = kBadLink}),
                           &rig.join({.faults = kBadLink})};
  rig.run(3);
  reset = true;
  const CarId car = rig.car_of(*players[0]);
  rig.run(2, [&] {
    for (const TestPlayer* player : players) {
      const double z = player->scene->find(car)->pose.position.z;
      ASSERT_TRUE(std::abs(z) < 0.1 || std::abs(z - 6) < 0.1) << z;
    }
  });
  for (const TestPlayer* player : players)
    EXPECT_NEAR(player->scene->find(car)->pose.position.z, 6, 0.1);
}

TEST(Bots, LapWithinThreePercentOfTheirCleanTime) {
  const auto best_lap_s = [](const LinkFaults& faults) {
    NetcodeRig rig(short_circuit());
    TestPlayer& bot = rig.join_and_drive({.predict = false, .draws = false, .faults = faults},
                                         DrivingStyle::kRace);
    const auto lapped = [&] {
      return bot.client->standing() != nullptr && bot.client->standing()->laps >= 2;
    };
    EXPECT_TRUE(rig.run_until(lapped, 120));
    return lapped() ? bot.client->standing()->last_lap_s : 0;
  };
  const double clean = best_lap_s({}), bad = best_lap_s(kBadLink);
  EXPECT_NEAR(bad, clean, clean * 0.03);
  RecordProperty("laps", fmt::format("{:.2f} s clean, {:.2f} s bad", clean, bad));
}

}  // namespace
}  // namespace pileup::netcode
