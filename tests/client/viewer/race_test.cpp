#include <gmock/gmock.h>

#include "app/follower.h"
#include "scenes.h"
#include "ui/race_aids.h"
#include "ui/scoreboard.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

/// A square circuit that starts along +Z. Players 1 to `count` stand in order, and 1 is the own.
Scene race_of(PlayerId count) {
  Scene scene = scene_on(yard_mesh());
  Level level = *scene.level;
  level.route.points = {{{0, 0, 0}}, {{0, 0, 80}}, {{80, 0, 80}}, {{80, 0, 0}}};
  level.checkpoints = {{{0, 0, 0}}, {{0, 0, 40}}};
  scene.level = std::make_shared<const Level>(level);
  scene.round = {.mode = "race", .number = 1, .laps = 2};
  for (PlayerId id = 1; id <= count; ++id) {
    park_car(scene, {}).owner = id;
    scene.players.push_back({id, "p" + std::to_string(id)});
    scene.standings.push_back(
        {.player = id, .place = id, .gap_s = 1.5F * static_cast<float>(id - 1)});
  }
  scene.own_player = 1;
  scene.own_car = scene.cars[0].id;
  return scene;
}

TEST(RaceAids, ASplitComparesWithTheBestLap) {
  Scene scene = race_of(1);
  Standing& row = scene.standings[0];
  SplitTimer timer;
  const auto to_the_gate = [&](double speed) {
    row.lap_start_tick = scene.tick;
    row.next_checkpoint = 1;
    for (double& z = scene.cars[0].pose.position.z = 0; z < 60;
         z += speed * 7 / 60, scene.tick += 7)
      timer.update(scene, 1);
  };
  const auto finish = [&](double lap_s) {
    row.last_lap_s = lap_s;
    if (row.laps++ == 0 || lap_s < row.best_lap_s) row.best_lap_s = lap_s;
    timer.update(scene, 1);
  };
  to_the_gate(20);
  finish(30);
  EXPECT_FALSE(timer.split());
  to_the_gate(16);
  EXPECT_NEAR(timer.split().value_or(0), 0.5, 1e-3);
  finish(31);
  EXPECT_EQ(timer.split(), 1);
  to_the_gate(25);
  EXPECT_NEAR(timer.split().value_or(0), -0.4, 1e-3) << "the slower lap is not the one to beat";
  ++scene.round.number;
  timer.update(scene, 1);
  EXPECT_FALSE(timer.split());
}

TEST(RaceAids, OnlyDrivingAgainstTheCourseIsTheWrongWay) {
  Scene scene = race_of(1);
  SceneCar& car = scene.cars[0];
  car.pose.position = {2, 0, 30};
  car.velocity = {0, 0, -8};
  EXPECT_FALSE(goes_wrong_way(scene, car)) << "reversing";
  car.pose.rotation = rotation_about({0, 1, 0}, kPi);
  EXPECT_TRUE(goes_wrong_way(scene, car));
  car.pose.position.x = 78;
  EXPECT_FALSE(goes_wrong_way(scene, car)) << "on the back straight";
}

TEST(RaceAids, ArrowsPointAtCarsBesideAndBehind) {
  Scene scene = race_of(6);
  const std::array<Vec3, 5> offsets{{{3, 0, -1}, {-2, 0, -9}, {0, 0, 9}, {0, 6, -2}, {-3, 0, 0}}};
  for (std::size_t i = 0; i < offsets.size(); ++i) scene.cars[i + 1].pose.position += offsets[i];
  scene.cars[5].ghost = true;
  EXPECT_THAT(cars_alongside(scene, scene.cars[0]),
              ::testing::ElementsAre(::testing::FieldsAre(offsets[0], true),
                                     ::testing::FieldsAre(offsets[1], false)));
}

TEST(RaceAids, TheOrderHasTheLeaderAndThoseAround) {
  Scene scene = race_of(20);
  const auto places = [&](PlayerId player) {
    std::vector<std::uint32_t> list;
    for (const Standing* row : order_rows(scene, player, 5)) list.push_back(row->place);
    return list;
  };
  EXPECT_THAT(places(2), ::testing::ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(places(10), ::testing::ElementsAre(1, 9, 10, 11, 12));
  EXPECT_THAT(places(20), ::testing::ElementsAre(1, 17, 18, 19, 20));
  EXPECT_EQ(gap_text(scene, scene.standings[1], scene.standings[3]), "-3.0");
  scene.round.laps = 0;
  scene.standings[0].best_lap_s = 61;
  EXPECT_EQ(gap_text(scene, scene.standings[1], scene.standings[0]), "");
  scene.standings[1].best_lap_s = 61.25;
  EXPECT_EQ(gap_text(scene, scene.standings[1], scene.standings[0]), "+0.250");
}

TEST(RaceAids, ARacesTimeLimitShowsOnlyWhenItMatters) {
  Scene scene = race_of(2);
  scene.round.phase_end_tick = 57600;
  EXPECT_EQ(round_caption(scene), "");
  scene.standings[0].finished = true;
  EXPECT_EQ(round_caption(scene), "16:00");
  scene.round = {.phase_end_tick = 18000, .title = "Qualifying"};
  EXPECT_EQ(round_caption(scene), "Qualifying   5:00");
}

TEST(ScoreboardPanel, TurnsItsPagesInTheResultsAndOpensForATable) {
  Scene scene = race_of(2);
  scene.tables = {{.name = "points"}, {.name = "records", .seconds = 3}};
  ScoreboardPanel board;
  const auto page_after = [&](int step, float seconds) {
    board.update(scene, false, step, seconds);
    return board.open() ? static_cast<int>(board.page()) : -1;
  };
  EXPECT_EQ(page_after(0, 1), 2);
  scene.tables[1].seconds = 0;
  EXPECT_EQ(page_after(0, 1), -1);
  scene.round.phase = Phase::kResults;
  EXPECT_EQ(page_after(0, 1), 0);
  EXPECT_EQ(page_after(0, 5), 1);
  EXPECT_EQ(page_after(1, 0), 2);
  EXPECT_EQ(page_after(0, 60), 2) << "the player chose this page";
  scene.tables.clear();
  EXPECT_EQ(page_after(0, 0), 0);
}

TEST(Follower, LeavesAWreckForASurvivorAndComesBackForTheNextRound) {
  Scene scene = race_of(3);
  Follower follower;
  const auto followed = [&](int step, double seconds) {
    scene.tick += seconds * 60;
    return follower.follow(scene, step)->owner;
  };
  EXPECT_EQ(followed(1, 0), 1U);
  scene.standings[0].out = true;
  EXPECT_EQ(followed(0, 1), 1U);
  EXPECT_EQ(followed(0, 3), 2U);
  EXPECT_EQ(followed(-1, 1), 1U);
  EXPECT_EQ(followed(0, 10), 1U) << "the player asked for their wreck";
  EXPECT_EQ(followed(-1, 1), 3U);
  scene.standings[0].out = false;
  EXPECT_EQ(followed(0, 0), 1U);
}

}  // namespace
}  // namespace pileup::viewer::ui
