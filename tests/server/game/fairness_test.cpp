// What makes a race fair: the grid, jumps, gaps, short cuts, large fields, and those who quit.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "fixtures.h"
#include "pileup/import/load_level.h"

namespace pileup::testing {
namespace {

using ::testing::ElementsAre;

const Rules kSprint{.mode = "race", .seats = 0, .laps = 1, .countdown_s = 1, .results_s = 1};

/// Two straights along Z, 40 m apart, with `more` TOML. The first runs from the origin to z = 400.
Level paperclip(const std::string& more) {
  return load_level_from_memory("a.toml", more + R"(
[route]
width = 10
points = [[0,0,0], [0,0,400], [6,0,414], [20,0,420], [34,0,414], [40,0,400],
          [40,0,-60], [34,0,-74], [20,0,-80], [6,0,-74], [0,0,-60]]
)")
      .level;
}
const std::string kFlat = "[[ground]]\nplane = [400, 1200]\n";

/// The names of the cars on ring()'s grid, from the front.
std::string grid_of(const Table& table) {
  std::map<float, std::string, std::greater<>> order;
  for (const PlayerId id : table.game.players())
    order[table.game.venue().map->distance_along(table.motion(id).position)] =
        table.game.player(id)->name;
  std::string names;
  for (const auto& [along, name] : order) names += name;
  return names;
}

/// C wins, then A, though B sets the best lap and C the worst.
std::string grid_after_a_race(const std::string& order) {
  Rules rules = kSprint;
  rules.grid = order;
  Table table(ring(), rules);
  const PlayerId a = table.join("A"), b = table.join("B"), c = table.join("C");
  table.run_until(Phase::kRunning, 2);
  for (const auto& [player, pause_s] : {std::pair{c, 2}, {a, 1}, {b, 0}}) {
    table.world().cars().set_ghost(table.game.car(player), true);
    for (int i = 0; i <= 42; ++i) {
      table.carry(player,
                  Position{} + heading_direction(kPi / 2 - kPi * static_cast<float>(i) / 20) * 40);
      if (i == 20) table.run(pause_s);
    }
  }
  table.join("D");
  EXPECT_TRUE(table.run_until(Phase::kCountdown, 3));
  return grid_of(table);
}

TEST(Grid, GoesByTheLastResultOrBestLapsWithNewcomersLast) {
  EXPECT_EQ(Rules{}.grid, "reverse");
  EXPECT_EQ(grid_after_a_race("join"), "ABCD");
  EXPECT_EQ(grid_after_a_race("results"), "CABD");
  EXPECT_EQ(grid_after_a_race("reverse"), "BACD");
  EXPECT_EQ(grid_after_a_race("best-lap"), "BACD");
}

TEST(Grid, ByChanceGivesEveryonePole) {
  Rules rules = kSprint;
  rules.grid = "random";
  Table table(ring(), rules);
  for (const char* name : {"A", "B", "C", "D"}) table.join(name);
  std::map<char, int> poles;
  for (int round = 0; round < 80; ++round) {
    table.step();
    ++poles[grid_of(table).at(0)];
    table.game.apply(RestartCommand{});
  }
  for (const char name : {'A', 'B', 'C', 'D'}) EXPECT_NEAR(poles[name], 20, 12) << name;
}

TEST(FairRace, ACarThatFliesOverACheckpointPassesIt) {
  Level level = paperclip(kFlat +
                          "[[place]]\ngroup = 'ramp'\nposition = [0, 0, 150]\n"
                          "with = { width = 12, height = 3, length = 12 }");
  Rules rules = kSprint;
  rules.cars = 3;
  Table table(std::move(level), rules);
  double highest = 0;
  const auto results = [&] {
    highest = std::max(highest, table.motion(1).position.y);
    return !table.all.results.empty();
  };
  ASSERT_TRUE(table.run_until(results, 90));
  EXPECT_GT(highest, 6);
  for (const Standing& row : table.game.standings()) EXPECT_TRUE(row.finished);
}

TEST(FairRace, ACarThatFallsIntoAGapGetsARunUpAndThenIsPutPastIt) {
  Table table(paperclip("[[ground]]\nplane = [30, 400]\nposition = [0, 0, 100]\n"
                        "[[ground]]\nplane = [30, 200]\nposition = [0, 0, 440]\n"
                        "[[ground]]\nplane = [60, 700]\nposition = [45, 0, 200]\n"),
              kSprint);
  const PlayerId ann = table.join("Ann");
  table.run_until(Phase::kRunning, 2);
  for (const double put_at : {100, 355}) {
    table.carry(ann, {0, 0, 0});
    table.carry(ann, {0, 0, 310});
    const std::uint64_t resets = table.game.respawns();
    ASSERT_TRUE(table.run_until([&] { return table.game.respawns() > resets; }, 9));
    EXPECT_NEAR(table.motion(ann).position.z, put_at, 6);
  }
  table.hand_to_bot(ann);
  EXPECT_TRUE(table.run_until([&] { return table.game.standing(ann)->finished; }, 60));
}

/// Checkpoints that a car can cut the hairpin between.
Level paperclip_with_few_gates() {
  Level level = paperclip(kFlat);
  level.checkpoints = {{{0, 0, 0}, 0}, {{0, 0, 300}, 0}, {{40, 0, 300}, kPi}, {{40, 0, 0}, kPi}};
  return level;
}

TEST(FairRace, AShortCutGoesBackToWhereItLeftTheRoadAndRunningWideDoesNot) {
  Table table(paperclip_with_few_gates(), kSprint);
  const PlayerId ann = table.join("Ann");
  table.run_until(Phase::kRunning, 2);
  for (const Position to :
       {Position{0, 0, -5}, {0, 0, 50}, {25, 0, 100}, {-25, 0, 200}, {0, 0, 280}, {0, 0, 350}})
    table.carry(ann, to);
  EXPECT_EQ(table.game.respawns(), 0U);

  table.carry(ann, {25, 0, 350});
  EXPECT_EQ(table.say(ann, "/reset"), "");
  EXPECT_LT(distance(table.motion(ann).position, {0, 0, 344}), 6)
      << "nor does a reset finish the cut";
  table.carry(ann, {0, 0, 350});
  for (int i = 1; table.game.respawns() == 1 && i < 90; ++i) table.carry(ann, {i / 2.0, 0, 350});
  EXPECT_LT(distance(table.motion(ann).position, {0, 0, 344}), 6);
  EXPECT_TRUE(has(table.all.texts.back().content.text, "Short cut"));
}

TEST(FairRace, ALapWithAShortCutSetsNoTime) {
  for (const double turn_z : {350, 417}) {
    Table table(paperclip_with_few_gates(),
                Rules{.mode = "qualifying", .seats = 0, .countdown_s = 0});
    const PlayerId ann = table.join("Ann");
    table.run(0.1);
    for (const Position to : {Position{0, 0, -5},
                              {0, 0, turn_z},
                              {40, 0, turn_z},
                              {40, 0, -77},
                              {0, 0, -77},
                              {0, 0, 5}})
      table.carry(ann, to);
    EXPECT_EQ(table.game.standing(ann)->laps, turn_z > 400 ? 1U : 0U);
    EXPECT_EQ(table.game.respawns(), 0U);
  }
}

TEST(FairRace, AResetFarAcrossCountryGivesTheLapUp) {
  Table table(paperclip_with_few_gates());
  const PlayerId ann = table.join("Ann");
  for (const Position to : {Position{0, 0, -5}, {0, 0, 20}, {-30, 0, 20}, {-30, 0, 250}})
    table.carry(ann, to);
  EXPECT_GT(table.game.standing(ann)->lap_start_tick, 0);
  EXPECT_EQ(table.say(ann, "/reset"), "");
  table.step();
  EXPECT_EQ(table.game.standing(ann)->lap_start_tick, 0);
}

TEST(FairRace, ThoseWhoQuitOrRunOutOfTimeAreListed) {
  Rules rules = kSprint;
  rules.finish_s = 2;
  Table table(ring(), rules);
  const PlayerId ann = table.join("Ann"), bob = table.join("Bob"), cy = table.join("Cy");
  table.join("Di");
  for (const PlayerId id : {ann, bob, cy}) table.hand_to_bot(id);
  table.run(8);
  table.game.apply(LeaveCommand{bob});
  table.say(cy, "/watch");
  table.say(cy, "/play");
  EXPECT_FALSE(table.game.car(cy));
  ASSERT_TRUE(table.run_until(Phase::kResults, 30));
  std::vector<std::string> rows;
  for (const RoundResult::Row& row : table.all.results.at(0).rows)
    rows.push_back(row.player.name + (row.standing.dnf ? " DNF" : ""));
  EXPECT_THAT(rows, ElementsAre("Ann", "Bob DNF", "Cy DNF", "Di DNF"));
  EXPECT_EQ(table.game.standings()[1].name, "Bob");
}

TEST(FairRace, AWinnerWhoIsTheLastToLeaveStillGetsTheResult) {
  Table table(ring(), kSprint);
  const PlayerId ann = table.join("Ann"), bob = table.join("Bob");
  table.hand_to_bot(ann);
  ASSERT_TRUE(table.run_until([&] { return table.game.standing(ann)->finished; }, 30));
  for (const PlayerId id : {ann, bob}) table.game.apply(LeaveCommand{id});
  table.step();
  EXPECT_EQ(table.all.results.at(0).rows.at(0).player.name, "Ann");
}

TEST(FairRace, TheBackOfALargeFieldIsTimedFromTheLineAndHasTimeToFinish) {
  Rules rules = kSprint;
  rules.cars = 60;
  rules.finish_s = 15;
  Table table(ring(120), rules);
  ASSERT_TRUE(table.run_until(Phase::kResults, 120));
  for (const Standing& row : table.game.standings()) {
    EXPECT_TRUE(row.finished) << row.player;
    EXPECT_NEAR(row.finish_s, row.last_lap_s, 1e-6) << row.player;
  }
}

TEST(FairDerby, AWreckedPlayerWhoWatchesKeepsTheRoundAndAPlaceInItsResult) {
  Table table(pen(80), Rules{.mode = "derby", .seats = 4, .countdown_s = 1, .round_s = 40});
  const PlayerId ann = table.join("Ann");
  table.run_until(Phase::kRunning, 2);
  table.carry(ann, {100, 0, 0});
  ASSERT_TRUE(table.run_until([&] { return table.game.standing(ann)->out; }, 20));
  table.say(ann, "/watch");
  ASSERT_TRUE(table.run_until(Phase::kResults, 40));
  EXPECT_EQ(table.game.round().number, 1U);
  EXPECT_EQ(table.all.results.at(0).rows.size(), 4U);
  EXPECT_TRUE(table.game.standing(ann)->out);
}

TEST(Damage, IsMultipliedByTheRules) {
  const auto after_a_crash = [](float damage) {
    Table table(pen(50), Rules{.damage = damage});
    const PlayerId ann = table.join("Ann");
    table.game.set_input(ann, {{.throttle = 1}});
    table.run(4);
    return table.cars().damage(table.game.car(ann));
  };
  const float usual = after_a_crash(1);
  EXPECT_GT(usual, 0.02F);
  EXPECT_NEAR(after_a_crash(0.5F), usual / 2, usual / 10);
  EXPECT_EQ(after_a_crash(0), 0);
}

TEST(Qualifying, TakesLatecomersAndLetsTheLastLapEnd) {
  Table table(ring(), Rules{.mode = "qualifying", .seats = 0, .countdown_s = 1, .round_s = 9});
  const PlayerId ann = table.join("Ann");
  table.run(4);
  const PlayerId bob = table.join("Bob");
  table.say(ann, "/watch");
  table.say(ann, "/play");
  for (const PlayerId id : {ann, bob}) table.hand_to_bot(id);
  ASSERT_TRUE(table.run_until(Phase::kResults, 40));
  for (const Standing& row : table.game.standings()) EXPECT_TRUE(row.laps == 1 && !row.dnf);
  EXPECT_LT(table.game.standings()[0].best_lap_s, table.game.standings()[1].best_lap_s);
}

TEST(RoundPlans, GiveOneRoundItsOwnLapsContactAndCars) {
  const Script script{"plan.lua", R"(function start(m)
      m:show_table{name = "t", columns = {"A"}, rows = {{1}, {"\27x"}}, own_row = 2}
      if m:round().number ~= 1 then return end
      m:plan_next{title = "Sprint", laps = 7, contact = false, cars = {"hatch", "tall"}}
      m:abandon() end)"};
  Table table(ring(), GameOptions{.rules = kSprint, .scripts = {.beside = {script}}});
  const PlayerId ann = table.join("Ann");
  table.step();
  EXPECT_EQ(table.game.events().tables.at(0).content.own_row, 1);
  table.game.apply(SetRulesCommand{kSprint});
  table.run(5);
  EXPECT_EQ(table.game.round().title, "Sprint");
  EXPECT_EQ(table.game.round().laps, 7U);
  EXPECT_EQ(table.game.player(ann)->car, "hatch");
  EXPECT_TRUE(table.cars().ghost(table.game.car(ann)));
  EXPECT_TRUE(has(table.say(ann, "/car truck"), "allows only: hatch, tall"));

  table.game.apply(RestartCommand{});
  table.step();
  EXPECT_EQ(table.game.round().laps, 7U);
  table.game.apply(RestartCommand{"race"});
  table.step();
  EXPECT_EQ(table.game.round().laps, 1U);
  EXPECT_EQ(table.game.player(ann)->car, "default");
}

}  // namespace
}  // namespace pileup::testing
