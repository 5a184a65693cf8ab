#include "rig.h"

namespace pileup::transport {
namespace {

TEST(Joining, NoAnswerToAnUnprovenAddressIsLargerThanItsRequest) {
  Rig rig;
  const std::string longest(500, 'x');
  rig.listener.set_status({longest, longest, longest});
  const auto socket = rig.network.open(Address::v4(203, 0, 113, 5));
  std::array<Datagram, 3> requests;
  write_connect_request(requests[0], {});
  write_connect_request(requests[1], {.version = 9});
  write_status_question(requests[2], 1);
  int answered = 0;
  for (Datagram request : requests) {
    request.peer = rig.address;
    for (; request.size > 0; --request.size) {
      socket->send({&request, 1});
      rig.step();
      std::size_t total = 0;
      for (Datagram answer; socket->receive({&answer, 1}) == 1; ++answered) total += answer.size;
      ASSERT_LE(total, request.size);
    }
  }
  EXPECT_EQ(answered, 3);
  EXPECT_EQ(rig.listener.stats().key_exchanges, 0U);
}

TEST(Joining, ACookieServesOneAddressForAShortTime) {
  Rig rig;
  std::optional<std::pair<Address, Datagram>> proven;
  rig.network.tap = [&](const Address& from, Datagram& datagram) {
    if (type_of(datagram) != PacketType::kConnectRequest ||
        read_connect_request(datagram)->cookie == Cookie{})
      return true;
    proven = {from, datagram};
    return false;
  };
  rig.dial();
  rig.run(40ms);
  rig.clients.clear();
  rig.network.tap = {};
  rig.network.inject(Address::v4(203, 0, 113, 5, 1), proven.value().second);
  rig.step();
  rig.network.advance(31s);
  rig.network.inject(proven->first, proven->second);
  rig.step();
  EXPECT_EQ(rig.dropped(Drop::kBadCookie), 2U);
  EXPECT_EQ(rig.listener.stats().key_exchanges, 0U);
}

TEST(Joining, EveryRefusalHasItsReason) {
  Rig rig({.max_connections = 1});
  // Both pass the first check, and the second is told only after its handshake.
  rig.dial();
  EXPECT_EQ(rig.ending_of(rig.dial()), Reason::kServerFull);
  EXPECT_EQ(rig.ending_of(rig.dial()), Reason::kServerFull);
  EXPECT_EQ(rig.listener.stats().key_exchanges, 2U);

  rig.network.tap = [](const Address&, Datagram& datagram) {
    if (type_of(datagram) == PacketType::kConnectRequest) datagram.data[5] = 2;
    return true;
  };
  EXPECT_EQ(rig.ending_of(rig.dial()), Reason::kVersion);
  EXPECT_EQ(rig.ending_of(rig.dial({.loss_percent = 100})), Reason::kNoAnswer);
}

TEST(Joining, AnUntrustedServerNeverLearnsWhoCalled) {
  Rig rig;
  bool finished = false;
  rig.network.tap = [&](const Address&, Datagram& datagram) {
    finished |= type_of(datagram) == PacketType::kFinish;
    return true;
  };
  auto& client = rig.dial({}, Address::loopback(), {.trust = [](const auto&) { return false; }});
  EXPECT_EQ(rig.ending_of(client), Reason::kKeyRejected);
  EXPECT_EQ(client.dialler->server_key(), rig.keys.public_key);
  EXPECT_FALSE(finished);
}

TEST(Joining, PlayersAreLimitedPerAddressAndPerSlash64ButNotOnLoopback) {
  Rig rig({.max_per_address = 2});
  for (const char* host : {"203.0.113.5", "203.0.113.5", "203.0.113.6", "2001:db8::1",
                           "2001:db8::2", "2001:db8:0:1::1", "::1", "::1", "::1"})
    rig.join({}, parse_address(host, 0));
  EXPECT_EQ(rig.ending_of(rig.dial({}, parse_address("203.0.113.5", 0))), Reason::kAddressFull);
  EXPECT_EQ(rig.ending_of(rig.dial({}, parse_address("2001:db8::3", 0))), Reason::kAddressFull);
  rig.clients[0].dialler->close();
  rig.join({}, parse_address("203.0.113.5", 0));
  rig.listener.set_limits({.max_per_address = 0});
  for (int i = 0; i < 40; ++i) rig.dial({}, parse_address("203.0.113.5", 0));
  rig.run(1s);
  EXPECT_EQ(rig.listener.stats().connections, 49U);
}

TEST(Joining, OneAddressCannotUseUpTheKeyExchanges) {
  Rig rig;
  for (int i = 0; i < 100; ++i) {
    rig.raws.emplace_back(rig.network.open(Address::v4(203, 0, 113, 5)), rig.address,
                          RawClient::Stage::kHasKeys);
  }
  rig.run(1s);
  EXPECT_EQ(rig.listener.stats().key_exchanges, 8U);
  rig.dial({}, Address::v4(203, 0, 113, 6));
  EXPECT_TRUE(rig.run_until([&] { return rig.guests.size() == 1; }, 100ms));
}

TEST(Joining, KeyExchangesAndUnfinishedJoinsAreLimitedInTotal) {
  Rig rig({.key_exchanges_per_s = 100, .max_unfinished_joins = 30});
  for (int i = 0; i < 150; ++i)
    rig.raws.emplace_back(rig.network.open(), rig.address, RawClient::Stage::kHasKeys);
  rig.run(1s);
  EXPECT_NEAR(static_cast<double>(rig.listener.stats().key_exchanges), 100, 5);
  EXPECT_EQ(rig.listener.stats().unfinished_joins, 30U);
  rig.run(6s);
  EXPECT_EQ(rig.listener.stats().unfinished_joins, 0U);
}

TEST(Joining, AForgottenJoinStartsAgain) {
  Rig rig({.max_unfinished_joins = 1});
  rig.dial();
  rig.dial();
  EXPECT_TRUE(rig.run_until([&] { return rig.guests.size() == 2; }, 6s));
}

TEST(Status, IsFoundByBroadcastAndRateLimited) {
  Rig rig({.status_answers_per_s = 10});
  rig.listener.set_status({"Friday\x1b night", "Spa", "race", 3, 64, true});
  StatusQuery query(rig.network.open(Address::v4(192, 0, 2, 7)), rig.network.clock());
  for (int i = 0; i < 25; ++i) query.ask(lan_broadcast());
  rig.step();
  const std::vector<StatusReply> found = query.poll();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].address, rig.address);
  EXPECT_EQ(found[0].status, (ServerStatus{"Friday? night", "Spa", "race", 3, 64, true}));
  EXPECT_EQ(found[0].round_trip, Rig::kStep);
  EXPECT_EQ(rig.dropped(Drop::kStatusRate), 15U);
}

}  // namespace
}  // namespace pileup::transport
