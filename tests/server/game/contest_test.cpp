// Races and derbies.

#include <algorithm>

#include <set>
#include "fixtures.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"

namespace pileup::testing {
namespace {

const Rules kSoloRace{.mode = "race", .seats = 0, .laps = 2, .countdown_s = 1, .results_s = 1};
const Rules kDuel{.mode = "derby", .seats = 0, .countdown_s = 1, .results_s = 1};

/// Along the middle of ring()'s route, between two numbers of turns from its start line.
void carry_round(Table& table, PlayerId player, float from, float to) {
  for (int i = 0; i <= 40; ++i) {
    const float turns = from + (to - from) * static_cast<float>(i) / 40;
    table.carry(player, Position{} + heading_direction(kPi / 2 - 2 * kPi * turns) * 40);
  }
}

TEST(Race, SeatsAreFilledWithAMixOfKindsUnlessASkillIsNamed) {
  const auto kinds = [](const char* skill, std::uint32_t cars) {
    Table table(ring(), {.mode = "race", .cars = cars, .skill = skill});
    table.join("Ann");
    table.run(1);
    std::set<std::string> found;
    for (const PlayerId id : table.game.players()) found.insert(table.game.player(id)->car);
    EXPECT_EQ(table.game.players().size(), 6U);
    return found.size();
  };
  EXPECT_EQ(kinds("auto", 0), 4U);
  EXPECT_EQ(kinds("expert", 0), 1U);
  EXPECT_EQ(kinds("auto", 5), 1U);
  EXPECT_EQ(kinds("mixed", 5), 4U);
  EXPECT_THROW(validate(Rules{.skill = "ace"}), InputError);
}

TEST(Race, RunsFromGridToResultsAndBeginsAgain) {
  Rules rules = kSoloRace;
  rules.seats = 4;
  Table table(ring(), rules);
  table.run(1);
  EXPECT_EQ(table.game.round().phase, Phase::kWaiting);
  EXPECT_TRUE(table.cars().all().empty()) << "an empty server has no autopilots to run";

  const PlayerId ann = table.join("Ann");
  table.hand_to_bot(ann);
  ASSERT_TRUE(table.run_until(Phase::kCountdown, 1));
  EXPECT_EQ(table.cars().all().size(), 4U);
  ASSERT_TRUE(table.run_until(Phase::kResults, 60));

  ASSERT_EQ(table.all.results.size(), 1U);
  const RoundResult& result = table.all.results[0];
  ASSERT_EQ(result.rows.size(), 4U);
  for (std::uint32_t i = 0; i < 4; ++i) {
    EXPECT_EQ(result.rows[i].standing.place, i + 1);
    EXPECT_EQ(result.rows[i].standing, table.game.standings()[i]);
    if (i > 0 && result.rows[i].standing.finished) {
      EXPECT_GT(result.rows[i].standing.finish_s, result.rows[i - 1].standing.finish_s);
    }
  }
  const Standing standing = *table.game.standing(ann);
  EXPECT_TRUE(standing.finished);
  EXPECT_EQ(standing.laps, 2U);
  ASSERT_FALSE(table.all.best_laps.empty());
  EXPECT_EQ(table.all.best_laps.back().seconds, standing.best_lap_s);
  EXPECT_EQ(table.all.best_laps.back().identity, "key of Ann");

  ASSERT_TRUE(table.run_until([&] { return table.game.events().new_world; }, 2));
  EXPECT_TRUE(table.heard(ann, "wins the race"));
  EXPECT_EQ(table.game.round().number, 2U);
  EXPECT_EQ(table.game.standing(ann)->laps, 0U);
  EXPECT_EQ(table.cars().all().size(), 4U);
}

TEST(Race, HoldsCarsThroughTheCountdown) {
  Table table(ring(), kSoloRace);
  const PlayerId ann = table.join("Ann");
  table.game.set_input(ann, {{.throttle = 1}});
  table.step();
  const Position start = table.motion(ann).position;
  EXPECT_TRUE(table.game.held(ann));
  ASSERT_TRUE(table.run_until(Phase::kRunning, 2));
  EXPECT_LT(distance(table.motion(ann).position, start), 0.1);
  table.run(1);
  EXPECT_GT(distance(table.motion(ann).position, start), 1);
}

TEST(Race, APersonTakesAnAutopilotsSeatAndALateJoinerWatches) {
  Rules rules = kSoloRace;
  rules.seats = 3;
  Table table(ring(), rules);
  table.join("Ann");
  table.run(0.5);
  const PlayerId bob = table.join("Bob");
  ASSERT_TRUE(table.run_until(Phase::kRunning, 3));
  EXPECT_TRUE(table.game.car(bob));
  EXPECT_EQ(table.cars().all().size(), 3U);

  const PlayerId cat = table.join("Cat");
  table.run(1);
  EXPECT_TRUE(table.game.player(cat)->watching);
  EXPECT_EQ(table.game.standing(cat), nullptr);
  table.game.apply(RestartCommand{});
  table.step();
  EXPECT_TRUE(table.game.car(cat));
  EXPECT_EQ(table.game.players().size(), 3U);
}

TEST(Race, CuttingTheCourseAndCrossingTheLineAgainGainNothing) {
  Table table(ring(), kSoloRace);
  const PlayerId ann = table.join("Ann");
  ASSERT_TRUE(table.run_until(Phase::kRunning, 2));
  for (int i = 0; i < 3; ++i) {
    carry_round(table, ann, -0.02F, 0.02F);
    carry_round(table, ann, 0.02F, -0.02F);
  }
  carry_round(table, ann, -0.02F, -1.02F);  // A whole lap the wrong way.
  carry_round(table, ann, -0.02F, 0.3F);
  carry_round(table, ann, 0.7F, 1.05F);  // Straight across the middle, and on.
  EXPECT_EQ(table.game.standing(ann)->laps, 0U);
  EXPECT_TRUE(std::ranges::any_of(
      table.all.texts, [](const auto& shown) { return has(shown.content.text, "Missed"); }));

  carry_round(table, ann, 0.05F, 1.05F);
  EXPECT_EQ(table.game.standing(ann)->laps, 1U);
}

TEST(Race, AResetGoesBackToWhatWasEarned) {
  Table table(ring(), kSoloRace);
  const PlayerId ann = table.join("Ann");
  ASSERT_TRUE(table.run_until(Phase::kRunning, 2));
  const RoadMap& map = *table.game.venue().map;
  carry_round(table, ann, -0.02F, 0.1F);
  const float before = map.distance_along(table.motion(ann).position);
  EXPECT_EQ(table.say(ann, "/reset"), "");
  EXPECT_LT(map.distance_along(table.motion(ann).position), before);

  table.run(3);
  carry_round(table, ann, 0.6F, 0.62F);
  EXPECT_EQ(table.say(ann, "/reset"), "");
  EXPECT_LT(map.distance_along(table.motion(ann).position), map.route_length() / 4);
}

TEST(Race, PlacesFollowTheCars) {
  Table table(ring(), kSoloRace);
  const PlayerId ann = table.join("Ann"), bob = table.join("Bob");
  ASSERT_TRUE(table.run_until(Phase::kRunning, 2));
  table.run(0.6);
  EXPECT_EQ(table.game.standings()[0].player, ann);
  table.hand_to_bot(bob);
  table.run(6);
  EXPECT_EQ(table.game.standings()[0].player, bob);
  EXPECT_EQ(table.game.standing(ann)->place, 2U);
}

TEST(Race, AWinnerWhoLeavesKeepsTheWinAndStragglersRunOutOfTime) {
  Rules rules = kSoloRace;
  rules.laps = 1;
  rules.finish_s = 2;
  Table table(ring(), rules);
  const PlayerId ann = table.join("Ann"), bob = table.join("Bob");
  table.hand_to_bot(ann);
  ASSERT_TRUE(table.run_until([&] { return table.game.standing(ann)->finished; }, 40));
  table.game.apply(LeaveCommand{ann});
  ASSERT_TRUE(table.run_until(Phase::kResults, 2.1));
  const auto& rows = table.all.results.at(0).rows;
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].player.name, "Ann");
  EXPECT_FALSE(rows[1].standing.finished);
  EXPECT_EQ(table.game.standing(bob)->place, 2U);
}

TEST(Race, AStageIsOneRunFromEndToEnd) {
  Level level = yard(600);
  level.route = {{{{0, 0, 0}, 5, 5}, {{0, 0, 200}, 5, 5}}, false};
  level.spawns = {{{2, 0, 12}}, {{-2, 0, 6}}};
  Rules rules = kSoloRace;
  rules.cars = 2;
  Table table(level, rules);
  ASSERT_TRUE(table.run_until(Phase::kResults, 40));
  EXPECT_EQ(table.game.round().laps, 1U);
  for (const Standing& standing : table.game.standings()) EXPECT_TRUE(standing.finished);
}

TEST(Race, AutopilotsFinishAStageWhoseRouteEndsAtTheLine) {
  std::string csv;
  for (int i = 0; i <= 80; ++i) {
    csv += std::to_string(5 * i) + "," + std::to_string(20 * exact::sin(i / 12.0)) + ",5,5\n";
  }
  Rules rules = kSoloRace;
  rules.cars = 6;
  Table table(load_level_from_memory("stage.csv", csv).level, rules);
  ASSERT_FALSE(table.game.level().route.closed);
  ASSERT_TRUE(table.run_until(Phase::kResults, 45));
  for (const Standing& standing : table.game.standings()) EXPECT_TRUE(standing.finished);
  EXPECT_EQ(table.game.respawns(), 0U);

  table.game.apply(RestartCommand{"sandbox"});
  table.run(100);
  for (const Standing& standing : table.game.standings()) EXPECT_GE(standing.laps, 2U);
}

TEST(Race, AResetBeforeTheLineDoesNotJumpTheGrid) {
  Table table(ring(), kSoloRace);
  std::vector<PlayerId> ids;
  for (int i = 0; i < 6; ++i) ids.push_back(table.join("Ann"));
  ASSERT_TRUE(table.run_until(Phase::kRunning, 2));
  table.game.apply(LeaveCommand{ids.front()});
  const auto along = [&] {
    return table.game.venue().map->distance_along(table.motion(ids.back()).position);
  };
  const float before = along();
  EXPECT_EQ(table.say(ids.back(), "/reset"), "");
  EXPECT_LT(along(), before);
}

TEST(Race, NeedsACourse) {
  EXPECT_THROW(Table(yard(), kSoloRace), InputError);
  Table table(yard());
  EXPECT_TRUE(has(table.game.apply(RestartCommand{"race"}).refusal, "route or checkpoints"));
  EXPECT_TRUE(has(table.game.apply(RestartCommand{"derbi"}).refusal, "\"derby\""));
}

TEST(Laps, AreTimedFinerThanATick) {
  Table table(ring());
  const PlayerId ann = table.join("Ann");
  constexpr double kLapS = 7.2583;
  CarState state = table.cars().state(table.game.car(ann));
  for (int tick = 0; tick < 500; ++tick) {
    const double angle = 2 * 3.141592653589793 * (tick / 60.0 - 0.2) / kLapS;
    state.position = {40 * exact::cos(angle), state.position.y, 40 * exact::sin(angle)};
    table.world().cars().set_state(table.game.car(ann), state);
    table.step();
  }
  EXPECT_NEAR(table.game.standing(ann)->best_lap_s, kLapS, 1e-4);
  EXPECT_NEAR(table.game.standing(ann)->lap_start_tick, 60 * (0.2 + kLapS), 0.1);
}

TEST(Rotation, WaitsForTheNextLevelAndKeepsEveryone) {
  Table table(yard(), GameOptions{.rules = {.results_s = 1, .round_s = 1}, .rotates = true});
  const PlayerId ann = table.join("Ann");
  table.run(4);
  ASSERT_EQ(table.all.requests.size(), 1U);
  EXPECT_EQ(table.all.requests[0].action, ServerAction::kNextLevel);
  EXPECT_EQ(table.game.round().phase, Phase::kResults);

  table.game.load(Venue(std::make_shared<const Level>(ring())), "race");
  table.step();
  EXPECT_TRUE(table.game.events().new_world);
  EXPECT_EQ(table.game.round().mode, "race");
  EXPECT_TRUE(table.game.car(ann));
  EXPECT_EQ(table.game.tick(), 241U);
}

float derby_damage(const Table& table, PlayerId player) {
  for (const FieldChange& change : table.game.fields()) {
    if (change.body.car == table.game.car(player)) return std::stof(change.field.value);
  }
  return 0;
}

TEST(Derby, CreditsTheHitterAndTheLastCarMovingWins) {
  Level level = pen(200);
  level.spawns = {{{0, 0, -40}, 0}, {{0, 0, 0}, kPi / 2}};
  Table table(level, kDuel);
  const PlayerId ann = table.join("Ann"), bob = table.join("Bob");
  ASSERT_TRUE(table.run_until(Phase::kRunning, 2));
  table.game.set_input(ann, {{.throttle = 1}});
  ASSERT_TRUE(table.run_until([&] { return derby_damage(table, bob) > 0; }, 8));
  table.game.set_input(ann, {{.brake = 1}});
  table.run(3);
  EXPECT_GT(derby_damage(table, bob), 1.5F * derby_damage(table, ann));
  EXPECT_GT(table.game.standing(ann)->score, 10);
  EXPECT_EQ(table.game.standing(bob)->score, 0);
  EXPECT_TRUE(has(table.say(bob, "/reset"), "cannot reset"));

  table.game.set_input(ann, {{.throttle = -0.3F, .steer = 0.5F}});
  ASSERT_TRUE(table.run_until(Phase::kResults, 20));
  EXPECT_TRUE(table.game.standing(bob)->out);
  EXPECT_EQ(table.game.standings()[0].player, ann);
  EXPECT_TRUE(table.heard(ann, "Bob stopped moving"));
}

TEST(Derby, WaitsForASecondCarAndThenLinesBothUp) {
  Table table(pen(200), kDuel);
  const PlayerId ann = table.join("Ann");
  table.game.set_input(ann, {{.throttle = 1}});
  table.run(3);
  EXPECT_EQ(table.game.round().phase, Phase::kWaiting);
  EXPECT_GT(table.motion(ann).position.z, 10);
  table.join("Bob");
  table.step();
  EXPECT_EQ(table.game.round().phase, Phase::kCountdown);
  EXPECT_NEAR(table.motion(ann).position.z, 0, 1);
}

TEST(Derby, AutopilotsFightItOut) {
  Rules rules = kDuel;
  rules.cars = 8;
  Table table(pen(80), rules);
  ASSERT_TRUE(table.run_until(Phase::kResults, 290));
  const auto rows = table.game.standings();
  EXPECT_GE(std::ranges::count_if(rows, &Standing::out), 7);
  EXPECT_GE(std::ranges::count_if(
                table.all.chat, [](const auto& line) { return has(line.content.text, "wrecked"); }),
            4);
  for (std::size_t i = 1; i < rows.size(); ++i) EXPECT_LE(rows[i].finish_s, rows[i - 1].finish_s);
}

TEST(Derby, NoBuiltInSpecWinsThemAll) {
  constexpr int kDerbies = 8;
  const std::vector<CarSpec>& specs = built_in_specs();
  std::map<std::string, int> wins;
  for (int derby = 0; derby < kDerbies; ++derby) {
    Table table(pen(80), kDuel);
    for (std::size_t seat = 0; seat < specs.size(); ++seat) {
      const std::string& name = specs[(3 * seat + derby) % specs.size()].name;
      const PlayerId player = table.join(name);
      ASSERT_EQ(table.say(player, "/car " + name), "");
      table.hand_to_bot(player, DrivingStyle::kRam);
    }
    ASSERT_TRUE(table.run_until(Phase::kResults, 310));
    ++wins[table.game.player(table.game.standings()[0].player)->name];
  }
  RecordProperty("wins", ::testing::PrintToString(wins));
  EXPECT_GE(wins.size(), 3U) << ::testing::PrintToString(wins);
}

}  // namespace
}  // namespace pileup::testing
