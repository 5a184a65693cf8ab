#include <malloc.h>

#include <random>

#include "packets.h"
#include "pileup/sdk/client.h"
#include "siege.h"

namespace pileup::hostile {
namespace {

/// Sends equal parts of noise, cut-off datagrams, replays and joins that it never finishes.
class NoiseSource {
 public:
  NoiseSource(const transport::Address& server, const std::deque<transport::Datagram>& overheard)
      : server_(server), overheard_(overheard) {}

  void send_until(std::uint64_t total) {
    while (sent < total) {
      transport::Socket& socket = *sockets[random_() % sockets.size()];
      for (transport::Datagram answer; socket.receive({&answer, 1}) == 1;)
        if (transport::type_of(answer) == transport::PacketType::kCookie)
          send(socket, knock_with(answer));
      send(socket, next());
    }
  }

  std::vector<std::unique_ptr<transport::Socket>> sockets;
  std::uint64_t sent = 0;

 private:
  /// Its key is its echo four times over, so the cookie's answer is enough to repeat it.
  static transport::Datagram knock(std::uint64_t echo, const transport::Cookie& cookie) {
    transport::ConnectRequest fields{.cookie = cookie};
    transport::ByteWriter writer(fields.ephemeral.bytes);
    for (int i = 0; i < 4; ++i) writer.number(echo, 8);
    transport::Datagram datagram;
    transport::write_connect_request(datagram, fields);
    return datagram;
  }

  static transport::Datagram knock_with(const transport::Datagram& answer) {
    transport::ByteReader reader(answer.bytes().subspan(1));
    const auto echo = reader.number<std::uint64_t>(8);
    return knock(echo, reader.array<16>());
  }

  transport::Datagram next() {
    const std::uint64_t kind = random_() % 4;
    if (kind == 0) return knock(random_(), {});
    transport::Datagram datagram = overheard_[random_() % overheard_.size()];
    if (kind == 1) datagram.size = static_cast<std::uint16_t>(random_() % datagram.size);
    if (kind == 2) {
      // Some keep a real header, so that the server has to try their tag.
      const std::size_t kept = random_() % 5;
      transport::ByteWriter writer(std::span(datagram.data).subspan(kept));
      while (kept + writer.size() + 8 <= datagram.data.size()) writer.number(random_(), 8);
      datagram.size = static_cast<std::uint16_t>(random_() % (kept + writer.size()));
    }
    return datagram;
  }

  void send(transport::Socket& socket, transport::Datagram datagram) {
    datagram.peer = server_;
    socket.send({&datagram, 1});
    ++sent;
  }

  transport::Address server_;
  const std::deque<transport::Datagram>& overheard_;
  std::mt19937_64 random_{8};
};

/// Of the whole process. It stays 0 under a sanitizer.
double heap_mib() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / (1 << 20);
}

TEST_F(Siege, TwentyThousandBadDatagramsASecondChangeNothing) {
  NoiseSource noise(address, overheard);
  for (int i = 0; i < 64; ++i) noise.sockets.push_back(open_socket());
  const double start = now();
  meanwhile = [&] { noise.send_until(static_cast<std::uint64_t>(20'000 * (now() - start))); };
  run(5);
  const double warm_mib = heap_mib();
  run(7);
  EXPECT_LT(heap_mib() - warm_mib, 1);
  EXPECT_GT(dropped_datagrams(), noise.sent * 7 / 10);

  Client newcomer(*hub, {.address = address.text(), .password = kPassword});
  const auto playing = [&] {
    newcomer.update();
    return newcomer.state() == ClientState::kPlaying;
  };
  EXPECT_TRUE(run_until(playing, 2));
  expect_bots_noticed_nothing();
}

}  // namespace
}  // namespace pileup::hostile
