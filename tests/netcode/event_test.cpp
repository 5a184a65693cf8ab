// A night of racing, as its drivers see it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "pileup/import/load_level.h"
#include "pileup/recording/verify.h"
#include "pileup/testing/files.h"
#include "pileup/transport/keys.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

using Names = std::vector<std::string>;

std::shared_ptr<const PreparedLevel> ring_road(const std::string& name, double radius) {
  std::string csv = "x,y,w_right,w_left\n";
  for (int i = 0; i < 60; ++i)
    csv += fmt::format("{},{},7,7\n", radius * std::cos(i * kPi / 30),
                       radius * std::sin(i * kPi / 30));
  LoadedLevel loaded = load_level_from_memory("ring.csv", csv);
  loaded.level.name = name;
  return prepare_level(std::move(loaded.level), loaded.ground);
}

class RaceNight : public ::testing::Test {
 protected:
  RaceNight() { rig.server().set_rotation(levels); }

  ServerOptions options() {
    ServerOptions made{
        .key = key,
        .replay_dir = folder.path() / "replays",
        .settings = {.rules = {.seats = 0, .countdown_s = 1, .results_s = 2, .finish_s = 15}},
        .stored_values = stored};
    made.hooks.value_stored = [this](const auto& name, const auto& value) { stored[name] = value; };
    made.hooks.round_ended = [this](const RoundResult& result) { results.push_back(result); };
    made.event = {
        "Cup",
        {"Good evening."},
        20,
        {{.plan = {.title = "Practice", .level = "Small", .mode = "practice", .round_s = 3.0F}},
         {.plan = {.title = "Qualifying", .mode = "qualifying", .laps = 1U, .contact = false},
          .ready_s = 30},
         {.plan = {.title = "Race 1", .mode = "race", .laps = 2U, .grid = "best-lap"},
          .points = {10, 6, 4},
          .ready_s = 30},
         {.plan = {.title = "Race 2", .mode = "race", .laps = 1U, .cars = {"hatch"}},
          .vote = {"Small", "Large"},
          .points = {10, 6, 4},
          .ready_s = 30}}};
    return made;
  }

  void restart() {
    for (const auto& [name, player] : drivers) rig.kill(*player);
    drivers.clear();
    rig.replace_server(levels[0].level, options());
    rig.server().set_rotation(levels);
  }

  TestPlayer& come(const std::string& name, const std::string& car = "default") {
    ClientOptions client{.name = name, .car = car};
    client.key_file = folder.path() / (name + ".key");
    if (name != "Ann") client.faults = kBadLink;  // She will quit, and that must be heard at once.
    return *(drivers[name] = &rig.join_and_drive(client, DrivingStyle::kRace, name[0]));
  }

  /// Drivers take the last option of whatever they are asked.
  bool play_until(const std::string& title, Phase phase, double limit_s = 90) {
    const auto there = [&] {
      for (const auto& [name, player] : drivers) {
        if (const Choice* choice = player->client->choice())
          player->client->answer(choice->options.size() - 1);
      }
      return rig.server().round().title == title && rig.server().round().phase == phase;
    };
    return rig.run_until(there, limit_s);
  }

  Names grid() {
    const game::Game& game = game_of(rig.server());
    Names names;
    for (std::size_t slot = 0; slot < drivers.size(); ++slot) {
      for (const auto& [name, player] : drivers) {
        if (distance(rig.cars().motion(rig.car_of(*player)).position,
                     game.level().spawns[slot].position) < 1.5)
          names.push_back(name);
      }
    }
    return names;
  }

  Names last_result() const {
    Names names;
    for (const RoundResult::Row& row : results.back().rows) names.push_back(row.player.name);
    return names;
  }

  static bool heard(TestPlayer& player, std::string_view text) {
    return std::ranges::any_of(player.client->take_chat(), [&](const ChatLine& line) {
      return line.text.find(text) != std::string::npos;
    });
  }

  const testing::TempDir folder;
  const std::string key = transport::key_file_text(transport::KeyPair::generate());
  const std::vector<RotationEntry> levels{{ring_road("Small", 35)}, {ring_road("Large", 45)}};
  std::map<std::string, std::string> stored;
  std::vector<RoundResult> results;
  std::map<std::string, TestPlayer*> drivers;
  NetcodeRig rig{levels[0].level, options()};
};

TEST_F(RaceNight, BotsGoThroughItWithARestartBetweenTheRaces) {
  come("Ann", "truck");
  come("Bob");
  TestPlayer& cy = come("Cy", "sport");
  ASSERT_TRUE(play_until("Qualifying", Phase::kResults));
  EXPECT_TRUE(heard(cy, "Good evening."));
  const Names qualified = last_result();
  EXPECT_EQ(qualified.back(), "Ann") << "the first to join has the slowest car";

  ASSERT_TRUE(play_until("Race 1", Phase::kCountdown, 10));
  EXPECT_EQ(grid(), qualified);
  ASSERT_TRUE(play_until("Race 1", Phase::kResults));
  const Names first = last_result();
  ASSERT_EQ(first.back(), "Ann");
  for (const RoundResult::Row& row : results.back().rows) EXPECT_EQ(row.standing.laps, 2U);

  restart();
  come(first[0]);
  EXPECT_FALSE(play_until("Race 2", Phase::kWaiting, 4)) << "the vote waits for the others";
  come(first[1]);
  come(first[2]);
  ASSERT_TRUE(play_until("Race 2", Phase::kCountdown, 15));
  EXPECT_EQ(rig.server().level().name, "Large");
  EXPECT_EQ(grid(), Names(first.rbegin(), first.rend()));
  ASSERT_TRUE(play_until("Race 2", Phase::kRunning));
  rig.run(3);
  drivers[first[2]]->client->disconnect();
  drivers.erase(first[2]);
  ASSERT_TRUE(play_until("Race 2", Phase::kResults));
  const Names second = last_result();
  ASSERT_EQ(second.back(), first[2]);
  EXPECT_EQ(results.back().rows[0].player.car, "hatch");

  std::map<std::string, int> points{{first[0], 10}, {first[1], 6}, {first[2], 4}};
  points[second[0]] += 10;
  points[second[1]] += 6;
  rig.run(1.5);
  for (const auto& [name, player] : drivers) {
    const Standing& quitter = player->scene->standings.back();
    EXPECT_TRUE(quitter.dnf && quitter.name == first[2] && quitter.place == 3) << name;
    ASSERT_EQ(player->scene->tables.size(), 1U);
    const ScoreTable& table = player->scene->tables[0];
    ASSERT_EQ(table.rows.size(), 3U);
    for (const Names& row : table.rows) EXPECT_EQ(row.back(), std::to_string(points[row[1]]));
    EXPECT_EQ(table.rows.at(table.own_row)[1], name);
    EXPECT_EQ(table.rows[2][3], "DNF");
  }
  ASSERT_TRUE(play_until("Cup", Phase::kRunning, 5));
  EXPECT_TRUE(heard(*drivers[first[0]], "Cup is over."));

  restart();
  int replays = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path() / "replays")) {
    EXPECT_FALSE(verify_replay(file.path()).first_difference) << file.path();
    ++replays;
  }
  EXPECT_GE(replays, 6);
}

TEST_F(RaceNight, AnAdminSkipsAndGoesBackAndNobodyCanHoldUpTheStart) {
  const auto order = [&](const char* line) {
    const_cast<game::Game&>(game_of(rig.server())).apply(game::SayCommand{0, line});
    rig.run(0.5);
    return rig.server().round().title;
  };
  TestPlayer& ann = come("Ann");
  EXPECT_EQ(order("/round 2"), "Qualifying");
  EXPECT_EQ(order("/next"), "Race 1");
  rig.run(25);
  EXPECT_EQ(rig.server().round().phase, Phase::kWaiting);
  EXPECT_EQ(ann.scene->texts.at(0).text, "Waiting for Ann");
  rig.run(7);
  EXPECT_EQ(rig.server().round().phase, Phase::kRunning);
  EXPECT_EQ(order("/mode sandbox"), "");
  EXPECT_EQ(order("/next"), "Race 1") << "a round that had no result is played again";
  EXPECT_EQ(order("/start"), "Race 1");
  EXPECT_EQ(rig.server().round().phase, Phase::kCountdown);
  ASSERT_TRUE(play_until("Vote", Phase::kRunning));
  const auto table = [&] {
    return points_table(*options().event, [&](auto name) { return stored[std::string(name)]; });
  };
  EXPECT_EQ(table().at(0).points, 10U);
  EXPECT_EQ(order("/round 1"), "Practice");
  EXPECT_TRUE(table().empty());
}

TEST(IdlePlayers, WatchAndThenMakeRoomOnAFullServer) {
  NetcodeRig rig(short_circuit(), {.settings = {.rules = {.idle_s = 3}, .max_players = 3}});
  TestPlayer& idle = rig.join();
  TestPlayer& busy = rig.join_and_drive({}, DrivingStyle::kRace);
  rig.run(9);
  EXPECT_FALSE(rig.car_of(idle));
  EXPECT_TRUE(idle.playing() && rig.car_of(busy));
  rig.join_and_drive({}, DrivingStyle::kRace);
  ASSERT_TRUE(rig.run_until([&] { return idle.gone(); }, 3));
  EXPECT_THAT(idle.client->ending().message, ::testing::HasSubstr("idle"));
}

}  // namespace
}  // namespace pileup::netcode
