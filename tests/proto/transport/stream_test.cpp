// Connections that come through a tunnel, whose reliable messages do without ENet.
#include <gmock/gmock.h>

#include "rig.h"
#include "stream_link.h"

namespace pileup::transport {
namespace {

Address through_tunnel(Address address, std::uint32_t tunnel) {
  address.carrier = Carrier::kWebRtc;
  address.tunnel = tunnel;
  return address;
}

Rig::Client& dial_through_tunnel(Rig& rig, const Address& from,
                                 const LinkConditions& conditions = {}) {
  rig.network.tap = [&rig](const Address&, Datagram& datagram) {
    if (datagram.peer.ip == rig.address.ip) datagram.peer = rig.address;
    return true;
  };
  Rig::Client& client = rig.clients.emplace_back(Rig::Client{.keys = KeyPair::generate()});
  auto link = std::make_unique<BadLink>(rig.network.open(from), rig.network.clock(), conditions, 7);
  client.link = link.get();
  client.dialler = std::make_unique<Dialler>(std::move(link), rig.network.clock(),
                                             through_tunnel(rig.address, 0), client.keys);
  rig.run_until([&] {
    return client.dialler->state() == Dialler::State::kClosed ||
           (client.dialler->state() == Dialler::State::kConnected &&
            rig.guests.contains(client.keys.public_key));
  });
  return client;
}

const Address kBrowser = through_tunnel(Address::v4(198, 51, 100, 7, 5000), 1);

TEST(Stream, AWiderWindowFillsALongLinkAndSurvivesLoss) {
  for (const double loss : {0.0, 5.0}) {
    Rig rig;
    Rig::Client& client =
        dial_through_tunnel(rig, kBrowser, {.latency_ms = 200, .loss_percent = loss});
    const ConnectionId id = rig.guest(client).id;
    std::vector<std::string> sent;
    for (char letter = 'a'; letter < 'u'; ++letter)
      rig.listener.send(id, sent.emplace_back(100'000, letter), Delivery::kReliable);
    rig.step();
    rig.listener.set_window(id, kMaxWindowBytes);
    EXPECT_TRUE(rig.run_until([&] { return client.heard == sent; }, loss == 0 ? 1300ms : 30'000ms));
  }
}

TEST(Stream, CarriesEveryMessageOnceAndInOrderOverABadLink) {
  Rig rig;
  Rig::Client& client = dial_through_tunnel(rig, kBrowser,
                                            {.latency_ms = 120,
                                             .jitter_ms = 40,
                                             .loss_percent = 20,
                                             .duplicate_percent = 10,
                                             .reorder_percent = 10});
  Rig::Guest& guest = rig.guest(client);
  std::vector<std::string> down, up;
  for (const std::size_t size : {0, 1, 1019, 1020, 1021, 5000, 300'000, 0, 7}) {
    std::string message(size, '\0');
    for (std::size_t i = 0; i < size; ++i) message[i] = static_cast<char>(i % 251);
    rig.listener.send(guest.id, down.emplace_back(message), Delivery::kReliable);
    client.dialler->send(up.emplace_back(message.substr(0, 6000)), Delivery::kReliable);
  }
  EXPECT_GT(rig.listener.backlog(guest.id), 300'000U);
  ASSERT_TRUE(rig.run_until(
      [&] { return rig.listener.backlog(guest.id) == 0 && client.dialler->backlog() == 0; }));
  EXPECT_EQ(client.heard, down);
  EXPECT_EQ(guest.heard, up);
  EXPECT_NEAR(rig.listener.stats(guest.id).round_trip_ms, 170, 90);
  EXPECT_EQ(rig.listener.address(guest.id).carrier, Carrier::kWebRtc);
}

TEST(Stream, AnIdleLinkLastsAndASilentOneEnds) {
  Rig rig;
  Rig::Client& client = dial_through_tunnel(rig, kBrowser);
  rig.run(30s);
  EXPECT_FALSE(rig.guest(client).ending);
  client.dialler.reset();
  rig.run(11s);
  EXPECT_EQ(rig.guest(client).ending, Reason::kTimedOut);
}

TEST(Stream, TunnelsAndUdpShareAnAddresssLimit) {
  Rig rig({.max_per_address = 2});
  rig.join({}, Address::v4(198, 51, 100, 7, 4000));
  EXPECT_EQ(dial_through_tunnel(rig, kBrowser).dialler->state(), Dialler::State::kConnected);
  EXPECT_EQ(rig.ending_of(dial_through_tunnel(rig, through_tunnel(kBrowser, 2))),
            Reason::kAddressFull);
}

TEST(Stream, AConnectionMovesToANewTunnelButNeverToUdp) {
  Rig rig;
  Rig::Client& client = dial_through_tunnel(rig, kBrowser);
  const Address second = through_tunnel(kBrowser, 2);
  rig.network.move(kBrowser, second);
  rig.run(3s);
  EXPECT_EQ(rig.listener.address(rig.guest(client).id), second);
  rig.network.move(second, Address::v4(198, 51, 100, 7, 5000));
  rig.run(3s);
  EXPECT_EQ(rig.listener.address(rig.guest(client).id), second);
}

TEST(Stream, TooLargeAMessageEndsTheConnection) {
  Rig rig({.max_message_bytes = 100});
  Rig::Client& client = dial_through_tunnel(rig, kBrowser);
  client.dialler->send(std::string(101, 'x'), Delivery::kReliable);
  EXPECT_EQ(rig.ending_of(client), Reason::kProtocol);
}

TEST(Stream, RefusesWhatNoHonestEndSends) {
  const auto accepts = [](std::uint32_t acknowledged, std::uint32_t piece, std::size_t size) {
    StreamLink link(Carrier::kWebRtc, 4096, 10s, [](Bytes) {});
    std::array<std::uint8_t, kMaxDatagramBytes> datagram{};
    ByteWriter writer(datagram);
    writer.number(acknowledged, 4).number(0, 8).number(piece, 4).pad_to(16 + size);
    return link.deliver(writer.written(), {});
  };
  EXPECT_TRUE(accepts(0, 63, 1024));
  EXPECT_FALSE(accepts(0, 64, 1));
  EXPECT_FALSE(accepts(0, 0, 1025));
  EXPECT_FALSE(accepts(1, 0, 1));
}

}  // namespace
}  // namespace pileup::transport
