// New rounds with more people than one tick can place.
#include <gtest/gtest.h>

#include "fixtures.h"

namespace pileup::testing {
namespace {

std::vector<PlayerId> join_crowd(Table& table, int count) {
  std::vector<PlayerId> crowd;
  for (int i = 0; i < count; ++i) crowd.push_back(table.join("p" + std::to_string(i)));
  table.step();
  return crowd;
}

TEST(CrowdedRound, StandsStillWhileItsPeopleJoinOverSeveralTicks) {
  Table table(yard(1000), GameOptions{.journal = true});
  Game replayed(table.game.venue(), {});
  const std::vector<PlayerId> crowd = join_crowd(table, 600);
  const auto step = [&] {
    table.step();
    replayed.replay(table.game.journal());
    EXPECT_EQ(replayed.hash(), table.game.hash());
    return table.cars().all().size();
  };
  table.game.apply(RestartCommand{});
  EXPECT_EQ(step(), 256U);
  table.game.apply(LeaveCommand{crowd[300]});
  table.game.apply(ChooseCommand{.player = crowd[301], .spectator = true});
  EXPECT_LE(step(), 512U);
  EXPECT_EQ(table.game.world().tick(), 0U);
  EXPECT_EQ(step(), 598U);
  EXPECT_EQ(table.game.world().tick(), 1U);
}

TEST(CrowdedRound, ARaceWaitsForItsWholeGrid) {
  Table table(ring(600), Rules{.mode = "race", .countdown_s = 0, .grid = "random"});
  const std::vector<PlayerId> crowd = join_crowd(table, 600);
  table.game.apply(RestartCommand{});
  table.step();
  for (int tick = 0;
       tick < 20 && !(table.game.world().tick() > 0 && table.game.round().phase == Phase::kRunning);
       ++tick) {
    const std::size_t before = table.cars().all().size();
    table.step();
    EXPECT_LE(table.cars().all().size(), before + 256);
  }
  ASSERT_EQ(table.game.round().phase, Phase::kRunning);
  for (const PlayerId id : crowd) ASSERT_TRUE(table.game.car(id)) << id;
}

TEST(CrowdedRound, ThoseWithNoPlaceWaitAndGetOneThatComesFree) {
  Table table(pen(30));
  const std::vector<PlayerId> crowd = join_crowd(table, 100);
  table.game.apply(RestartCommand{});
  table.step();
  const std::size_t places = table.cars().all().size();
  ASSERT_LT(places, 100U);
  table.game.apply(LeaveCommand{crowd[0]});
  table.run(2);
  EXPECT_EQ(table.cars().all().size(), places);
}

}  // namespace
}  // namespace pileup::testing
