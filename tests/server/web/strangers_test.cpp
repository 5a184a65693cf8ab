// What an address that has proven nothing can cost.
#include <gtest/gtest.h>

#include "pileup/testing/webrtc_samples.h"
#include "pileup/transport/simulation.h"
#include "stun.h"
#include "webrtc_server.h"

namespace pileup::web {
namespace {

using transport::Carrier;
using transport::Datagram;

const transport::Address kVisitor = transport::Address::v4(192, 0, 2, 1, 32853);

Datagram from_visitor(std::string_view bytes) {
  Datagram datagram{kVisitor, static_cast<std::uint16_t>(bytes.size())};
  std::ranges::copy(bytes, datagram.data.begin());
  return datagram;
}

TEST(Stun, TellsThePeerItsAddressAndNeverSaysMoreThanItHeard) {
  const std::string request = testing::binding_request();
  const std::optional<Datagram> answer = answer_binding_request(from_visitor(request), "secret");
  ASSERT_TRUE(answer);
  EXPECT_EQ(answer->size, 64);
  // As in RFC 5769, section 2.2.
  const std::array<std::uint8_t, 12> mapped{0,    0x20, 0,    8,    0,    1,
                                            0xA1, 0x47, 0xE1, 0x12, 0xA6, 0x43};
  EXPECT_TRUE(std::ranges::equal(answer->bytes().subspan(20, 12), mapped));
  EXPECT_FALSE(answer_binding_request(from_visitor(request.substr(0, 63)), "secret"));
  EXPECT_FALSE(answer_binding_request(*answer, "secret"));
}

TEST(WebRtc, KeepsNothingUntilTheCookieComesBackFromTheSameAddress) {
  transport::SimulatedNetwork network;
  const auto udp = network.open();
  std::vector<Datagram> sent;
  network.tap = [&](const transport::Address&, Datagram& datagram) {
    sent.push_back(datagram);
    return false;
  };
  TunnelTable tunnels(network.clock());
  WebRtcServer server(*udp, tunnels, [](std::uint32_t, PacketBytes) {});
  const Datagram hello = from_visitor(testing::client_hello(""));
  server.receive(hello);
  ASSERT_EQ(sent.size(), 1U);
  EXPECT_LT(sent[0].size, hello.size);
  EXPECT_TRUE(server.empty());

  Datagram second =
      from_visitor(testing::client_hello({sent[0].bytes().end() - 16, sent[0].bytes().end()}));
  second.peer.port = 9;
  server.receive(second);
  EXPECT_TRUE(server.empty());
  second.peer = kVisitor;
  server.receive(second);
  EXPECT_FALSE(server.empty());

  network.advance(TunnelTable::kLifetime);
  for (const transport::Address& peer : tunnels.take_expired()) server.close(peer);
  EXPECT_TRUE(server.empty());
}

TEST(TunnelTable, BoundsStrangersAndKeepsPlayers) {
  transport::ManualClock clock;
  TunnelTable tunnels(clock);
  Datagram sealed{tunnels.open(kVisitor, Carrier::kWebSocket).value(), 20};
  sealed.data[0] = 18;
  tunnels.note_sent(sealed);
  for (int i = 0; i < TunnelTable::kMaxStrangersPerAddress; ++i)
    ASSERT_TRUE(tunnels.open(kVisitor, i % 2 == 0 ? Carrier::kWebSocket : Carrier::kWebRtc));
  EXPECT_FALSE(tunnels.open(kVisitor, Carrier::kWebSocket));

  for (std::size_t i = 0; i < TunnelTable::kMaxStrangers; ++i) {
    const auto from = transport::Address::v4(203, 0, 113, static_cast<std::uint8_t>(i), 1);
    ASSERT_TRUE(tunnels.open(from, Carrier::kWebSocket));
  }
  EXPECT_EQ(std::ssize(tunnels.take_expired()), TunnelTable::kMaxStrangersPerAddress);

  clock.advance(TunnelTable::kLifetime / 2);
  tunnels.note_sent(sealed);
  clock.advance(TunnelTable::kLifetime / 2);
  EXPECT_EQ(tunnels.take_expired().size(), TunnelTable::kMaxStrangers);
  EXPECT_EQ(tunnels.count_received(sealed.peer.tunnel), sealed.peer);
}

TEST(TunnelTable, HoldsAStrangerToItsRate) {
  const transport::ManualClock clock;
  TunnelTable tunnels(clock);
  const std::uint32_t tunnel = tunnels.open(kVisitor, Carrier::kWebSocket).value().tunnel;
  int passed = 0;
  for (int i = 0; i < 1000; ++i) passed += tunnels.count_received(tunnel) ? 1 : 0;
  EXPECT_EQ(passed, 100);
}

}  // namespace
}  // namespace pileup::web
