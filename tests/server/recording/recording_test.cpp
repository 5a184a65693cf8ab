// Real rounds, recorded, verified and played.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "pileup/base/files.h"
#include "pileup/game/game.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/recording/round_recorder.h"
#include "pileup/recording/verify.h"
#include "pileup/replay/reader.h"
#include "pileup/replay/writer.h"
#include "pileup/sdk/replay_player.h"
#include "pileup/testing/files.h"

namespace pileup {
namespace {

using namespace game;

constexpr std::string_view kYard = R"(
name = "Yard"
[[ground]]
plane = [400, 400]
[[spawn]]
position = [0, 0, -20]
[[prop]]
name = "crate"
box = [1, 1, 1]
position = [0, 0.5, -5]
[[prop]]
name = "bob"
sphere = 0.3
position = [21, 5, 0]
[[joint]]
name = "string"
type = "ball"
b = "bob"
anchor = [20, 5, 0]
)";

class Recording : public ::testing::Test {
 protected:
  /// What the world was at a tick.
  struct Truth {
    CarState car;
    Position crate;
  };

  void steps(int count) {
    for (int i = 0; i < count; ++i) {
      game_.step();
      recorder_->after_step(game_, packed_);
      if (!game_.car(player_)) continue;
      const World& world = game_.world();
      truth_[game_.tick()] = {world.cars().state(game_.car(player_)),
                              world.props().pose(world.props().find("crate")).position};
    }
  }

  /// Someone joins, drives through the crate while firing, speaks at 2 s and turns.
  void play_ten_seconds() {
    player_ = game_.apply(JoinCommand{.name = "Ada"}).player;
    game_.set_input(player_, {.controls = {.throttle = 1}, .buttons = kButtonFire});
    steps(120);
    game_.apply(SayCommand{player_, "look out"});
    steps(120);
    game_.set_input(player_, {.controls = {.throttle = 0.5F, .steer = 0.4F}});
    steps(361);
  }

  std::vector<std::filesystem::path> finish() {
    recorder_.reset();
    std::vector<std::filesystem::path> files(std::filesystem::directory_iterator(dir_.path()), {});
    std::ranges::sort(files, {}, [](auto& f) { return replay::Reader(f).header().first_tick; });
    return files;
  }

  void expect_true_to_life(const Scene& scene) {
    const Truth& truth = truth_.at(static_cast<std::uint64_t>(std::lround(scene.tick)));
    const SceneCar* car = scene.car_of(player_);
    ASSERT_NE(car, nullptr);
    const bool sampled =
        std::lround(scene.tick - static_cast<double>(truth_.begin()->first)) % 2 == 0;
    const double tolerance = sampled ? 0.004 : 0.1;
    for (std::size_t i = 0; i < 8; ++i) {
      EXPECT_LT(
          distance(car->pose.position + car->points[i], truth.car.position + truth.car.points[i]),
          tolerance);
    }
    EXPECT_LT(distance(scene.props.at(0).pose.position, truth.crate), 2 * tolerance);
    EXPECT_EQ(scene.player(player_)->name, "Ada");
    EXPECT_LT(distance(scene.joints.at(0).anchor_b, {20, 5, 0}), 0.03);
  }

  testing::TempDir dir_;
  std::shared_ptr<const Level> level_ =
      std::make_shared<const Level>(load_level_from_memory("yard.toml", kYard).level);
  std::shared_ptr<const std::string> packed_ =
      std::make_shared<const std::string>(wire::pack_level(*level_));
  Game game_{Venue(level_), {.rules = {.cars = 3}, .journal = true}};
  std::optional<recording::RoundRecorder> recorder_{dir_.path()};
  PlayerId player_ = 0;
  std::map<std::uint64_t, Truth> truth_;
};

TEST_F(Recording, PlaysAsItHappened) {
  play_ten_seconds();
  ReplayPlayer player(finish().at(0));
  EXPECT_EQ(player.duration(), 10);
  EXPECT_EQ(player.warning(), "");
  std::size_t impacts = 0;
  std::ptrdiff_t most_balls = 0;
  for (int tick = 0; tick < 610; ++tick) {
    const Scene& scene = player.advance(1.0 / 60);
    expect_true_to_life(scene);
    EXPECT_EQ(scene.cars.size(), 4U);
    impacts += scene.impacts.size();
    most_balls = std::max(most_balls, std::ranges::count(scene.props, true, &SceneProp::ball));
  }
  EXPECT_GT(impacts, 0U);
  EXPECT_GT(most_balls, 3);
  EXPECT_EQ(player.position(), 10);
  EXPECT_EQ(std::ranges::count(player.take_chat(), "look out", &ChatLine::text), 1);
}

TEST_F(Recording, SeeksPausesAndSlows) {
  play_ten_seconds();
  ReplayPlayer player(finish().at(0));
  player.set_paused(true);
  for (const double position : {9.0, 1.0, 3.5, 4.0, 10.0, 0.0, 5.0}) {
    player.seek(position);
    expect_true_to_life(player.advance(1));
    EXPECT_EQ(player.position(), position);
  }
  EXPECT_TRUE(player.take_chat().empty());

  player.set_paused(false);
  player.set_speed(0.125);
  Position last = player.advance(0).car_of(player_)->pose.position;
  for (int frame = 0; frame < 40; ++frame) {
    const SceneCar& car = *player.advance(1.0 / 60).car_of(player_);
    EXPECT_NEAR(distance(car.pose.position, last), length(car.velocity) / 480, 0.004);
    last = car.pose.position;
  }
}

TEST_F(Recording, VerifiesEachRoundAlsoWhenThePlayerCameLate) {
  steps(200);
  play_ten_seconds();
  steps(1);  // Leaves half a frame.
  game_.apply(RestartCommand{"derby"});
  steps(400);
  const auto files = finish();
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(verify_replay(files[0]).text(), "all 602 ticks match");
  EXPECT_EQ(verify_replay(files[1], {.threads = 2}).text(), "all 400 ticks match");
  ReplayPlayer derby(files[1]);
  EXPECT_EQ(derby.advance(100).round, game_.round());
  EXPECT_EQ(derby.advance(0).standings.size(), game_.standings().size());
}

TEST_F(Recording, NamesTheFirstTickThatDiffers) {
  play_ten_seconds();
  replay::Reader reader(finish().at(0));
  replay::Header header = reader.header();
  ++header.physics_version;
  std::string bytes;
  replay::Writer writer(header, *packed_, bytes);
  for (replay::Frame frame; reader.next(frame); writer.add(frame, bytes))
    if (frame.tick >= header.first_tick + 120) frame.hashes.back() ^= 1;
  writer.finish(bytes);
  const auto changed = dir_.write("changed", bytes);

  const VerifyReport report = verify_replay(changed);
  EXPECT_EQ(report.first_difference, header.first_tick + 120);
  EXPECT_EQ(report.difference_s, 2);
  EXPECT_TRUE(report.other_version);
  expect_true_to_life(ReplayPlayer(changed).advance(6));
}

TEST_F(Recording, ACutOrDamagedFilePlaysUpToTheFault) {
  play_ten_seconds();
  const std::string whole = read_file(finish().at(0), 1 << 24);
  const auto cut = dir_.write("cut", whole.substr(0, whole.size() * 2 / 3));
  const auto damaged =
      dir_.write("damaged", std::string(whole).replace(whole.size() * 2 / 3, 4, "oops"));
  for (const auto& file : {cut, damaged}) {
    ReplayPlayer player(file);
    expect_true_to_life(player.advance(100));
    EXPECT_NEAR(player.duration(), 6, 2);
    EXPECT_THAT(player.warning(), ::testing::HasSubstr(file.string()));
  }
  EXPECT_TRUE(verify_replay(cut).cut_short);
  EXPECT_FALSE(verify_replay(cut).first_difference);
}

TEST_F(Recording, AutopilotsAloneAreNotRecorded) {
  steps(60);
  const PlayerId visitor = game_.apply(JoinCommand{.name = "Bo"}).player;
  steps(60);
  game_.apply(LeaveCommand{visitor});
  steps(1000);
  game_.apply(RestartCommand{});
  steps(60);
  const auto files = finish();
  ASSERT_EQ(files.size(), 1U);
  EXPECT_NEAR(ReplayPlayer(files[0]).duration(), 11, 0.1);
}

}  // namespace
}  // namespace pileup
