// What reaches the world, and what reaches the players.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "pileup/physics/error.h"
#include "rig.h"

namespace pileup::testing {
namespace {

/// The most that the guest received in any second, in kbit.
double peak_kbit(ServerRig& rig, const Guest& guest, int seconds) {
  std::vector<std::uint64_t> totals;
  std::uint64_t peak = 0;
  for (int i = 0; i < seconds * 60; ++i) {
    totals.push_back(guest.dialler->stats().traffic.bytes_received);
    if (i >= 60) peak = std::max(peak, totals.back() - totals[totals.size() - 61]);
    rig.step();
  }
  return static_cast<double>(peak) / 125;
}

ServerOptions with_autopilots(std::uint32_t cars) {
  ServerOptions options;
  options.settings.rules.cars = cars;
  return options;
}

TEST(Authority, NoWayOfSendingInputsGainsDistance) {
  ServerRig rig;
  Guest &honest = rig.join(), &fast = rig.join(), &early = rig.join(), &late = rig.join();
  rig.run(2);
  const std::uint64_t start = game_of(rig.server).tick() + 1;
  const std::vector<Input> full(64, Input{{1}});
  for (std::uint64_t i = 0; i < 180; ++i) {
    const auto up_to = [&](Guest& guest, std::uint64_t count) {
      guest.send_inputs(start + count - 1, std::span(full).first(std::min<std::size_t>(count, 64)));
      guest.dialler->flush();
    };
    up_to(honest, i + 2);
    for (int repeat = 0; repeat < 5; ++repeat) up_to(fast, i + 2);
    up_to(early, 4 * i + 2);
    if (i >= 10) up_to(late, i - 9);
    rig.step();
  }
  const double distance = rig.position_of(honest).z;
  EXPECT_GT(distance, 15);
  EXPECT_NEAR(rig.position_of(fast).z, distance, 0.001);
  EXPECT_LE(rig.position_of(early).z, distance + 0.001);
  EXPECT_LT(rig.position_of(late).z, distance);
  EXPECT_NEAR(honest.snapshot.header.input->lead_ms, 17, 17);
  EXPECT_LT(late.snapshot.header.input->lead_ms, -100);
}

TEST(Snapshots, ComeTwentyTimesASecondOrAsSeldomAsAsked) {
  ServerRig rig;
  Guest &usual = rig.add(), &slow = rig.add();
  slow.hello->snapshot_rate = 1;
  rig.run(3);
  usual.snapshots = slow.snapshots = 0;
  rig.run(20);
  EXPECT_EQ(usual.snapshots, 400);
  EXPECT_EQ(slow.snapshots, 20);
  EXPECT_EQ(slow.snapshot.header.interval, 60U);
  EXPECT_FALSE(slow.heard<wire::ServerLoad>().empty());
  EXPECT_NEAR(usual.heard<wire::ServerLoad>().back().tick_ms.size(), 60, 1);
}

TEST(Snapshots, EachOfACrowdIsSentOnceWhicheverThreadMadeIt) {
  ServerOptions options;
  options.threads = 3;
  options.settings.snapshot_rate = 60;
  ServerRig rig(options);
  for (int i = 0; i < 70; ++i) rig.add().hello->capabilities = 0;
  ASSERT_TRUE(rig.run_until([&] { return std::ranges::all_of(rig.guests, &Guest::playing); }));
  rig.run(1);
  std::vector<std::uint16_t> sequences;
  for (Guest& guest : rig.guests) {
    guest.snapshots = 0;
    sequences.push_back(guest.snapshot.sequence);
  }
  rig.run(0.5);
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    const Guest& guest = rig.guests[i];
    EXPECT_GE(guest.snapshots, 15);
    EXPECT_EQ(guest.snapshots, guest.snapshot.sequence - sequences[i]);
    EXPECT_EQ(guest.snapshot.cars.at(0).traits->owner, guest.player);
  }
}

TEST(Snapshots, AreSpreadOverTheTicksUnlessTheWorldDwarfsTheClients) {
  for (const auto& [cars, ticks_in_use] : {std::pair{0U, 3U}, std::pair{200U, 1U}}) {
    ServerOptions options;
    options.settings.rules.cars = cars;
    ServerRig rig(options);
    for (int i = 0; i < 3; ++i) rig.join();
    rig.run(0.5);
    for (Guest& guest : rig.guests) guest.snapshots = 0;
    rig.run(0.5);
    std::set<std::uint64_t> ticks;
    for (const Guest& guest : rig.guests) {
      EXPECT_EQ(guest.snapshots, 10);
      ticks.insert(guest.snapshot.header.tick);
    }
    EXPECT_EQ(ticks.size(), ticks_in_use) << "with " << cars << " cars";
  }
}

TEST(Snapshots, AWatcherSeesWhatIsAroundItsFocus) {
  ServerRig rig;
  Guest& driver = rig.join();
  Guest& watcher = rig.add();
  watcher.hello->spectator = true;
  ASSERT_TRUE(rig.settle(watcher));
  ASSERT_EQ(watcher.snapshot.cars.size(), 1U);
  EXPECT_EQ(watcher.snapshot.cars[0].traits->owner, driver.player);
  EXPECT_FALSE(watcher.snapshot.own);
  watcher.send(wire::Focus{0, Position{2000, 0, 0}});
  rig.run(1);
  EXPECT_TRUE(watcher.snapshot.cars.empty());
  watcher.send(wire::Choose{.spectator = false});
  rig.run(1);
  EXPECT_TRUE(watcher.snapshot.own);
}

TEST(Budget, HoldsWhileALongRosterAndACrowdArrive) {
  ServerRig rig(with_autopilots(600));
  Guest& guest = rig.join();
  const double peak = peak_kbit(rig, guest, 9);
  EXPECT_LE(peak, 128);
  EXPECT_GT(peak, 100);
  EXPECT_EQ(guest.roster.size(), 601U);
  EXPECT_GE(guest.snapshots, 179);
}

TEST(Budget, BacksOffOnANarrowLinkButNotOnALossyOne) {
  ServerRig rig(with_autopilots(300));
  Guest &narrow = rig.add(), &lossy = rig.add();
  narrow.hello->capabilities = 0;
  lossy.link = {.latency_ms = 150, .jitter_ms = 30, .loss_percent = 5};
  rig.run(3);
  narrow.bad_link->set_conditions({.rate_kbit = 24});
  rig.run(5);
  const std::uint16_t first = narrow.snapshot.sequence;
  narrow.snapshots = lossy.snapshots = 0;
  rig.run(5);
  EXPECT_GT(narrow.snapshots, 25);
  EXPECT_GT(narrow.snapshots, 0.9 * (narrow.snapshot.sequence - first));
  EXPECT_GT(lossy.snapshots, 85);
  narrow.bad_link->set_conditions({});
  rig.run(8);  // Enough to grow from the lowest budget to full snapshots at the full rate.
  EXPECT_EQ(narrow.snapshot.header.interval, 3U);
}

TEST(Downloads, ArePacedWholeAndShared) {
  Level level = flat_level();
  std::mt19937 random(1);
  Texture& noise =
      level.textures.emplace_back(Texture{256, 256, std::vector<std::uint8_t>(1 << 18)});
  std::ranges::generate(noise.rgba, [&] { return static_cast<std::uint8_t>(random()); });
  ServerOptions options;
  options.settings.download_kbit = 1000;
  options.settings.all_downloads_kbit = 4000;
  ServerRig rig(options, level);
  for (int i = 0; i < 8; ++i) rig.add().downloads = true;
  rig.run(2);
  EXPECT_LE(rig.server.stats().level_bytes_out, 1'000'000U);
  for (const Guest& guest : rig.guests) EXPECT_NEAR(guest.level.size(), 115'000, 20'000);
  for (Guest& guest : rig.guests) {
    ASSERT_TRUE(rig.settle(guest));
    EXPECT_EQ(wire::hash_level(guest.level), guest.world.level_hash);
  }
  EXPECT_EQ(wire::unpack_level(rig.guests[0].level), level);
}

TEST(Rotation, LevelsAndModesChangeWithNobodyDisconnected) {
  ServerOptions options;
  options.settings.rules.round_s = 2;
  options.settings.rules.results_s = 1;
  options.settings.rules.countdown_s = 1;
  std::vector<std::string> played;
  options.hooks.round_ended = [&](const RoundResult& result) {
    played.push_back(result.mode + " on " + result.level);
  };
  ServerRig rig(options, flat_level("one"));
  const auto one = prepare_level(flat_level("one")), two = prepare_level(flat_level("two"));
  EXPECT_THROW(rig.server.set_rotation({{one, "derbi"}}), InputError);
  rig.server.set_rotation(
      {{one, "sandbox"}, {one, "race"}, {two, "derby"}});  // No race without a route.
  Guest& guest = rig.add();
  guest.downloads = true;
  ASSERT_TRUE(rig.run_until([&] { return played.size() == 3; }));
  EXPECT_THAT(played, ::testing::ElementsAre("sandbox on one", "derby on two", "sandbox on one"));

  rig.server.change_level(two, "sandbox");
  guest.snapshots = 0;
  rig.run(1);
  EXPECT_EQ(wire::unpack_level(guest.level).name, "two");
  EXPECT_GT(guest.snapshots, 15);
  EXPECT_EQ(guest.heard<wire::Joined>().size(), 1U);
}

/// Uses all that a game built on Pileup can send.
class ShowOff : public Mode {
 public:
  void start(Match& match) override {
    match.allow_shooting(true);
    PropDef crate{.shapes = {Shape{}}, .pose = {{0, 3, 40}, {}}};
    crate_ = match.add_prop(crate, {});
    match.set_field(crate_, {"worth", "3"});
    match.show({"rule", "Hit the crate", 0});
  }
  void tick(Match& match) override {
    for (const PlayerId id : match.players()) {
      if (match.input(id).buttons & kFirstCustomButton) match.add_score(id, 1);
    }
  }
  void message(Match& match, PlayerId from, const GameMessage& message) override {
    match.send({"echo", message.data}, from);
    if (message.name == "remove") match.remove_prop(crate_);
    if (message.name == "cut") match.world().joints().cut(match.world().joints().all()[0]);
    if (message.name == "finish") match.finish();
  }

 private:
  PropId crate_;
};

ServerOptions show_off_options() {
  ServerOptions options;
  options.modes = {{"show", [] { return std::make_unique<ShowOff>(); }}};
  options.settings.rules.mode = "show";
  return options;
}

TEST(RoomToGrow, AModesMessagesButtonsFieldsAndTextsTravel) {
  ServerRig rig(show_off_options());
  Guest& guest = rig.join();
  guest.send(GameMessage{"hi", "there"});
  guest.input = Input{{}, kFirstCustomButton};
  rig.run(4);
  EXPECT_THAT(guest.heard<GameMessage>(), ::testing::ElementsAre(GameMessage{"echo", "there"}));
  EXPECT_GT(guest.standings[guest.player].score, 100);

  Guest& late = rig.join();
  rig.run(0.5);
  EXPECT_EQ(late.heard<ScreenText>().at(0).text, "Hit the crate");
  EXPECT_EQ(late.heard<wire::FieldUpdate>().at(0).field, (Field{"worth", "3"}));
  const PropId crate = late.heard<wire::PropAdded>().at(0).id;
  EXPECT_EQ(late.heard<wire::PropPose>().at(0).pose, rig.server.world().props().pose(crate));

  guest.send(GameMessage{"remove"});
  rig.run(1.5);
  EXPECT_EQ(late.heard<wire::PropRemoved>().at(0).id, crate);
  Guest& last = rig.join();
  rig.run(0.5);
  EXPECT_TRUE(last.heard<wire::PropAdded>().empty() && last.heard<wire::FieldUpdate>().empty());
}

TEST(Props, CutsAndRestingPosesReachTheFarAndTheLateAndBallsComeAndGo) {
  Level level = flat_level();
  level.props = {{{"lamp", {Shape{}}, Motion::kMoving, {{2000, 4, 0}, {}}}},
                 {{"still", {Shape{}}, Motion::kMoving, {{0, 0.5, -20}, {}}}}};
  level.joints = {{{"cord", JointType::kFixed, {2000, 5, 0}}, "", "lamp"}};
  ServerRig rig(show_off_options(), level);
  Guest& guest = rig.add();
  guest.link.loss_percent = 20;
  ASSERT_TRUE(rig.settle(guest));
  guest.input = Input{{}, kButtonFire};
  EXPECT_TRUE(rig.run_until([&] {
    return std::ranges::any_of(guest.props, [](const auto& prop) { return prop.second.ball; });
  }));
  guest.input.reset();
  EXPECT_TRUE(guest.heard<wire::JointUpdate>().empty());
  guest.send(GameMessage{"cut"});
  rig.run(15);
  EXPECT_TRUE(guest.props.empty());

  Guest& late = rig.join();
  rig.run(0.5);
  const Pose fallen = rig.server.world().props().pose(rig.server.world().props().find("lamp"));
  EXPECT_LT(fallen.position.y, 1);
  for (const Guest* client : {&guest, &late}) {
    EXPECT_TRUE(client->heard<wire::JointUpdate>().at(0).broken);
    std::map<std::uint32_t, Pose> poses;
    for (const wire::PropPose& prop : client->heard<wire::PropPose>())
      poses[prop.id.index] = prop.pose;
    EXPECT_EQ(poses[0], fallen);
    EXPECT_FALSE(poses.contains(1));
  }
}

TEST(Bulletin, EveryoneEndsWithTheSameRosterChatAndResults) {
  ServerOptions options = show_off_options();
  options.settings.rules.cars = 100;
  ServerRig rig(options);
  Guest& bare = rig.add();
  bare.hello->capabilities = 0;
  for (int i = 0; i < 6; ++i) {
    Guest& guest = rig.add();
    guest.link = {.latency_ms = 40.0 * i, .loss_percent = 2.0 * i};
    guest.input = Input{{}, i % 2 == 0 ? kFirstCustomButton : 0};
  }
  rig.run(5);
  rig.guests[1].dialler->close();
  rig.server.announce("/last lap");
  for (Guest& guest : rig.guests) guest.input.reset();
  rig.run(1);
  bare.send(GameMessage{"finish"});
  rig.run(5);

  std::map<PlayerId, Standing> results;
  for (const Standing& row : game_of(rig.server).standings()) results[row.player] = row;
  for (const Guest& guest : rig.guests) {
    if (guest.closed()) continue;
    EXPECT_EQ(guest.heard<wire::ResultsComplete>().size(), 1U);
    EXPECT_THAT(guest.heard<ChatLine>(), ::testing::Contains(::testing::Field(
                                             &ChatLine::text, ::testing::HasSubstr("/last lap"))));
    EXPECT_EQ(guest.roster.size(), &guest == &bare ? 1U : 106U);
    EXPECT_EQ(guest.standings.at(guest.player), results[guest.player]);
    EXPECT_TRUE(&guest == &bare || guest.standings == results);
  }
}

}  // namespace
}  // namespace pileup::testing
