// Clocks, stalls, and what the timing of inputs can and cannot gain.
#include <gtest/gtest.h>

#include "rig.h"

namespace pileup::netcode {
namespace {

/// A predicting player, who drives in a circle, and one who only interpolates.
class InputTiming : public ::testing::Test {
 protected:
  void start(const LinkFaults& faults, double clock_rate = 1) {
    driver = &rig.join({.faults = faults}, clock_rate);
    watcher = &rig.join({.spectate = true, .faults = faults}, clock_rate);
    driver->client->set_input({.controls = {.throttle = 0.4F, .steer = 0.3F}});
    rig.run(10);
    usual = measure(5);
  }

  /// Means, in ms, against the server's own tick.
  struct Offsets {
    double behind = 0;  ///< Of the picture.
    double ahead = 0;   ///< Of the predicted car.
  };
  Offsets measure(double seconds) {
    Offsets sum;
    int frames = 0;
    rig.run(seconds, [&] {
      const auto tick = static_cast<double>(game_of(rig.server()).tick());
      sum.behind += (tick - watcher->scene->tick) * 1000 / 60;
      sum.ahead += (driver->scene->tick - tick) * 1000 / 60;
      ++frames;
    });
    return {sum.behind / frames, sum.ahead / frames};
  }

  void expect_usual(double seconds, double within_ms) {
    const Offsets now = measure(seconds);
    ASSERT_TRUE(driver->playing() && watcher->playing());
    EXPECT_NEAR(now.behind, usual.behind, within_ms);
    EXPECT_NEAR(now.ahead, usual.ahead, within_ms);
  }

  void stall(const std::function<void(bool)>& set_stalled) {
    double drawn = 0;
    const auto never_backward = [&] {
      EXPECT_GE(watcher->scene->tick, std::exchange(drawn, watcher->scene->tick));
    };
    set_stalled(true);
    rig.run(3, never_backward);
    set_stalled(false);
    rig.run(2, never_backward);
    expect_usual(0.2, 25);
    EXPECT_LT(driver->client->stats().correction_m, 0.05);
    EXPECT_GT(length(driver->car().velocity), 2);
  }

  NetcodeRig rig{open_ground()};
  TestPlayer* driver = nullptr;
  TestPlayer* watcher = nullptr;
  Offsets usual;
};

constexpr LinkFaults kFairLink{.latency_ms = 80, .jitter_ms = 10};

TEST_F(InputTiming, RecoversTwoSecondsAfterTheServerStalls) {
  start(kFairLink);
  stall([&](bool stalled) { rig.server_stalled = stalled; });
  EXPECT_GT(rig.server().stats().skipped_ticks, 0U);
}

TEST_F(InputTiming, RecoversTwoSecondsAfterTheClientStalls) {
  start(kFairLink);
  stall([&](bool stalled) { driver->stalled = watcher->stalled = stalled; });
}

TEST_F(InputTiming, RecoversTwoSecondsAfterTheLinkStalls) {
  start(kFairLink);
  stall([&](bool stalled) { driver->cut_off = watcher->cut_off = stalled; });
}

TEST_F(InputTiming, TheDelayIsShortOnACleanLinkAndGrowsWithJitter) {
  start({});
  EXPECT_LT(usual.behind, 80);
  EXPECT_LT(usual.ahead, 70);
  const double clean_ms = watcher->client->stats().delay_ms;
  TestPlayer& shaken = rig.join({.spectate = true, .faults = {.latency_ms = 100, .jitter_ms = 60}});
  rig.run(5);
  EXPECT_GT(shaken.client->stats().delay_ms, clean_ms + 25);
}

TEST_F(InputTiming, FollowsAClockThatDriftsByOneSecond) {
  start(kFairLink, 1.005);
  for (int i = 0; i < 10; ++i) expect_usual(20, 10);
}

// It takes a minute. The clocks alone run these eight hours in the SDK's own tests.
TEST_F(InputTiming, DISABLED_HoldsThroughEightHoursOfSkew) {
  start(kFairLink, 1.0002);
  for (int minute = 0; minute < 8 * 60; ++minute) expect_usual(60, 10);
}

TEST(Counters, SnapshotSequencesWrapUnnoticed) {
  ServerOptions options;
  options.tick_rate = options.settings.snapshot_rate = 200;
  options.settings.client_kbit = 1000;
  NetcodeRig rig(open_ground(), options);
  TestPlayer& player = rig.join({.predict = false});
  player.client->set_input({.controls = {.throttle = 0.3F, .steer = 0.3F}});
  rig.run(1);
  ASSERT_TRUE(rig.run_until(
      [&] {
        const Position truth = rig.cars().motion(rig.car_of(player)).position;
        return distance(player.car().pose.position, truth) > 3 ||
               player.client->stats().snapshots > 66'000;
      },
      400));
  EXPECT_GT(player.client->stats().snapshots, 66'000U);
  EXPECT_EQ(player.client->stats().loss_percent, 0);
}

TEST(Authority, AFastClockOrDuplicatedInputsGainNoDistance) {
  bool held = true;
  const std::vector<Spawn> lanes{{{0, 0, 0}}, {{10, 0, 0}}, {{20, 0, 0}}, {{30, 0, 0}}};
  NetcodeRig rig(open_ground(), scripted_mode(lanes, [&](Match& match) {
                   const Phase phase = held ? Phase::kCountdown : Phase::kRunning;
                   if (match.round().phase != phase) match.set_phase(phase);
                 }));
  const std::array players{
      &rig.join(), &rig.join({}, 2), &rig.join({}, 0.8),
      &rig.join({.faults = {.duplicate_percent = 100, .reorder_percent = 30}})};
  for (TestPlayer* player : players) player->client->set_input({.controls = {.throttle = 1}});
  rig.run(3);
  held = false;
  rig.run(10);
  const double honest = rig.cars().motion(rig.car_of(*players[0])).position.z;
  EXPECT_GT(honest, 150);
  for (const TestPlayer* player : players) {
    EXPECT_LE(rig.cars().motion(rig.car_of(*player)).position.z, honest + 0.01);
  }
}

TEST(Authority, WhenInputsStopTheLastIsHeldAndThenTheCarBrakes) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join();
  player.client->set_input({.controls = {.throttle = 1}});
  rig.run(4);
  player.stalled = true;
  rig.run(0.15);
  EXPECT_EQ(rig.cars().controls(rig.car_of(player)).throttle, 1);
  rig.run(5);
  EXPECT_LT(length(rig.cars().motion(rig.car_of(player)).velocity), 0.1F);
}

}  // namespace
}  // namespace pileup::netcode
