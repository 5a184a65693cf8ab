// What a mode does reaches real clients and replays.
#include <gmock/gmock.h>

#include <algorithm>

#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/recording/verify.h"
#include "pileup/sdk/replay_player.h"
#include "pileup/testing/files.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

ServerOptions lua_mode(std::string source) {
  return {.settings = {.rules = {.mode = "m"}}, .scripts = {{{"m.lua", std::move(source)}}}};
}

std::vector<std::string> marker_labels(const Scene& scene) {
  std::vector<std::string> labels;
  for (const Marker& marker : scene.markers) labels.push_back(marker.label);
  return labels;
}

TEST(ShippedModes, BotsPlayEachToItsEndOverABadLinkAndTheReplayVerifies) {
  for (const char* mode : {"football", "tag", "capture"}) {
    SCOPED_TRACE(mode);
    const testing::TempDir replays;
    {
      LoadedLevel level = load_level(mode);
      std::vector<RoundResult> results;
      ServerOptions options{
          .replay_dir = replays.path(),
          .settings = {.rules = {.mode = mode, .seats = 4, .countdown_s = 2, .round_s = 25}}};
      options.hooks.round_ended = [&](const RoundResult& result) { results.push_back(result); };
      NetcodeRig rig(prepare_level(std::move(level.level), level.ground), options);
      TestPlayer& ann = rig.join_and_drive({.faults = kBadLink}, DrivingStyle::kRam, 1);
      TestPlayer& bob =
          rig.join_and_drive({.predict = false, .faults = kBadLink}, DrivingStyle::kRace, 2);
      ASSERT_TRUE(
          rig.run_until([&] { return ann.scene->results_final && bob.scene->results_final; }, 40));
      EXPECT_EQ(results.at(0).rows.size(), 4U);
      EXPECT_EQ(ann.scene->teams, results[0].teams);
      EXPECT_EQ(ann.scene->standings, bob.scene->standings);
      EXPECT_FALSE(bob.scene->markers.empty());
    }
    const VerifyReport report = verify_replay(*std::filesystem::directory_iterator(replays.path()));
    EXPECT_FALSE(report.first_difference) << report.text();
    EXPECT_GT(report.ticks, 24U * 60);
  }
}

/// In metres, of a car that is pushed by a button and by boosts that start `delay_s` after the
/// call.
double worst_correction(const std::string& delay_s) {
  NetcodeRig rig(open_ground(), lua_mode("delay_s = " + delay_s + R"( function join(m, p)
        m:spawn(p)
        m:boost(m:car(p), {name = "held", acceleration = vec(0, 0, 10), buttons = BOOST_BUTTON})
        m:every(3, function()
          m:boost(m:car(p), {acceleration = vec(0, 0, 15), seconds = 0.7, delay_s = delay_s}) end)
      end)"));
  TestPlayer& player = rig.join({.faults = {.latency_ms = 150}});
  rig.run(2);
  double worst = 0, fastest = 0;
  int frame = 0;
  rig.run(12, [&] {
    player.client->set_input({.buttons = ++frame % 150 < 30 ? kFirstCustomButton : 0});
    worst = std::max(worst, player.client->stats().correction_m);
    fastest = std::max<double>(fastest, length(player.car().velocity));
  });
  EXPECT_GT(fastest, 30) << "with no throttle, all of it is from boosts";
  return worst;
}

TEST(Boosts, AreCorrectedByUnderFiveCentimetresAt150Ms) {
  const double worst = worst_correction("nil");
  EXPECT_LT(worst, 0.05);
  EXPECT_GT(worst_correction("0"), 0.05) << "one that is not announced ahead cannot be predicted";
  RecordProperty("worst_um", static_cast<int>(worst * 1e6));
}

TEST(CustomGame, OneCarsKindTuningAndDamageReachClients) {
  NetcodeRig rig(open_ground(), lua_mode(R"(function start(m)
      m:add_command("truck", "player", function(_, p) m:set_car_spec(m:car(p), "truck") end)
      m:add_command("tune", "player", function(_, p)
        for power = 1, 30 do m:set_car_spec(m:car(p), {power = power * 1000}) end
        m:set_damage(m:car(p), 0.5) end) end)"));
  TestPlayer& ann = rig.join();
  TestPlayer& bob = rig.join();
  const std::size_t specs = rig.cars().specs().size();
  const CarId car = rig.car_of(ann);
  const auto seen_by_bob = [&] { return *std::ranges::find(bob.scene->cars, car, &SceneCar::id); };
  ann.client->send_chat("/truck");
  rig.run(1);
  EXPECT_EQ(bob.scene->specs.at(seen_by_bob().spec).name, "truck");
  ann.client->send_chat("/tune");
  rig.run(1);
  EXPECT_EQ(ann.scene->specs.at(ann.car().spec).power, 30'000);
  EXPECT_EQ(ann.scene->specs.at(ann.car().spec).mass, 4500);
  EXPECT_NEAR(seen_by_bob().damage, 0.5, 0.05);
  EXPECT_EQ(bob.car().spec, 0U);
  EXPECT_EQ(bob.scene->specs.size(), specs + 1);
}

constexpr const char* kShowsEverything = R"(
  function start(m)
    m:add_team("Red", "#ff0000") m:add_team("Blue", "#0000ff")
    m:add_spec{name = "van", mass = 2500}
    van = m:add_car({position = vec(10, 0, 10)}, "van")
    m:set_field(van, {name = "load", value = "eggs"})
    m:carry(van, {name = "crate"})
    m:set_team_field(van, {name = "code", value = "red's"}, 1)
    for team = 1, 2 do m:set_marker({name = "home", label = "home " .. team}, team) end
    m:add_command("swap", "player", function(_, p)
      m:ask(p, "Which?", {"Red", "Blue"}, function(_, _, team)
        m:set_team(p, team) m:add_team_score(team, 1) m:set_spec("van", {mass = 3000})
      end)
    end)
  end
  function join(m, p) m:set_team(p, m:smallest_team()) m:spawn(p) end)";

const SceneCar& unowned_car(const Scene& scene) {
  return scene.cars.at(std::ranges::find(scene.cars, 0U, &SceneCar::owner) - scene.cars.begin());
}

TEST(CustomGame, SpecsCargoTeamsAndChoicesReachClientsAndTheReplay) {
  using ::testing::ElementsAre;
  const testing::TempDir replays;
  {
    ServerOptions options = lua_mode(kShowsEverything);
    options.replay_dir = replays.path();
    NetcodeRig rig(open_ground(), options);
    TestPlayer& ann = rig.join({.name = "Ann", .faults = kBadLink});
    TestPlayer& bob = rig.join({.name = "Bob"});
    ann.client->send_chat("/team secret");
    rig.run(2);
    const CarId van = unowned_car(*ann.scene).id;
    EXPECT_EQ(bob.scene->specs.at(unowned_car(*bob.scene).spec).name, "van");
    EXPECT_EQ(unowned_car(*bob.scene).effects.cargo.at(0).name, "crate");
    EXPECT_EQ(ann.client->field(van, "code"), "red's");
    EXPECT_EQ(bob.client->field(van, "code"), std::nullopt);
    EXPECT_THAT(marker_labels(*ann.scene), ElementsAre("home 1"));
    EXPECT_EQ(ann.client->take_chat().at(0).team, 1U);
    EXPECT_TRUE(bob.client->take_chat().empty());

    ann.client->send_chat("/swap");
    ASSERT_TRUE(rig.run_until([&] { return ann.client->choice() != nullptr; }));
    ann.client->answer(1);
    rig.run(2);
    EXPECT_EQ(ann.client->choice(), nullptr);
    EXPECT_EQ(ann.client->field(van, "code"), std::nullopt);
    EXPECT_THAT(marker_labels(*ann.scene), ElementsAre("home 2"));
    EXPECT_EQ(bob.scene->teams.at(0).name, "Blue");
    EXPECT_EQ(bob.scene->specs.back().mass, 3000);
  }
  const std::filesystem::path file = *std::filesystem::directory_iterator(replays.path());
  EXPECT_FALSE(verify_replay(file).first_difference);
  ReplayPlayer player(file);
  player.seek(player.duration());
  const Scene& scene = player.advance(0);
  EXPECT_EQ(player.field(unowned_car(scene).id, "load"), "eggs");
  EXPECT_EQ(scene.specs.at(unowned_car(scene).spec).mass, 3000);
  EXPECT_EQ(unowned_car(scene).effects.cargo.size() + scene.markers.size() + scene.teams.size(),
            4U);
}

class Doorman final : public Mode {
  void join(Match& /*match*/, PlayerId /*player*/) override { throw InputError("Members only."); }
};

TEST(CustomGame, OneWhoIsTurnedAwayIsToldWhyAndLeavesNothing) {
  NetcodeRig rig(open_ground(),
                 {.modes = {{"sandbox", [] { return std::make_unique<Doorman>(); }}}});
  TestPlayer& ann = rig.dial();
  ASSERT_TRUE(rig.run_until([&] { return ann.gone(); }));
  EXPECT_THAT(ann.client->ending().message, ::testing::HasSubstr("Members only."));
  EXPECT_NE(ann.client->ending().code, "server_full");
  EXPECT_TRUE(game_of(rig.server()).players().empty());
}

TEST(CustomGame, WhatIsStoredAsTheLastPlayerLeavesIsReported) {
  std::string stored;
  ServerOptions options = lua_mode("function leave(m, p) m:store('last', m:player(p).name) end");
  options.hooks.value_stored = [&](const std::string&, const std::string& value) {
    stored = value;
  };
  NetcodeRig rig(open_ground(), options);
  rig.join({.name = "Ann"}).client->disconnect();
  rig.run(1);
  EXPECT_EQ(stored, "Ann");
}

}  // namespace
}  // namespace pileup::netcode
