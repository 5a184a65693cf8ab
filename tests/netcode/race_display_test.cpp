// What the server tells a client for its live order, scoreboard and camera.
#include <gtest/gtest.h>

#include <algorithm>

#include "rig.h"

namespace pileup::netcode {
namespace {

TEST(RaceDisplay, AGapIsTheTimeSinceTheLeaderWasThereAndPingsAreShared) {
  ServerOptions options;
  options.settings.rules.mode = "race";
  options.settings.rules.seats = 0;
  NetcodeRig rig(short_circuit(), options);
  const TestPlayer& leader = rig.join_and_drive({}, DrivingStyle::kRace);
  TestPlayer& late = rig.join({.faults = {.latency_ms = 120}});
  const PlayerId late_id = late.client->session().player;
  ASSERT_TRUE(rig.run_until([&] { return leader.scene->round.phase == Phase::kRunning; }, 30));
  rig.run(5);
  EXPECT_GT(late.client->standing()->gap_s, 1) << "it grows while the car stands";
  bots::RoadMaps maps;
  late.driver.emplace(maps, DrivingStyle::kRace, 1);
  ASSERT_TRUE(rig.run_until([&] { return leader.client->standing()->laps == 1; }, 60));
  const double crossed = rig.now();
  ASSERT_TRUE(rig.run_until([&] { return late.client->standing()->laps == 1; }, 60));
  const double gap_s = rig.now() - crossed;
  rig.run(0.7);
  EXPECT_GT(gap_s, 3);
  EXPECT_NEAR(leader.scene->standing(late_id)->gap_s, gap_s, 0.3);
  EXPECT_EQ(leader.client->standing()->gap_s, 0);

  const auto ping = std::ranges::find(leader.scene->pings, late_id, &Ping::player);
  ASSERT_NE(ping, leader.scene->pings.end());
  EXPECT_NEAR(ping->ms, 140, 25) << "the link, and up to a frame and a tick of waiting";
}

TEST(RaceDisplay, OnlyAPlayerWhoIsOutCanLookAwayFromTheirCar) {
  PlayerId wrecked = 0;
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{2000, 0, 0}}}, [&](Match& match) {
                   if (wrecked != 0) match.set_out(std::exchange(wrecked, 0), 1);
                 }));
  TestPlayer& player = rig.join();
  const PlayerId survivor = rig.join().client->session().player;
  player.client->watch(survivor);
  rig.run(1);
  EXPECT_EQ(player.scene->car_of(survivor), nullptr);
  wrecked = player.client->session().player;
  rig.run(1);
  EXPECT_NE(player.scene->car_of(survivor), nullptr);
  EXPECT_TRUE(player.scene->own_car);
  EXPECT_TRUE(player.client->standing()->out);

  rig.server().change_level(open_ground());
  rig.run(1);
  wrecked = player.client->session().player;
  rig.run(1);
  EXPECT_EQ(player.scene->car_of(survivor), nullptr) << "the last round's request is forgotten";
  player.client->watch(survivor);
  rig.run(1);
  EXPECT_NE(player.scene->car_of(survivor), nullptr);
}

}  // namespace
}  // namespace pileup::netcode
