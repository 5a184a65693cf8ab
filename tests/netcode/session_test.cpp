#include <gmock/gmock.h>
#include <malloc.h>

#include <filesystem>
#include <random>

#include "hub_parts.h"
#include "pileup/base/files.h"
#include "pileup/import/load_level.h"
#include "pileup/sdk/finder.h"
#include "pileup/testing/files.h"
#include "pileup/transport/ticket.h"
#include "rig.h"

namespace pileup::netcode {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Cause = Ending::Cause;

const Ending& ending_of(NetcodeRig& rig, TestPlayer& player, double limit_s = 10) {
  EXPECT_TRUE(rig.run_until([&] { return player.gone(); }, limit_s));
  return player.client->ending();
}

/// A level that takes about `kilobytes` to send.
std::shared_ptr<const PreparedLevel> bulky_level(std::uint32_t kilobytes) {
  Level level = load_level_from_memory("bulky.toml", "[[ground]]\nplane = [200, 200]\n").level;
  Texture noise{1024, kilobytes / 4, std::vector<std::uint8_t>(std::size_t{1024} * kilobytes)};
  std::mt19937 random(1);
  for (std::uint8_t& byte : noise.rgba) byte = static_cast<std::uint8_t>(random());
  level.textures.push_back(std::move(noise));
  return prepare_level(std::move(level));
}

TEST(Session, PassesThroughItsStatesAndDrives) {
  NetcodeRig rig(bulky_level(300));
  TestPlayer& player = rig.dial({.name = "Ann", .colour = Colour{1, 2, 3}});
  std::vector<ClientState> states{player.client->state()};
  std::uint64_t part_way = 0;
  rig.run(3, [&] {
    if (player.client->state() != states.back()) states.push_back(player.client->state());
    const DownloadProgress progress = player.client->download();
    if (progress.received_bytes < progress.total_bytes) part_way = progress.received_bytes;
  });
  EXPECT_THAT(states,
              ElementsAre(ClientState::kConnecting, ClientState::kJoining,
                          ClientState::kDownloading, ClientState::kJoining, ClientState::kPlaying));
  EXPECT_GT(part_way, 0U);
  EXPECT_EQ(*player.scene->level, rig.server().level());
  EXPECT_EQ(player.client->session().server_key, rig.server().key());
  ASSERT_EQ(player.scene->players.size(), 1U);
  EXPECT_EQ(player.scene->players[0].name, "Ann");
  EXPECT_EQ(player.scene->players[0].colour, (Colour{1, 2, 3}));

  const Position start = player.car().pose.position;
  player.client->set_input({.controls = {.throttle = 1}});
  rig.run(2);
  EXPECT_GT(distance(rig.cars().motion(rig.car_of(player)).position, start), 5);
  EXPECT_GT(distance(player.car().pose.position, start), 5);
}

TEST(Session, SaysWhyItWasRefusedOrEnded) {
  ServerOptions options;
  options.settings.password = "sesame";
  options.settings.max_players = 2;
  NetcodeRig rig(open_ground(), options);
  const Ending& wrong = ending_of(rig, rig.dial({.password = "guess"}));
  EXPECT_EQ(wrong.cause, Cause::kRefused);
  EXPECT_EQ(wrong.code, "password");

  TestPlayer& kicked = rig.join({.password = "sesame"});
  TestPlayer& last = rig.join({.password = "sesame"});
  EXPECT_EQ(ending_of(rig, rig.dial({.password = "sesame"})).code, "server_full");

  rig.server().kick(kicked.client->session().player, "too slow");
  EXPECT_EQ(ending_of(rig, kicked).cause, Cause::kDismissed);
  EXPECT_THAT(kicked.client->ending().message, HasSubstr("too slow"));

  rig.server().stop("back at noon");
  EXPECT_EQ(ending_of(rig, last).code, "shutdown");
  EXPECT_THAT(last.client->ending().message, HasSubstr("back at noon"));

  const Ending& silence = ending_of(rig, rig.dial({.address = "127.0.0.1:9"}));
  EXPECT_EQ(silence.cause, Cause::kUnreachable);
  EXPECT_THAT(silence.message, HasSubstr("127.0.0.1:9"));
}

TEST(Session, WarnsOfAChangedKeyUntilItIsTrusted) {
  const testing::TempDir home;
  NetcodeRig rig(open_ground());
  TestPlayer& first = rig.join({.data_dir = home.path()});
  const std::string identity = first.client->session().player_key;
  rig.kill(first);

  rig.replace_server(open_ground());
  TestPlayer& second = rig.dial({.data_dir = home.path()});
  EXPECT_EQ(ending_of(rig, second).cause, Cause::kKeyChanged);
  EXPECT_THAT(second.client->ending().message, HasSubstr(rig.server().key()));
  EXPECT_EQ(rig.server().stats().joining + rig.server().stats().players, 0U);

  second.client->trust_new_key();
  ASSERT_TRUE(rig.run_until([&] { return second.playing(); }));
  EXPECT_EQ(second.client->session().player_key, identity);
  rig.kill(second);
  EXPECT_TRUE(rig.join({.data_dir = home.path()}).playing());
}

TEST(Session, ATicketGivesARoleAndNamesTheServer) {
  const testing::TempDir home;
  const transport::KeyPair issuer = transport::KeyPair::generate();
  ServerOptions options;
  options.settings.ticket_issuers = {transport::issuer_key(issuer).text()};
  options.settings.require_ticket = true;
  NetcodeRig rig(open_ground(), options);
  ClientOptions holder{.key_file = home.path() / "key"};
  EXPECT_EQ(ending_of(rig, rig.dial(holder)).code, "ticket");

  transport::Ticket ticket{transport::PublicKey::parse(player_key(holder.key_file)),
                           issuer.public_key, Role::kAdmin, std::int64_t{1} << 40};
  holder.ticket = transport::mint_ticket(ticket, issuer);
  EXPECT_THAT(ending_of(rig, rig.dial(holder)).message, HasSubstr("not the server"));

  ticket.server = transport::PublicKey::parse(rig.server().key());
  holder.ticket = transport::mint_ticket(ticket, issuer);
  EXPECT_EQ(rig.join(holder).client->session().role, Role::kAdmin);
}

TEST(Session, ResumesTheSameCarAndScoreAfterAnOutage) {
  NetcodeRig rig(open_ground(), scripted_mode({{}}, [scored = false](Match& match) mutable {
                   if (match.players().empty() || std::exchange(scored, true)) return;
                   match.add_score(match.players()[0], 7);
                 }));
  TestPlayer& player = rig.join();
  const CarId car = player.car().id;
  const std::uint64_t downloaded = rig.server().stats().level_bytes_out;

  player.cut_off = true;
  ASSERT_TRUE(rig.run_until([&] { return player.client->state() == ClientState::kResuming; }, 15));
  rig.run(7);
  player.cut_off = false;
  ASSERT_TRUE(rig.run_until([&] { return player.playing(); }));
  player.client->set_input({.controls = {.throttle = 1}});
  rig.run(2);

  EXPECT_TRUE(player.client->session().resumed);
  EXPECT_EQ(player.car().id, car);
  EXPECT_GT(length(rig.cars().motion(car).velocity), 3);
  ASSERT_NE(player.client->standing(), nullptr);
  EXPECT_EQ(player.client->standing()->score, 7);
  EXPECT_EQ(rig.server().stats().level_bytes_out, downloaded);
}

TEST(Session, GivesUpOnceTheGraceTimeIsOver) {
  ServerOptions options;
  options.settings.grace_s = 8;
  NetcodeRig rig(open_ground(), options);
  TestPlayer& player = rig.join();
  player.cut_off = true;
  EXPECT_EQ(ending_of(rig, player, 30).cause, Cause::kTimedOut);
  EXPECT_TRUE(rig.cars().all().empty());
}

TEST(Session, PlaysOnWhenItsAddressChanges) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join();
  rig.network.move(player.address, transport::Address::v4(127, 0, 0, 9, 4242));
  player.client->set_input({.controls = {.throttle = 1}});
  rig.run(2, [&] { ASSERT_TRUE(player.playing()); });
  EXPECT_EQ(rig.server().players().at(0).who.address, "127.0.0.9:4242");
  EXPECT_GT(length(player.car().velocity), 3);
  EXPECT_LT(player.client->stats().delay_ms, 200);
}

TEST(Session, AHundredKillsAndRejoinsLeaveNoGhostAndNoGrowth) {
  const testing::TempDir home;
  ServerOptions options;
  options.settings.grace_s = 1;
  NetcodeRig rig(open_ground(), options);
  TestPlayer& witness = rig.join();
  const auto kill_and_rejoin = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      // Every other one comes back as the same player; the rest are left to time out.
      rig.kill(rig.join({.key_file = round % 2 == 0 ? home.path() / "key" : ""}));
      rig.run(0.5);
    }
    rig.run(15);
    EXPECT_EQ(rig.cars().all().size(), 1U);
    EXPECT_EQ(witness.scene->cars.size(), 1U);
    EXPECT_EQ(witness.scene->players.size(), 1U);
    witness.client->take_chat();
    return mallinfo2().uordblks;
  };
  const std::size_t warm = kill_and_rejoin(40);
  EXPECT_LE(kill_and_rejoin(100), warm + (32 << 10));
}

TEST(Session, FollowsARedirectOnlyIfAllowed) {
  NetcodeRig rig(open_ground());
  ServerOptions options;
  options.settings.name = "Elsewhere";
  const std::string elsewhere = rig.add_server(short_circuit(), options).address();
  TestPlayer& follower = rig.join();
  TestPlayer& stayer = rig.join({.follow_redirects = false});
  for (const PlayerStatus& player : rig.server().players()) {
    rig.server().redirect(player.who.player, elsewhere);
  }
  rig.run(3);
  EXPECT_TRUE(follower.playing());
  EXPECT_EQ(follower.client->session().server_name, "Elsewhere");
  EXPECT_FALSE(follower.scene->level->route.points.empty());
  EXPECT_EQ(follower.scene->cars.size(), 1U);
  EXPECT_EQ(stayer.client->ending().cause, Cause::kRedirected);
  EXPECT_THAT(stayer.client->ending().message, HasSubstr(elsewhere));
}

TEST(Session, StaysThroughAChangeOfLevel) {
  NetcodeRig rig(open_ground());
  TestPlayer& player = rig.join({.faults = kBadLink});
  const PlayerId id = player.client->session().player;
  rig.server().change_level(bulky_level(200));
  rig.run(0.6);
  // A second change overtakes the download of the first.
  rig.server().change_level(short_circuit(), "sandbox");
  rig.run(8);
  ASSERT_TRUE(player.playing()) << player.client->ending().message;
  EXPECT_EQ(player.client->session().player, id);
  EXPECT_EQ(*player.scene->level, rig.server().level());
  EXPECT_LT(distance(player.car().pose.position, rig.cars().motion(rig.car_of(player)).position),
            0.05);
}

TEST(LevelDownload, IsCachedAndADamagedCacheIsReplaced) {
  const testing::TempDir home;
  NetcodeRig rig(bulky_level(100));
  const auto downloads_after_joining = [&] {
    rig.kill(rig.join({.data_dir = home.path()}));
    return rig.server().stats().level_bytes_out;
  };
  const std::uint64_t once = downloads_after_joining();
  EXPECT_GT(once, 100'000U);
  EXPECT_EQ(downloads_after_joining(), once);

  write_file(std::filesystem::directory_iterator(home.path() / "levels")->path(), "damaged");
  EXPECT_EQ(downloads_after_joining(), 2 * once);
  EXPECT_EQ(downloads_after_joining(), 2 * once);
}

TEST(LevelDownload, ClientsOfOneHubShareOneCopyEvenIfItsFetcherLeaves) {
  NetcodeRig rig(bulky_level(1000));
  const std::unique_ptr<Hub> hub = rig.make_hub();
  std::list<Client> clients;
  for (int i = 0; i < 4; ++i) clients.emplace_back(*hub, ClientOptions{rig.server().address()});
  rig.run(4, [&] {
    for (Client& client : clients) client.update();
    if (clients.size() == 4 && clients.front().download().received_bytes > 200'000) {
      clients.pop_front();
    }
  });
  ASSERT_EQ(clients.size(), 3U);
  for (const Client& client : clients) {
    EXPECT_EQ(client.state(), ClientState::kPlaying);
    EXPECT_EQ(client.level(), clients.front().level());
  }
  EXPECT_LT(rig.server().stats().level_bytes_out, 1'300'000U);
}

TEST(LevelDownload, EightJoinersCostTheServerNoCopyAndDoNotDisturbAPlayer) {
  constexpr std::size_t kLevelBytes = 4000 << 10;
  NetcodeRig rig(bulky_level(kLevelBytes >> 10));
  TestPlayer& player = rig.join();
  const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const std::size_t before = heap();
  std::vector<TestPlayer*> joiners;
  for (int i = 0; i < 8; ++i) joiners.push_back(&rig.dial());
  ASSERT_TRUE(rig.run_until([&] { return joiners.back()->client->download().received_bytes > 0; }));
  // Every download is under way, and the clients in this process hold next to nothing yet.
  EXPECT_LT(heap(), before + kLevelBytes);

  const std::uint64_t snapshots = player.client->stats().snapshots;
  const double start = rig.now();
  for (TestPlayer* joiner : joiners)
    EXPECT_TRUE(rig.run_until([&] { return joiner->playing(); }, 30));
  EXPECT_GT(rig.now() - start, 1) << "the download is not paced";
  EXPECT_NEAR((player.client->stats().snapshots - snapshots) / (rig.now() - start), 20, 1);
}

TEST(ServerFinder, AsksEveryAddressOfANameAndListsItOnce) {
  NetcodeRig rig(open_ground());
  const transport::Address dead = transport::Address::loopback(1);
  const transport::Address no_route = transport::resolve("[::1]:1").front();
  const transport::Address first = transport::Address::loopback(rig.server().port());
  const transport::Address second =
      transport::Address::loopback(rig.add_server(open_ground()).port());
  auto parts = std::make_unique<Hub::Parts>();
  parts->clock = &rig.network.clock();
  parts->look_up = [&](const std::string&) { return std::vector{dead, no_route, first, second}; };
  parts->open_socket = [&](const transport::Address& server) {
    if (!server.is_v4()) throw std::runtime_error("no IPv6");
    return rig.network.open();
  };
  Hub hub(std::move(parts));
  ServerFinder finder(hub);
  finder.ask("yard");
  rig.run(1);
  ASSERT_EQ(finder.update().size(), 1U);
  EXPECT_EQ(finder.update()[0].address, "yard");
}

TEST(ServerFinder, ReportsAServersStatus) {
  ServerOptions options;
  options.settings.name = "Yard";
  options.settings.password = "sesame";
  NetcodeRig rig(open_ground(), options);
  rig.join({.password = "sesame"});
  rig.run(1.5);
  const std::unique_ptr<Hub> hub = rig.make_hub();
  ServerFinder finder(*hub);
  const std::string address = "localhost:" + std::to_string(rig.server().port());
  finder.ask(address);
  ASSERT_TRUE(rig.run_until([&] { return !finder.update().empty(); }));
  const FoundServer found = finder.update().front();
  EXPECT_EQ(found.address, address);
  EXPECT_EQ(found.name, "Yard");
  EXPECT_EQ(found.level, "Open");
  EXPECT_EQ(found.mode, "sandbox");
  EXPECT_EQ(found.players, 1U);
  EXPECT_TRUE(found.needs_password);
}

}  // namespace
}  // namespace pileup::netcode
