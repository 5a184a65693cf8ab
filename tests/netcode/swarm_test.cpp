// The load tester against the real Server.
#include <gmock/gmock.h>

#include "pileup/bots/load_test.h"
#include "pileup/bots/report.h"
#include "pileup/testing/files.h"
#include "pileup/transport/ticket.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

class LoadTesting : public ::testing::Test {
 protected:
  bots::LoadTest& start(std::shared_ptr<const PreparedLevel> level, const ServerOptions& options) {
    rig.emplace(std::move(level), options);
    return restart();
  }

  bots::LoadTest& restart() {
    test.reset();
    hub = rig->make_hub();
    swarm.client.address = rig->server().address();
    return test.emplace(std::span(hub.get(), 1), swarm, bots::LoadTest::Hooks{[this] {
                          rig->network.advance(std::chrono::milliseconds(4));
                          if (meddle) meddle();
                          if (!rig->server_stalled) rig->server().poll();
                          return true;
                        }});
  }

  bots::SwarmOptions swarm;
  std::function<void()> meddle;
  std::optional<NetcodeRig> rig;
  std::unique_ptr<Hub> hub;
  std::optional<bots::LoadTest> test;
};

TEST_F(LoadTesting, BotsRampUpLapAndReportTheirTraffic) {
  swarm.joins_per_s = 2;
  swarm.client.full_traffic = false;
  const bots::Report report = start(short_circuit(), {}).run(8, 45);
  EXPECT_EQ(report.connections.joined, 8U);
  EXPECT_EQ(report.connections.failed + report.connections.dropped, 0U);
  EXPECT_EQ(report.connections.lapped, 8U);
  EXPECT_LT(report.timeline.at(0).bots, 3);
  EXPECT_NEAR(report.measured.seconds, 45, 0.1);
  EXPECT_NEAR(report.measured.mean_bots(), 8, 0.01);
  EXPECT_GT(report.measured.mean_speed(), 10);
  EXPECT_NEAR(report.measured.snapshot_hz(), 20, 0.2);
  EXPECT_LE(report.measured.kbit_up(), 24);
  EXPECT_EQ(report.late_ticks, 0U);
  EXPECT_EQ(report.snapshot_rate, 20);
  EXPECT_EQ(bots::verdict_of(report).text, "The server kept up with 8 bots");
  // Seven other cars are in each snapshot, and snapshots are most of the traffic.
  EXPECT_THAT(report.measured.bits_per_car() * 7 * 20 / 1000 / report.measured.kbit_down(),
              ::testing::AllOf(::testing::Gt(0.6), ::testing::Lt(1)));
}

TEST_F(LoadTesting, BotsAreSentWhatPlayersAre) {
  const auto kbit_down = [&](const ClientOptions& client) {
    test.reset();
    swarm.client = client;
    return start(short_circuit(), {}).run(4, 4).measured.kbit_down();
  };
  ClientOptions bot = swarm.client;
  const double of_players = kbit_down({.name = "bot"});
  EXPECT_NEAR(kbit_down(bot), of_players, 0.05 * of_players);
  bot.full_traffic = false;
  EXPECT_LT(kbit_down(bot), 0.7 * of_players);
}

TEST_F(LoadTesting, BotsThatSkimDriveAndLoadTheServerAsOthersDo) {
  const auto run = [&](std::uint32_t most_decoding) {
    test.reset();
    swarm.most_decoding = most_decoding;
    return start(short_circuit(), {}).run(12, 20).measured;
  };
  const bots::Measurements decoding = run(12), skimming = run(2);
  EXPECT_NEAR(skimming.mean_speed(), decoding.mean_speed(), 0.1 * decoding.mean_speed());
  EXPECT_NEAR(skimming.kbit_down(), decoding.kbit_down(), 0.05 * decoding.kbit_down());
  EXPECT_NEAR(skimming.bits_per_car(), decoding.bits_per_car(), 0.1 * decoding.bits_per_car());
  EXPECT_LT(skimming.car_updates, decoding.car_updates / 4);
}

TEST_F(LoadTesting, BotsRoamWithoutARouteAndChurn) {
  swarm.churn_per_s = 0.5;
  swarm.styles = {DrivingStyle::kRace, DrivingStyle::kRam};
  const bots::Report report = start(level_from("[[ground]]\nplane = [300, 300]\n"), {}).run(6, 20);
  EXPECT_EQ(report.connections.joined, 6U);
  EXPECT_EQ(report.connections.failed + report.connections.dropped, 0U);
  EXPECT_NEAR(report.connections.replaced, 10, 1);
  EXPECT_GT(report.measured.mean_speed(), 2);
}

TEST_F(LoadTesting, IdleBotsStandStill) {
  swarm.styles = {DrivingStyle::kIdle};
  EXPECT_LT(start(short_circuit(), {}).run(2, 3).measured.mean_speed(), 0.2);
}

TEST_F(LoadTesting, RefusalsAndDropsAreCountedWithTheirReasons) {
  ServerOptions options;
  options.settings.max_players = 3;
  bots::LoadTest& load = start(open_ground(), options);
  meddle = [&, kicked = false]() mutable {
    if (rig->now() < 3 || std::exchange(kicked, true)) return;
    rig->server().kick(rig->server().players().at(0).who.player, "bye");
  };
  const bots::ConnectionCounts connections = load.run(5, 4).connections;
  EXPECT_EQ(connections.joined, 3U);
  EXPECT_EQ(connections.failed, 2U);
  EXPECT_EQ(connections.dropped, 1U);
  EXPECT_EQ(connections.reasons.size(), 2U);
}

TEST_F(LoadTesting, BotsGetInByAllowListOrTicket) {
  const testing::TempDir folder;
  const transport::KeyPair issuer = transport::KeyPair::generate();
  swarm.credentials = bots::Credentials(folder.path(), {});
  ServerOptions options;
  options.settings.allow = {swarm.credentials.key(1)};
  options.settings.ticket_issuers = {transport::issuer_key(issuer).text()};
  EXPECT_EQ(start(open_ground(), options).run(3, 1).connections.joined, 1U);

  const transport::Ticket ticket{transport::PublicKey::parse(swarm.credentials.key(3)),
                                 transport::PublicKey::parse(rig->server().key()), Role::kPlayer,
                                 std::int64_t{1} << 40};
  const auto tickets =
      folder.write("tickets", "# Bot 3\r\n" + transport::mint_ticket(ticket, issuer) + "\r\n");
  swarm.credentials = bots::Credentials(folder.path(), tickets);
  EXPECT_EQ(restart().run(3, 1).connections.joined, 2U);
}

TEST_F(LoadTesting, AServerThatDiesIsFoundOutHoweverLate) {
  for (const double death_s : {3.0, 7.9}) {
    test.reset();
    bots::LoadTest& load = start(open_ground(), {});
    meddle = [&, end = rig->now() + death_s] { rig->server_stalled = rig->now() > end; };
    const bots::Report report = load.run(2, 8);
    EXPECT_TRUE(report.went_silent()) << death_s;
    EXPECT_THAT(bots::verdict_of(report).text, ::testing::HasSubstr("not heard again"));
    EXPECT_TRUE(std::isnan(report.timeline.back().tick_p99_ms));
    EXPECT_TRUE(std::isnan(report.timeline.back().rtt_p50_ms));
    EXPECT_FALSE(std::isnan(report.timeline.at(1).rtt_p50_ms));
  }
}

TEST_F(LoadTesting, LateTicksAgreeWithTheServerToTheLastMoment) {
  bots::LoadTest& load = start(open_ground(), {});
  meddle = [&, begin = rig->now()] {
    const double at_s = rig->now() - begin;
    rig->server_stalled = (at_s > 1.4 && at_s < 1.5) || (at_s > 3.9 && at_s < 4);
  };
  const bots::Report report = load.run(2, 4);
  EXPECT_GT(report.late_ticks, 6U);
  EXPECT_EQ(report.late_ticks, rig->server().stats().late_ticks);
  EXPECT_FALSE(bots::verdict_of(report).kept_up);
  EXPECT_FALSE(report.went_silent());
}

TEST_F(LoadTesting, ALossyLinkIsNotHeldAgainstTheServer) {
  swarm.client.faults = {.latency_ms = 200, .loss_percent = 20, .burst = 3};
  const bots::RunVerdict verdict = bots::verdict_of(start(open_ground(), {}).run(2, 10));
  EXPECT_TRUE(verdict.kept_up) << verdict.text;
}

TEST_F(LoadTesting, FindsTheCountAtWhichTheServerMissesItsTick) {
  swarm.styles = {DrivingStyle::kIdle};
  bots::LoadTest& load = start(open_ground(), {});
  meddle = [&] {
    const bool overloaded = rig->cars().all().size() > 7;
    rig->server_stalled = overloaded && std::fmod(rig->now(), 0.5) < 0.05;
  };
  const bots::Report report = load.find_capacity(2, 100, 2);
  EXPECT_EQ(report.count, 7U);
  EXPECT_EQ(report.limit, "the server missed its tick");
}

}  // namespace
}  // namespace pileup::netcode
