#include <random>

#include "packets.h"
#include "pileup/sdk/client.h"
#include "siege.h"

namespace pileup::hostile {
namespace {

/// Stands between one client and the server. It keeps all that it sees.
struct Relay {
  void pass_on() {
    for (transport::Datagram datagram; socket->receive({&datagram, 1}) == 1;) {
      const bool upward = datagram.peer != server;
      if (upward) client = datagram.peer;
      datagram.peer = upward ? server : client;
      seen += transport::text_of(datagram.bytes());
      if (!flipping) {
        socket->send({&datagram, 1});
        continue;
      }
      // The damaged copy goes first, so that the true one would be a replay if it were accepted.
      std::array both{datagram, datagram};
      both[0].data[random() % datagram.size] ^= static_cast<std::uint8_t>(1 << random() % 8);
      socket->send(both);
      flipped_upward += upward ? 1 : 0;
    }
  }

  std::unique_ptr<transport::Socket> socket;
  transport::Address server;
  transport::Address client;
  std::string seen;
  bool flipping = false;
  std::uint64_t flipped_upward = 0;
  std::mt19937 random{8};
};

TEST_F(Siege, ARelayReadsNothingAndChangesNothing) {
  const std::string name = "Wilhelmina";
  const std::string secret = "meet me at the hairpin";
  Relay relay{open_socket(), address};
  Client client(
      *hub, {.address = relay.socket->local_address().text(), .name = name, .password = kPassword});
  meanwhile = [&] {
    relay.pass_on();
    client.update();
  };
  ASSERT_TRUE(run_until([&] { return client.state() == ClientState::kPlaying; }, 5));
  run(0.5);

  const std::uint64_t dropped_before = dropped_datagrams();
  const std::uint64_t snapshots_before = client.stats().snapshots;
  relay.flipping = true;
  client.take_chat();
  client.send_chat(secret);
  run(4);
  relay.flipping = false;
  run(0.5);

  EXPECT_GT(relay.flipped_upward, 100U);
  EXPECT_EQ(dropped_datagrams() - dropped_before, relay.flipped_upward);
  EXPECT_NEAR(static_cast<double>(client.stats().snapshots - snapshots_before), 90, 3);
  EXPECT_EQ(client.take_chat(), (std::vector<ChatLine>{{client.session().player, name, secret}}));
  const transport::PublicKey key = transport::PublicKey::parse(client.session().player_key);
  for (const std::string_view text :
       {std::string_view(name), {secret}, {kPassword}, transport::text_of(key.bytes)})
    EXPECT_EQ(relay.seen.find(text), std::string::npos) << text;
  expect_bots_noticed_nothing();
}

}  // namespace
}  // namespace pileup::hostile
