// A whole race night, with the real viewer and two bots.
#include <gmock/gmock.h>

#include <algorithm>
#include <list>
#include <map>

#include "desktop.h"
#include "pileup/bots/bot_driver.h"

namespace pileup::viewer {
namespace {

/// Straight stages, so that Ann needs only one key.
constexpr std::string_view kNight = R"(
name = "Cup"
points = [10, 6, 4]
contact = false
seats = 0
[[round]]
mode = "practice"
level = "north.csv"
laps = 1
ready_s = 600
[[round]]
mode = "qualifying"
laps = 1
ready_s = 600
[[round]]
title = "First"
ready_s = 600
[[round]]
title = "Second"
grid = "reverse"
vote = ["north.csv", "south.csv"]
ready_s = 600
)";

class RaceNightOnScreen : public Desktop {
 protected:
  struct Rival {
    Client client;
    bots::BotDriver driver;
  };

  void gather() {
    start_server({"--event", folder_.write("night.toml", "vote_s = 600" + std::string(kNight)),
                  "--countdown-s", "1", "--results-s", "2"});
    start_spectator();
    start_viewer({address_, "--name", "Ann"});
    focus_viewer();
    ASSERT_TRUE(comes_true([](const Scene& scene) { return anns_car(scene); }));
    rivals_.clear();
    for (const auto& [name, car] : {std::pair{"Bo", "racer"}, {"Cy", "truck"}}) {
      ClientOptions options{.address = address_, .name = name, .car = car, .connect_timeout_s = 60};
      options.key_file = folder_.path() / name;
      rivals_.push_back({Client(hub_, options), {maps_, DrivingStyle::kRace, 1}});
    }
    xdotool({"keyup", "w", "keydown", "w"});
  }

  /// Once both rivals have been asked something, Ann presses the key of its last option. In a vote
  /// they disagree, so that hers decides.
  bool play_until(const std::string& title, Phase phase) {
    return comes_true([&](const Scene& scene) {
      for (Rival& rival : rivals_) {
        rival.driver.drive(rival.client, hub_.now());
        rival.client.update();
      }
      const Choice* choice = rivals_.front().client.choice();
      if (choice != nullptr && scene.players.size() == 4 &&
          rivals_.back().client.choice() != nullptr) {
        options_ = choice->options.size();
        rivals_.front().client.answer(0);
        rivals_.back().client.answer(options_ - 1);
      }
      const bool polling = scene.round.phase == Phase::kWaiting || scene.round.title == "Vote";
      if (polling && options_ > 0 && hub_.now() > pressed_ + 0.5) {
        xdotool({"key", std::to_string(options_)});
        pressed_ = hub_.now();
      }
      if (std::exchange(round_, scene.round.number) != scene.round.number || !polling) options_ = 0;
      const bool complete = phase == Phase::kResults ? scene.results_final : scene.cars.size() == 3;
      return scene.round.title == title && scene.round.phase == phase && complete;
    });
  }

  Words grid(const std::string& title) {
    EXPECT_TRUE(play_until(title, Phase::kCountdown)) << server_->err();
    const Scene& scene = spectator_->scene();
    std::map<double, std::string, std::greater<>> by_x;
    for (const SceneCar& car : scene.cars)
      by_x[car.pose.position.x] = scene.player(car.owner)->name;
    Words names;
    for (const auto& [x, name] : by_x) names.push_back(name);
    return names;
  }

  Words result(const std::string& title) {
    EXPECT_TRUE(play_until(title, Phase::kResults)) << server_->err();
    const Scene& scene = spectator_->scene();
    Words names;
    for (const Standing& row : scene.standings) {
      EXPECT_TRUE(row.finished && !row.dnf) << title << ", place " << row.place;
      names.push_back(scene.player(row.player)->name);
    }
    EXPECT_THAT(names, ::testing::UnorderedElementsAre("Ann", "Bo", "Cy"));
    return names;
  }

  Hub hub_;
  bots::RoadMaps maps_;
  std::list<Rival> rivals_;
  std::size_t options_ = 0;
  std::uint32_t round_ = 0;
  double pressed_ = 0;
};

TEST_F(RaceNightOnScreen, GridsResultsAndPointsAreRightAcrossARestart) {
  for (const char* file : {"north.csv", "south.csv"})
    folder_.write(file, "x,y,w_right,w_left\n0,0,8,8\n30,0,8,8\n60,0,8,8\n90,0,8,8\n120,0,8,8\n");
  gather();
  result("Practice");
  const Words qualifying = result("Qualifying");
  ASSERT_EQ(grid("First"), qualifying);
  const Words first = result("First");
  stop_server();
  viewer_.reset();

  gather();
  ASSERT_EQ(grid("Second"), Words(first.rbegin(), first.rend()));
  EXPECT_EQ(spectator_->scene().level->name, "south");
  const Words second = result("Second");
  std::map<std::string, int> due, shown;
  for (const Words& order : {first, second}) {
    for (std::size_t i = 0; i < order.size(); ++i) due[order[i]] += std::array{10, 6, 4}.at(i);
  }
  EXPECT_TRUE(comes_true(
      [&](const Scene& scene) {
        for (const ScoreTable& table : scene.tables) {
          for (const Words& row : table.rows) shown[row.at(1)] = std::stoi(row.back());
        }
        return shown == due;
      },
      10))
      << ::testing::PrintToString(shown);
}

}  // namespace
}  // namespace pileup::viewer
