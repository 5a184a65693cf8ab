// What plain ENet 1.3.17 does wrong for this server, one test each. Those that need the system's
// sockets are in udp_test.cpp.
#include <enet/enet.h>

#include <algorithm>

#include "rig.h"

namespace pileup::transport {
namespace {

std::ptrdiff_t times_heard(const RawClient& raw, int command) {
  return std::ranges::count(raw.commands_heard, command);
}

TEST(EnetTrap, MoreThan4095PeersShareOnePort) {
  constexpr std::size_t kClients = 5000;
  Rig rig({.max_connections = kClients, .key_exchanges_per_s = 1e5});
  EXPECT_EQ(rig.listener.stats().hosts, 0U);
  while (rig.clients.size() < kClients) {
    for (int i = 0; i < 250; ++i) rig.dial();
    rig.step();
  }
  ASSERT_TRUE(rig.run_until([&] { return rig.guests.size() == kClients; }, 2s));
  for (const auto& [key, guest] : rig.guests)
    rig.listener.send(guest.id, key.text(), Delivery::kUnreliable);
  rig.step();
  for (const auto& client : rig.clients)
    ASSERT_EQ(client.heard, std::vector{client.keys.public_key.text()});
}

TEST(EnetTrap, OnePollReadsPast256Datagrams) {
  Rig rig;
  auto& client = rig.join();
  auto& other = rig.join();
  for (int i = 0; i < 400; ++i) {
    client.dialler->send("input", Delivery::kUnreliable);
    for (auto* each : {&client, &other})
      each->dialler->send("chat", i < 250 ? Delivery::kReliable : Delivery::kUnreliable);
    other.dialler->flush();
    client.dialler->flush();
  }
  rig.poll_listener();
  EXPECT_EQ(rig.guest(client).heard.size(), 800U);
  EXPECT_EQ(rig.guest(other).heard.size(), 400U);
}

TEST(EnetTrap, AnUnreliableMessageIsNeverSentReliably) {
  Rig rig;
  auto [raw, guest] = rig.join_raw();
  rig.listener.send(guest.id, std::string(kMaxUnreliableBytes, 'x'), Delivery::kUnreliable);
  EXPECT_THROW(
      rig.listener.send(guest.id, std::string(kMaxUnreliableBytes + 1, 'x'), Delivery::kUnreliable),
      std::length_error);
  rig.step();
  EXPECT_EQ(raw.unreliable_heard, 1);
  EXPECT_EQ(times_heard(raw, ENET_PROTOCOL_COMMAND_SEND_FRAGMENT), 0);
}

TEST(EnetTrap, TheMtuThatAClientNamesIsIgnored) {
  for (const std::uint32_t mtu : {576, 4096}) {
    Rig rig;
    auto [raw, guest] = rig.join_raw(RawClient::Stage::kConnected, {.mtu = mtu});
    rig.listener.send(guest.id, std::string(1000, 'x'), Delivery::kUnreliable);
    rig.listener.send(guest.id, std::string(3000, 'x'), Delivery::kReliable);
    rig.step();
    EXPECT_EQ(raw.unreliable_heard, 1) << mtu;
    EXPECT_EQ(times_heard(raw, ENET_PROTOCOL_COMMAND_SEND_FRAGMENT), 3) << mtu;
  }
}

TEST(EnetTrap, ARisingRoundTripDropsNothing) {
  Rig rig;
  auto& client = rig.join({.latency_ms = 30});
  for (int i = 0; i < 3000; ++i) {
    if (i >= 2000) client.link->set_conditions({.latency_ms = 30 + (i - 2000) / 4.0});
    if (i % 5 == 0) rig.listener.send(rig.guest(client).id, "reliable", Delivery::kReliable);
    if (i % 5 == 0) client.dialler->send("reliable", Delivery::kReliable);
    rig.listener.send(rig.guest(client).id, "unreliable", Delivery::kUnreliable);
    client.dialler->send("unreliable", Delivery::kUnreliable);
    rig.step();
  }
  rig.run(1s);
  EXPECT_EQ(client.heard.size(), 3600U);
  EXPECT_EQ(rig.guest(client).heard.size(), 3600U);
}

TEST(EnetTrap, ResendingResumesSoonAfterAnOutage) {
  for (const Time outage : {5s, 6s, 7s, 8s}) {
    Rig rig;
    auto& client = rig.join();
    client.link->set_conditions({.loss_percent = 100});
    rig.listener.send(rig.guest(client).id, "late", Delivery::kReliable);
    rig.run(outage);
    client.link->set_conditions({});
    EXPECT_TRUE(rig.run_until([&] { return !client.heard.empty(); }, 700ms));
  }
}

TEST(EnetTrap, OthersComingAndGoingSendsNothingToAPeer) {
  Rig rig;
  auto [raw, guest] = rig.join_raw();
  rig.join().dialler->close();
  rig.run(5s);
  EXPECT_EQ(times_heard(raw, ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT), 0);
  EXPECT_GT(times_heard(raw, ENET_PROTOCOL_COMMAND_PING), 0);
}

TEST(EnetTrap, TheBandwidthThatAClientDeclaresIsIgnored) {
  Rig rig;
  auto [raw, guest] = rig.join_raw(RawClient::Stage::kConnected, {.bandwidth = 100});
  raw.send_commands(testing::enet_bandwidth_limit(100));
  for (int i = 0; i < 300; ++i) {
    rig.listener.send(guest.id, std::string(600, 'x'), Delivery::kUnreliable);
    rig.step();
  }
  rig.listener.send(guest.id, std::string(23'000, 'x'), Delivery::kReliable);
  rig.step();
  EXPECT_EQ(raw.unreliable_heard, 300);
  EXPECT_EQ(times_heard(raw, ENET_PROTOCOL_COMMAND_SEND_FRAGMENT), 20);
}

TEST(EnetTrap, EnetSeesNothingBeforeTheHandshakeEnds) {
  Rig rig;
  rig.network.inject(Address::loopback(9),
                     testing::datagram_to(rig.address, testing::enet_connect({})));
  rig.run(2s);
  EXPECT_EQ(rig.listener.stats().traffic.bytes_sent, 0U);
  rig.join_raw(RawClient::Stage::kHasKeys);
  EXPECT_EQ(rig.listener.stats().hosts, 0U);
  EXPECT_EQ(rig.listener.stats().connections, 0U);
}

TEST(EnetTrap, AConnectThatIsNeverFinishedHoldsOneSlotBriefly) {
  Rig rig;
  auto [raw, guest] = rig.join_raw(RawClient::Stage::kSealed);
  for (std::uint32_t id = 2; id < 300; ++id)
    raw.send_sealed(PacketType::kEnet, testing::enet_connect({.connect_id = id}));
  rig.join();
  EXPECT_EQ(times_heard(raw, ENET_PROTOCOL_COMMAND_VERIFY_CONNECT), 1);
  rig.run(11s);
  EXPECT_EQ(rig.listener.stats().connections, 1U);
  EXPECT_FALSE(guest.id);
}

TEST(EnetTrap, AClientWhoseAddressChangesStaysConnected) {
  Rig rig;
  auto& client = rig.join({}, Address::v4(203, 0, 113, 5));
  const Address elsewhere = parse_address("[2001:db8::5]:999");
  rig.network.move(client.link->local_address(), elsewhere);
  client.dialler->send("an input", Delivery::kUnreliable);
  rig.listener.send(rig.guest(client).id, "down", Delivery::kReliable);
  rig.run(1s);
  EXPECT_EQ(rig.listener.address(rig.guest(client).id), elsewhere);
  EXPECT_EQ(rig.guest(client).moves, 1);
  EXPECT_EQ(rig.guest(client).heard, std::vector<std::string>{"an input"});
  EXPECT_EQ(client.heard, std::vector<std::string>{"down"});
}

TEST(EnetTrap, AClientCannotAimItsDownloadAtAnotherAddress) {
  Rig rig;
  auto& client = rig.join();
  const Address victim = Address::v4(203, 0, 113, 5, 80);
  std::ptrdiff_t gain = 0;
  rig.network.tap = [&](const Address& from, Datagram& datagram) {
    if (datagram.peer == victim) gain += datagram.size;
    if (from == rig.address) return true;
    gain -= datagram.size;
    rig.network.inject(victim, datagram);
    return false;
  };
  rig.listener.send(rig.guest(client).id, std::string(500'000, 'x'), Delivery::kReliable);
  rig.run(2s);
  rig.network.tap = {};
  EXPECT_LE(gain, 0);
  EXPECT_EQ(rig.guest(client).moves, 0);
}

TEST(EnetTrap, AClientCannotSpeakForAnotherSlot) {
  Rig rig;
  auto [victim, victim_guest] = rig.join_raw();
  auto [thief, thief_guest] = rig.join_raw();
  thief.enet_header = victim.enet_header;
  thief.send_reliable("forged");
  rig.step();
  EXPECT_TRUE(victim_guest.heard.empty());
  EXPECT_TRUE(thief_guest.heard.empty());
}

TEST(EnetTrap, FragmentsThatLeaveAGapAreRefused) {
  Rig rig;
  auto [raw, guest] = rig.join_raw();
  raw.send_commands(testing::enet_fragment(2, 0, 2000, 0, "a") +
                    testing::enet_fragment(2, 1, 2000, 0, "b"));
  rig.step();
  EXPECT_TRUE(guest.heard.empty());
  EXPECT_EQ(guest.ending, Reason::kProtocol);
}

TEST(EnetTrap, MessagesFarAheadOfALostOneAreNotKept) {
  Rig rig;
  auto [raw, guest] = rig.join_raw();
  for (std::uint16_t sequence = 300; sequence > 0; --sequence)
    raw.send_commands(testing::enet_reliable(sequence, "x"));
  rig.step();
  EXPECT_EQ(guest.heard.size(), 256U);
}

}  // namespace
}  // namespace pileup::transport
