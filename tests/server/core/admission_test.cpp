// Who gets in, and how sessions end.
#include <gmock/gmock.h>

#include "pileup/physics/error.h"
#include "pileup/transport/status.h"
#include "pileup/transport/ticket.h"
#include "rig.h"

namespace pileup::testing {
namespace {

using ::testing::HasSubstr;
using transport::Reason;

std::uint64_t count_of(const std::vector<NamedCount>& counts, Reason reason) {
  return std::ranges::find(counts, transport::name(reason), &NamedCount::name)->count;
}

TEST(Admission, TheEndsAgreeOnVersionAndCapabilities) {
  ServerRig rig;
  Guest& newer = rig.add();
  newer.hello->version = 9;
  newer.hello->capabilities = ~std::uint64_t{0};
  newer.hello->physics_version = kPhysicsVersion + 1;
  ASSERT_TRUE(rig.settle(newer));
  const wire::Welcome welcome = newer.heard<wire::Welcome>().at(0);
  EXPECT_EQ(welcome.version, wire::kProtocolVersion);
  EXPECT_EQ(welcome.capabilities, wire::kAllCapabilities & ~wire::kCapabilityPrediction);
  EXPECT_FALSE(newer.snapshot.own);
  newer.dialler->send("\xa2\x06\x02hi", transport::Delivery::kReliable);
  newer.dialler->send("\xa2\x06\x02hi", transport::Delivery::kUnreliable);

  Guest& too_new = rig.add();
  too_new.hello->version = too_new.hello->oldest_version = 2;
  EXPECT_EQ(rig.fate(too_new), Reason::kVersion);
  EXPECT_THAT(too_new.dialler->reason_text(), HasSubstr("this client 2 to 2"));
  EXPECT_FALSE(newer.closed());
}

TEST(Admission, APasswordAndAnAllowListAreBothNeededButNotByStaff) {
  const transport::KeyPair listed = transport::KeyPair::generate(),
                           admin = transport::KeyPair::generate();
  ServerOptions options;
  options.settings.password = "sesame";
  options.settings.allow = {listed.public_key.text()};
  options.settings.admins = {admin.public_key.text()};
  ServerRig rig(options);
  const auto knock = [&](const transport::KeyPair& keys, const char* password) -> Guest& {
    Guest& guest = rig.add();
    guest.keys = keys;
    guest.hello->password = password;
    return guest;
  };
  EXPECT_EQ(rig.fate(knock(transport::KeyPair::generate(), "sesame")), Reason::kNotAllowed);
  EXPECT_EQ(rig.fate(knock(listed, "Sesame")), Reason::kPassword);
  EXPECT_TRUE(rig.settle(knock(listed, "sesame")));
  Guest& staff = knock(admin, "");
  ASSERT_TRUE(rig.settle(staff));
  EXPECT_EQ(staff.heard<wire::Joined>().at(0).role, Role::kAdmin);
  EXPECT_EQ(count_of(rig.server.stats().refusals, Reason::kPassword), 1U);

  transport::StatusQuery query(rig.network.open(), rig.network.clock());
  query.ask(rig.address);
  rig.step();
  EXPECT_EQ(query.poll().at(0).status,
            (transport::ServerStatus{"Pileup", "flat", "sandbox", 2, 4096, true}));
}

TEST(Admission, ATicketLetsInItsOwnPlayerInItsRole) {
  const transport::KeyPair issuer = transport::KeyPair::generate();
  ServerOptions options;
  options.settings.ticket_issuers = {transport::issuer_key(issuer).text()};
  options.settings.require_ticket = true;
  ServerRig rig(options);
  const auto with_ticket = [&](std::int64_t expires) -> Guest& {
    Guest& guest = rig.add();
    guest.hello->ticket = transport::mint_ticket(
        {guest.keys.public_key, transport::PublicKey::parse(rig.server.key()), Role::kModerator,
         expires},
        issuer);
    return guest;
  };
  EXPECT_EQ(rig.fate(rig.add()), Reason::kTicket);
  EXPECT_EQ(rig.fate(with_ticket(1000)), Reason::kTicket);
  Guest& holder = with_ticket(std::int64_t{1} << 35);
  ASSERT_TRUE(rig.settle(holder));
  EXPECT_EQ(holder.heard<wire::Joined>().at(0).role, Role::kModerator);
  Guest& borrower = rig.add();
  borrower.hello->ticket = holder.hello->ticket;
  EXPECT_EQ(rig.fate(borrower), Reason::kTicket);
}

TEST(Admission, AFullServerSaysSoUntilItIsGivenMoreRoom) {
  ServerOptions options;
  options.settings.max_players = 1;
  ServerRig rig(options);
  rig.join();
  EXPECT_EQ(rig.fate(rig.add()), Reason::kServerFull);
  options.settings.max_players = 2;
  rig.server.configure(options.settings);
  options.settings.admins = {"nonsense"};
  EXPECT_THAT([&] { rig.server.configure(options.settings); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("admins: entry 1")));
  rig.join();
  EXPECT_TRUE(rig.server.settings().admins.empty());
}

TEST(Admission, TheHostsBansKeepOutAndPutOut) {
  std::string banned;
  ServerOptions options;
  options.hooks.banned = [&](const Visitor& who) {
    return who.key == banned ? std::optional<std::string>("rammed") : std::nullopt;
  };
  ServerRig rig(options);
  Guest& rammer = rig.join();
  rig.join();
  banned = rammer.keys.public_key.text();
  EXPECT_EQ(rig.server.enforce_bans(), 1U);
  EXPECT_EQ(rig.fate(rammer), Reason::kBanned);
  EXPECT_EQ(rammer.dialler->reason_text(), "rammed");
  Guest& again = rig.add();
  again.keys = rammer.keys;
  EXPECT_EQ(rig.fate(again), Reason::kBanned);
  EXPECT_EQ(rig.server.players().size(), 1U);
}

Guest& add_moderator(ServerRig& rig) {
  Guest& moderator = rig.add("mod");
  ServerSettings settings;
  settings.moderators = {moderator.keys.public_key.text()};
  rig.server.configure(settings);
  return moderator;
}

TEST(Admission, AModeratorsBanLastsItsTimeWithNoHook) {
  ServerRig rig;
  Guest& moderator = add_moderator(rig);
  Guest& pest = rig.join("pest");
  ASSERT_TRUE(rig.settle(moderator));
  moderator.send(wire::Say{"/ban pest 1 spam"});
  EXPECT_EQ(rig.fate(pest), Reason::kBanned);
  for (const bool let_in : {false, true}) {
    Guest& again = rig.add();
    again.keys = pest.keys;
    EXPECT_EQ(rig.settle(again), let_in);
    if (!let_in) rig.run(61);
  }
}

TEST(Admission, LeavingInTheSameTickDodgesNoBan) {
  ServerRig rig;
  Guest& moderator = add_moderator(rig);
  Guest& pest = rig.join("pest");
  ASSERT_TRUE(rig.settle(moderator));
  moderator.send(wire::Say{"/ban pest"});
  moderator.dialler->flush();
  pest.dialler->close();
  rig.run(1);
  Guest& again = rig.add();
  again.keys = pest.keys;
  EXPECT_EQ(rig.fate(again), Reason::kBanned);
}

TEST(Sessions, ADroppedPlayerResumesTheSameCarUntilTheGraceEnds) {
  ServerRig rig;
  Guest& first = rig.join();
  const CarId car = game_of(rig.server).car(first.player);
  first.input = Input{{1}};
  rig.run(1);
  first.dialler.reset();
  rig.run(15);
  ASSERT_EQ(rig.server.players().size(), 1U);
  EXPECT_FALSE(rig.server.players()[0].connected);
  EXPECT_LT(length(rig.server.world().cars().motion(car).velocity), 0.01F);

  Guest& second = rig.add();
  second.keys = first.keys;
  ASSERT_TRUE(rig.settle(second));
  EXPECT_EQ(second.heard<wire::Joined>().at(0), (wire::Joined{first.player, Role::kPlayer, true}));
  EXPECT_EQ(second.snapshot.cars.at(0).traits->id, car);

  Guest& third = rig.add();
  third.keys = first.keys;
  ASSERT_TRUE(rig.settle(third));
  EXPECT_EQ(rig.fate(second), Reason::kReplaced);
  EXPECT_EQ(third.player, first.player);

  third.dialler.reset();
  rig.run(43);
  EXPECT_TRUE(rig.server.players().empty());
  EXPECT_EQ(rig.server.stats().cars, 0U);
}

TEST(Sessions, OneAddressCannotFillTheServerWithDroppedPlayers) {
  ServerOptions options;
  options.settings.max_per_address = 2;
  ServerRig rig(options);
  for (int i = 0; i < 6; ++i) {
    Guest& guest = rig.add();
    guest.address = transport::Address::v4(198, 51, 100, 7);
    ASSERT_TRUE(rig.settle(guest));
    guest.dialler->close(Reason::kTimedOut);
    rig.run(0.5);
  }
  EXPECT_LE(rig.server.players().size(), 2U);
}

TEST(Sessions, EachMisbehaviourEndsThatClientAloneWithItsReason) {
  ServerRig rig;
  Guest& honest = rig.join();
  const auto fate_after = [&](const std::function<void(Guest&)>& misbehave) {
    Guest& guest = rig.join();
    misbehave(guest);
    return rig.fate(guest);
  };
  EXPECT_EQ(fate_after([](Guest& g) { g.send(*g.hello); }), Reason::kProtocol);
  EXPECT_EQ(fate_after([](Guest& g) { g.send(wire::Say{"\x1b[2J"}); }), Reason::kProtocol);
  EXPECT_EQ(
      fate_after([](Guest& g) { g.dialler->send("\x0a\x7f", transport::Delivery::kUnreliable); }),
      Reason::kProtocol);
  EXPECT_EQ(fate_after([](Guest& g) {
              for (int i = 0; i < 300; ++i) g.send(wire::Focus{});
            }),
            Reason::kFlooding);
  EXPECT_EQ(fate_after([](Guest& g) { g.acknowledges = false; }), Reason::kBacklog);

  Guest& silent = rig.add();
  silent.hello.reset();
  EXPECT_EQ(rig.fate(silent), Reason::kTimedOut);

  Guest& greedy = rig.add();
  greedy.gets_ready = false;
  rig.run(0.5);
  for (int i = 0; i < 4; ++i) greedy.send(wire::LevelRequest{greedy.world.level_hash});
  EXPECT_EQ(rig.fate(greedy), Reason::kFlooding);
  EXPECT_FALSE(honest.closed());
}

TEST(Sessions, OnlyAnAdminInTheGameCanTune) {
  ServerRig rig;
  Guest& admin = rig.add();
  ServerSettings settings;
  settings.admins = {admin.keys.public_key.text()};
  rig.server.configure(settings);
  Guest& outsider = rig.add();
  outsider.gets_ready = false;
  Guest& player = rig.join();
  CarSpec spec;
  spec.power = 1000;
  outsider.send(wire::Tune{spec});
  outsider.send(wire::Say{"/tune default power 1000"});
  player.send(wire::Tune{spec});
  rig.run(0.5);
  EXPECT_EQ(rig.server.world().cars().specs()[0], CarSpec{});

  admin.send(wire::Tune{spec});
  rig.run(0.5);
  Guest& late = rig.join();
  rig.run(0.5);
  for (const Guest* guest : {&player, &late}) {
    EXPECT_THAT(guest->heard<wire::SpecChange>(),
                ::testing::ElementsAre(wire::SpecChange{0, spec}));
  }
}

TEST(Sessions, KickRedirectAndStopEachSayWhy) {
  ServerRig rig;
  Guest &kicked = rig.join(), &sent = rig.join(), &last = rig.join();
  EXPECT_TRUE(rig.server.kick(kicked.player, "be nice"));
  EXPECT_FALSE(rig.server.kick(kicked.player, "again"));
  EXPECT_TRUE(rig.server.redirect(sent.player, "other.example"));
  EXPECT_EQ(rig.fate(kicked), Reason::kKicked);
  EXPECT_EQ(kicked.dialler->reason_text(), "be nice");
  EXPECT_EQ(rig.fate(sent), Reason::kRedirected);
  EXPECT_EQ(sent.dialler->reason_text(), "other.example:7454");
  rig.server.stop("upgrading");
  EXPECT_EQ(rig.fate(last), Reason::kShutdown);
  EXPECT_EQ(last.dialler->reason_text(), "upgrading");
  EXPECT_FALSE(rig.running);
  EXPECT_FALSE(rig.server.post([] {}));
}

TEST(Sessions, ADrainRefusesNewcomersAndStopsAfterTheRound) {
  ServerOptions options;
  options.settings.rules.round_s = 4;
  options.settings.rules.results_s = 1;
  ServerRig rig(options);
  Guest& player = rig.join();
  rig.server.drain();
  EXPECT_EQ(rig.fate(rig.add()), Reason::kDraining);
  EXPECT_EQ(rig.fate(player), Reason::kShutdown);
  EXPECT_EQ(player.heard<wire::ResultsComplete>().size(), 1U);
}

}  // namespace
}  // namespace pileup::testing
