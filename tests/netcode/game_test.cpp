// Whole rounds, and what a game built on Pileup can say to its players.
#include <gmock/gmock.h>

#include <algorithm>

#include "pileup/import/load_level.h"
#include "pileup/testing/files.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

/// Has four bots, two of them on a bad link, play one round over real sockets. Expects every one to
/// be told the server's results, and to stay for the next round.
RoundResult play_round(std::shared_ptr<const PreparedLevel> level, const Rules& rules,
                       DrivingStyle style) {
  std::vector<RoundResult> results;
  ServerOptions options;
  options.settings.rules = rules;
  options.hooks.round_ended = [&](const RoundResult& result) { results.push_back(result); };
  NetcodeRig rig(std::move(level), options, NetcodeRig::Wire::kUdp);
  std::vector<TestPlayer*> bots;
  for (std::uint32_t i = 0; i < 4; ++i) {
    const ClientOptions bot{.predict = i == 0, .faults = i < 2 ? kBadLink : LinkFaults{}};
    bots.push_back(&rig.join_and_drive(bot, style, i));
  }
  const auto all = [&](const auto& holds) { return std::ranges::all_of(bots, holds); };
  EXPECT_TRUE(rig.run_until(
      [&] { return all([](const TestPlayer* bot) { return bot->scene->results_final; }); }, 200));

  const RoundResult result = results.at(0);
  std::vector<Standing> official;
  for (const RoundResult::Row& row : result.rows) official.push_back(row.standing);
  EXPECT_EQ(official.size(), 6U);
  for (const TestPlayer* bot : bots) {
    EXPECT_EQ(bot->scene->round.phase, Phase::kResults);
    EXPECT_EQ(bot->scene->standings, official);
  }
  EXPECT_TRUE(rig.run_until(
      [&] {
        return all([&](const TestPlayer* bot) {
          return bot->scene->round.number > result.number && bot->scene->own_car;
        });
      },
      20));
  return result;
}

TEST(Rounds, BotsPlayAWholeRaceAndAllGetTheSameResults) {
  const RoundResult result =
      play_round(short_circuit(), {.mode = "race", .laps = 2, .countdown_s = 8, .results_s = 4},
                 DrivingStyle::kRace);
  for (const RoundResult::Row& row : result.rows) {
    // The race does not wait for an autopilot that only fills a seat.
    EXPECT_GE(row.standing.laps, row.player.autopilot ? 1U : 2U) << row.player.name;
    EXPECT_EQ(row.standing.finished, row.standing.laps == 2) << row.player.name;
  }
}

TEST(Rounds, BotsPlayAWholeDerbyAndAllGetTheSameResults) {
  LoadedLevel arena = load_level("arena");
  const RoundResult result = play_round(
      prepare_level(std::move(arena.level), arena.ground),
      {.mode = "derby", .countdown_s = 8, .results_s = 4, .round_s = 60}, DrivingStyle::kRam);
  EXPECT_TRUE(std::ranges::any_of(result.rows, [](const RoundResult::Row& row) {
    return !row.player.autopilot && row.standing.score > 0;
  }));
}

/// Uses each way in which a game can extend the protocol.
class ChattyMode final : public Mode {
 public:
  void message(Match& match, PlayerId from, const GameMessage& message) override {
    match.send({"echo", message.data}, from);
    match.set_field(match.car(from), {"team", message.data});
    match.show({"banner", "Goal!", 2}, from);
  }
  void tick(Match& match) override {
    for (const PlayerId player : match.players()) {
      if ((match.input(player).buttons & kFirstCustomButton) == 0 || ball_) continue;
      ball_ = match.add_prop({.shapes = {{.type = ShapeType::kSphere}}, .pose = {{0, 3, 10}}},
                             {9, 8, 7});
      match.set_field(ball_, {"points", "3"});
    }
  }

 private:
  PropId ball_;
};

TEST(CustomGame, SendsMessagesButtonsFieldsTextAndProps) {
  ServerOptions options;
  options.modes = {{"chatty", [] { return std::make_unique<ChattyMode>(); }}};
  options.settings.rules.mode = "chatty";
  NetcodeRig rig(open_ground(), options);
  TestPlayer& player = rig.join({.faults = kBadLink});
  const std::string bytes("re\0d\xff", 5);
  player.client->send_message({"team", bytes});
  player.client->set_input({.buttons = kFirstCustomButton});
  ASSERT_TRUE(rig.run_until([&] { return !player.scene->texts.empty(); }));
  EXPECT_EQ(player.scene->texts[0].text, "Goal!");
  rig.run(4);
  EXPECT_TRUE(player.scene->texts.empty());
  EXPECT_THAT(player.client->take_messages(), ::testing::ElementsAre(GameMessage{"echo", bytes}));

  TestPlayer& latecomer = rig.join();
  rig.run(2);
  for (const TestPlayer* each : {&player, &latecomer}) {
    EXPECT_EQ(each->client->field(rig.car_of(player), "team"), bytes);
    EXPECT_EQ(each->client->field(rig.car_of(latecomer), "team"), std::nullopt);
    const SceneProp& ball = each->scene->props.at(0);
    EXPECT_EQ(each->client->field(ball.id, "points"), "3");
    EXPECT_EQ(ball.look->colour, (Colour{9, 8, 7}));
    EXPECT_NEAR(ball.pose.position.y, 0.5, 0.03);
  }
}

TEST(Players, CanChooseAKindOfCarWithALongerNameThanAPlayers) {
  const std::string kind(2 * kMaxNameBytes, 'k');
  NetcodeRig rig(open_ground("[spec." + kind + "]\nmass = 900\n"));
  TestPlayer& ann = rig.join({.car = kind});
  TestPlayer& bob = rig.join();
  bob.client->choose_car(kind);
  rig.run(5);
  for (const TestPlayer* each : {&ann, &bob})
    EXPECT_EQ(each->scene->specs[each->car().spec].name, kind);
}

TEST(Players, ChatAndChooseTheirCarAndColour) {
  NetcodeRig rig(open_ground());
  TestPlayer& ann = rig.join({.name = "Ann"});
  TestPlayer& bob = rig.join({.name = "Bob"});
  const std::string kind = built_in_specs().at(2).name;
  ann.client->send_chat("hello\x1b[2J");
  ann.client->choose_car(kind);
  ann.client->choose_colour({10, 20, 30});
  rig.run(5);
  const PlayerId id = ann.client->session().player;
  EXPECT_THAT(bob.client->take_chat(), ::testing::Contains(ChatLine{id, "Ann", "hello?[2J"}));
  EXPECT_EQ(bob.scene->player(id)->colour, (Colour{10, 20, 30}));
  EXPECT_EQ(bob.scene->player(id)->car, kind);
  EXPECT_EQ(bob.scene->car_of(id)->spec, 2U);
  EXPECT_EQ(ann.car().spec, 2U);
}

TEST(Players, OnlyAnAdminTunesAndMayDragASliderEveryFrame) {
  const testing::TempDir home;
  ServerOptions options;
  options.settings.admins = {player_key(home.path() / "key")};
  NetcodeRig rig(open_ground(), options);
  TestPlayer& admin = rig.join({.key_file = home.path() / "key"});
  TestPlayer& guest = rig.join();
  CarSpec spec;
  spec.mass = 900;
  guest.client->tune(spec);
  rig.run(1);
  EXPECT_EQ(admin.scene->specs[0].mass, 1200);

  admin.client->set_input({.controls = {.throttle = 1}});
  rig.run(5, [&] {
    spec.mass += 1;
    admin.client->tune(spec);
  });
  rig.run(1.5);
  ASSERT_TRUE(admin.playing());
  EXPECT_EQ(guest.scene->specs[0], spec);
  EXPECT_LT(admin.client->stats().correction_m, 0.005) << "prediction uses the new kind";
}

}  // namespace
}  // namespace pileup::netcode
