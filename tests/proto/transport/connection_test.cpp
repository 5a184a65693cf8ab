#include <set>

#include "rig.h"

namespace pileup::transport {
namespace {

constexpr LinkConditions kAwfulLink{.latency_ms = 150,
                                    .jitter_ms = 30,
                                    .loss_percent = 10,
                                    .loss_burst = 2,
                                    .duplicate_percent = 5,
                                    .reorder_percent = 5};

TEST(Connection, ProvesBothKeysAndCarriesMessagesBothWays) {
  Rig rig;
  auto& client = rig.join();
  EXPECT_EQ(client.dialler->server_key(), rig.keys.public_key);
  EXPECT_EQ(rig.listener.address(rig.guest(client).id), client.link->local_address());

  const std::vector<std::string> down{"", "short", std::string(kMaxReliableBytes, 'x')};
  for (const auto& message : down)
    rig.listener.send(rig.guest(client).id, message, Delivery::kReliable);
  client.dialler->send("input", Delivery::kUnreliable);
  rig.run(2s);
  EXPECT_TRUE(client.heard == down);
  EXPECT_EQ(rig.guest(client).heard, std::vector<std::string>{"input"});
  EXPECT_EQ(rig.listener.backlog(rig.guest(client).id), 0U);
  EXPECT_LT(client.dialler->stats().traffic.bytes_received, kMaxReliableBytes * 106 / 100);
}

TEST(Connection, AddsTheStatedOverhead) {
  Rig rig;
  auto& client = rig.join();
  std::map<bool, std::size_t> last_size;
  rig.network.tap = [&](const Address& from, Datagram& datagram) {
    last_size[from == rig.address] = datagram.size;
    return true;
  };

  rig.listener.send(rig.guest(client).id, std::string(100, 'x'), Delivery::kUnreliable);
  client.dialler->send(std::string(100, 'x'), Delivery::kUnreliable);
  rig.listener.flush();
  client.dialler->flush();
  EXPECT_EQ(last_size[true], 100 + kOverheadToClientBytes);
  EXPECT_EQ(last_size[false], 100 + kOverheadToServerBytes);
  rig.network.tap = {};
}

TEST(Connection, KeepsItsPromisesOnAnAwfulLink) {
  Rig rig;
  auto& client = rig.join(kAwfulLink);
  const ConnectionId id = rig.guest(client).id;
  std::vector<std::string> sent;
  for (std::size_t i = 0; i < 1000; ++i) {
    if (i % 5 == 0) {
      sent.push_back(std::to_string(i) + std::string(i * 2, '.'));
      client.dialler->send(sent.back(), Delivery::kReliable);
    }
    rig.listener.send(id, std::to_string(i), Delivery::kUnreliable);
    rig.step();
  }
  const LinkStats stats = client.dialler->stats();
  rig.run(8s);
  EXPECT_TRUE(rig.guest(client).heard == sent);
  EXPECT_EQ(std::set(client.heard.begin(), client.heard.end()).size(), client.heard.size());
  EXPECT_NEAR(static_cast<double>(client.heard.size()), 900, 50);
  EXPECT_NEAR(stats.loss, 0.1, 0.08);
  EXPECT_NEAR(stats.round_trip_ms, 185, 35);
}

TEST(Connection, ManyJoinOverAnAwfulLink) {
  Rig rig;
  for (int i = 0; i < 50; ++i) rig.dial(kAwfulLink);
  EXPECT_TRUE(rig.run_until([&] { return rig.guests.size() == 50; }, 20s));
}

TEST(Connection, CountersAndEnetsClockWrap) {
  Rig rig;
  rig.network.advance(std::chrono::milliseconds(1LL << 32) - 5s);
  auto& client = rig.join();
  std::size_t heard = 0;
  for (int i = 0; i < 70'000; ++i) {
    rig.listener.send(rig.guest(client).id, "u", Delivery::kUnreliable);
    rig.listener.send(rig.guest(client).id, "r", Delivery::kReliable);
    rig.listener.flush();
    if (i % 100 != 99) continue;
    rig.step();
    heard += std::exchange(client.heard, {}).size();
  }
  EXPECT_EQ(heard, 140'000U);
  EXPECT_FALSE(rig.guest(client).ending);
}

TEST(Connection, AnIdleOneLastsAndASilentOneTimesOut) {
  Rig rig;
  auto& idle = rig.join();
  auto& crashed = rig.join();
  crashed.dialler.reset();
  rig.run(9s);
  EXPECT_FALSE(rig.guest(crashed).ending);
  rig.run(30s);
  EXPECT_EQ(rig.guest(crashed).ending, Reason::kTimedOut);
  EXPECT_FALSE(rig.guest(idle).ending);
  idle.link->set_conditions({.loss_percent = 100});
  EXPECT_EQ(rig.ending_of(idle), Reason::kTimedOut);
}

TEST(Connection, LastMessagesArriveBeforeTheReason) {
  Rig rig;
  auto& kicked = rig.join({.latency_ms = 100});
  const ConnectionId id = rig.guest(kicked).id;
  rig.listener.send(id, "go elsewhere", Delivery::kReliable);
  rig.listener.disconnect(id, Reason::kKicked, "for\nramming");
  EXPECT_FALSE(rig.listener.contains(id));
  EXPECT_EQ(rig.ending_of(kicked), Reason::kKicked);
  EXPECT_EQ(kicked.dialler->reason_text(), "for?ramming");
  EXPECT_EQ(kicked.heard, std::vector<std::string>{"go elsewhere"});
  EXPECT_FALSE(rig.guest(kicked).ending);

  auto& leaver = rig.join();
  leaver.dialler->send("bye", Delivery::kReliable);
  leaver.dialler->close();
  rig.step();
  EXPECT_EQ(rig.guest(leaver).heard, std::vector<std::string>{"bye"});
  EXPECT_EQ(rig.guest(leaver).ending, Reason::kLeft);
}

TEST(Connection, ALostReasonIsRepeated) {
  Rig rig;
  auto& client = rig.join();
  rig.network.tap = [](const Address&, Datagram&) { return false; };
  rig.listener.disconnect(rig.guest(client).id, Reason::kBanned);
  rig.run(200ms);
  rig.network.tap = {};
  EXPECT_EQ(rig.ending_of(client), Reason::kBanned);
}

TEST(Connection, ShutDownTellsPlayersAndLaterComers) {
  Rig rig;
  auto& client = rig.join();
  rig.listener.shut_down(Reason::kShutdown, "back at noon");
  EXPECT_EQ(rig.ending_of(client), Reason::kShutdown);
  EXPECT_EQ(client.dialler->reason_text(), "back at noon");
  EXPECT_EQ(rig.ending_of(rig.dial()), Reason::kShutdown);
}

TEST(Connection, AStaleIdNeverReachesTheNextHolder) {
  Rig rig;
  auto& first = rig.join();
  const ConnectionId stale = rig.guest(first).id;
  first.dialler->close();
  rig.run(4s);
  EXPECT_EQ(rig.listener.stats().hosts, 0U);
  auto& second = rig.join();
  ASSERT_EQ(rig.guest(second).id.index, stale.index);
  rig.listener.send(stale, "secret", Delivery::kReliable);
  rig.listener.disconnect(stale, Reason::kKicked);
  rig.run(1s);
  EXPECT_TRUE(second.heard.empty());
  EXPECT_EQ(second.dialler->state(), Dialler::State::kConnected);
}

TEST(Connection, AReplayedDatagramIsRefusedFromAnywhere) {
  Rig rig;
  auto& client = rig.join();
  std::vector<Datagram> recorded;
  rig.network.tap = [&](const Address& from, Datagram& datagram) {
    if (from != rig.address) recorded.push_back(datagram);
    return true;
  };
  for (int i = 0; i < 600; ++i) {
    client.dialler->send("fire", Delivery::kUnreliable);
    rig.step();
  }
  rig.network.tap = {};
  for (const Datagram& datagram : recorded)
    rig.network.inject(Address::v4(203, 0, 113, 9, 1), datagram);
  rig.step();
  EXPECT_EQ(rig.guest(client).heard.size(), 600U);
  EXPECT_EQ(rig.dropped(Drop::kReplayed), recorded.size());
  EXPECT_EQ(rig.guest(client).moves, 0);
}

TEST(Connection, NoFlippedBitIsAcceptedEvenInTheHandshake) {
  Rig rig;
  bool injecting = true;
  // Every datagram is preceded by a damaged copy for each of its bytes.
  rig.network.tap = [&](const Address& from, Datagram& datagram) {
    const bool sealed = is_sealed(type_of(datagram));
    for (std::size_t i = 0; injecting && i < datagram.size; i += sealed ? 1 : 29) {
      Datagram damaged = datagram;
      damaged.data[i] ^= static_cast<std::uint8_t>(1 << i % 8);
      rig.network.inject(from, damaged);
    }
    return true;
  };
  auto& client = rig.join();
  client.dialler->send("up", Delivery::kUnreliable);
  rig.listener.send(rig.guest(client).id, "down", Delivery::kUnreliable);
  rig.run(1s);
  injecting = false;
  EXPECT_EQ(rig.guest(client).heard, std::vector<std::string>{"up"});
  EXPECT_EQ(client.heard, std::vector<std::string>{"down"});
  EXPECT_GT(rig.dropped(Drop::kForged), 50U);
  rig.network.tap = {};
}

TEST(Limits, AFloodIsCutOffAlone) {
  Rig rig;
  auto& honest = rig.join();
  auto& flooder = rig.join();
  for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 50; ++j) {
      flooder.dialler->send("x", Delivery::kUnreliable);
      flooder.dialler->flush();
    }
    honest.dialler->send("x", Delivery::kUnreliable);
    rig.step();
  }
  rig.step();
  EXPECT_EQ(rig.guest(flooder).ending, Reason::kFlooding);
  EXPECT_EQ(flooder.dialler->reason(), Reason::kFlooding);
  EXPECT_LT(rig.guest(flooder).heard.size(), 1300U);
  EXPECT_EQ(rig.guest(honest).heard.size(), 100U);
}

TEST(Limits, ALittleTooManyBytesOnlySlows) {
  Rig rig({.bytes_per_s = 10'000});
  auto& client = rig.join();
  for (int i = 0; i < 200; ++i) {
    client.dialler->send(std::string(978, 'x'), Delivery::kUnreliable);
    rig.run(50ms);
  }
  EXPECT_FALSE(rig.guest(client).ending);
  EXPECT_NEAR(static_cast<double>(rig.guest(client).heard.size()), 120, 3);
}

TEST(Limits, ManyMessagesInFewDatagramsAreAFlood) {
  Rig rig;
  auto& client = rig.join();
  for (int i = 0; i < 30; ++i) {
    for (int j = 0; j < 200; ++j) client.dialler->send("", Delivery::kReliable);
    rig.step();
  }
  EXPECT_EQ(rig.ending_of(client), Reason::kFlooding);
}

TEST(Limits, AnOversizedMessageEndsTheConnection) {
  Rig rig;
  auto& client = rig.join();
  client.dialler->send(std::string(16 << 10, 'x'), Delivery::kReliable);
  rig.run(100ms);
  client.dialler->send(std::string((16 << 10) + 1, 'x'), Delivery::kReliable);
  EXPECT_EQ(rig.ending_of(client), Reason::kProtocol);
  EXPECT_EQ(rig.guest(client).heard.size(), 1U);
}

TEST(Limits, AClientThatTalksButNeverAcknowledgesIsCutOff) {
  Rig rig;
  auto [raw, guest] = rig.join_raw();
  raw.acknowledges = false;
  for (int i = 0; i < 130 && !guest.ending; ++i) {
    raw.send_sealed(PacketType::kUnreliable, "alive");
    rig.run(100ms);
  }
  EXPECT_EQ(guest.ending, Reason::kTimedOut);
}

TEST(Limits, TheBacklogIsBounded) {
  Rig rig({.max_backlog_bytes = 100'000});
  auto [raw, guest] = rig.join_raw();
  raw.acknowledges = false;
  for (int i = 0; i < 1000; ++i)
    rig.listener.send(guest.id, std::string(936, 'x'), Delivery::kReliable);
  EXPECT_EQ(rig.listener.backlog(guest.id), 101'000U);
  rig.step();
  EXPECT_EQ(guest.ending, Reason::kBacklog);
  EXPECT_EQ(raw.farewell.value().reason, Reason::kBacklog);
}

}  // namespace
}  // namespace pileup::transport
