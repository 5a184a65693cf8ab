// The system's own sockets, on loopback.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <set>
#include <thread>

#include "pileup/transport/waiter.h"
#include "rig.h"
#include "socket_address.h"

namespace pileup::transport {
namespace {

/// Loopback may deliver a moment after the call that sends.
bool eventually(const std::function<bool()>& done) {
  for (const Time end = real_clock().now() + 20s; real_clock().now() < end;) {
    if (done()) return true;
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

std::vector<Datagram> receive_count(Socket& socket, std::size_t count) {
  std::vector<Datagram> batch(count);
  std::size_t done = 0;
  EXPECT_TRUE(eventually(
      [&] { return (done += socket.receive(std::span(batch).subspan(done))) == count; }));
  return batch;
}

void echo_over(const Address& local) {
  Listener listener(open_server_socket(local), real_clock(), KeyPair::generate());
  const Address server = listener.socket().local_address();
  Dialler dialler(open_client_socket(server), real_clock(), server, KeyPair::generate());
  const std::string message(10'000, 'e');
  bool sent = false;
  EXPECT_TRUE(eventually([&] {
    for (const ListenerEvent& event : listener.poll())
      if (event.type == ListenerEventType::kMessage)
        listener.send(event.connection, event.data, event.delivery);
    listener.flush();
    const std::span<const Message> echoes = dialler.poll();
    if (dialler.state() == Dialler::State::kConnected && !std::exchange(sent, true))
      dialler.send(message, Delivery::kReliable);
    dialler.flush();
    return !echoes.empty() && echoes[0].data == message;
  }));
}

TEST(Udp, EchoesOverIpv4OnTwoThreadsAtOnce) {
  std::jthread other([] { echo_over(Address::loopback()); });
  echo_over(Address::loopback());
}

/// Notes which of the machine's addresses its datagrams came from.
class SourceNotingSocket final : public Socket {
 public:
  SourceNotingSocket(const Address& server, std::set<Address>& sources)
      : inner_(open_client_socket(server)), sources_(sources) {}
  void send(std::span<const Datagram> batch) override { inner_->send(batch); }
  std::size_t receive(std::span<Datagram> batch) override {
    const std::size_t count = inner_->receive(batch);
    for (const Datagram& datagram : batch.first(count)) sources_.insert(datagram.peer);
    return count;
  }
  Address local_address() const override { return inner_->local_address(); }

 private:
  std::unique_ptr<Socket> inner_;
  std::set<Address>& sources_;
};

TEST(Udp, ShardsEchoOnAllThreadsFromTheAddressThatWasAsked) {
  constexpr std::size_t kClients = 12;
  Workers workers(3);
  Listener listener(open_server_socket(parse_address("::", 0)), real_clock(), KeyPair::generate(),
                    {}, 5);
  const Address bound = listener.socket().local_address();
  EXPECT_THROW(open_server_socket(bound), std::runtime_error);
  const Address asked = Address::v4(127, 0, 0, 2, bound.port);
  std::set<Address> sources;
  std::deque<Dialler> diallers;
  while (diallers.size() < kClients) {
    diallers.emplace_back(std::make_unique<SourceNotingSocket>(asked, sources), real_clock(), asked,
                          KeyPair::generate());
  }
  const auto echo = [&](const ListenerEvent& event) {
    if (event.type == ListenerEventType::kMessage)
      listener.send(event.connection, event.data, event.delivery);
  };
  const auto serve = [&] {
    const auto sink = [&](std::uint32_t shard, std::span<const ListenerEvent> messages) {
      for (const ListenerEvent& message : messages) {
        EXPECT_EQ(message.connection.index % listener.shards(), shard);
        echo(message);
      }
    };
    std::ranges::for_each(listener.poll(workers, sink), echo);
    workers.for_each(listener.shards(), 1, [&](std::size_t shard, std::size_t, int) {
      listener.flush(static_cast<std::uint32_t>(shard));
    });
  };
  for (const bool spread : {true, false, true}) {
    listener.spread(spread);
    std::set<std::pair<const Dialler*, Delivery>> echoed;
    ASSERT_TRUE(eventually([&] {
      serve();
      for (Dialler& dialler : diallers) {
        for (const Message& message : dialler.poll()) {
          if (message.data == std::to_string(spread)) echoed.emplace(&dialler, message.delivery);
        }
        for (const Delivery delivery : {Delivery::kReliable, Delivery::kUnreliable})
          dialler.send(std::to_string(spread), delivery);
        dialler.flush();
      }
      std::this_thread::sleep_for(10ms);
      return echoed.size() == 2 * kClients;
    }));
  }
  EXPECT_THAT(sources, ::testing::ElementsAre(asked));
  EXPECT_EQ(listener.stats().connections, kClients);
}

TEST(Udp, SealedDatagramsAreSteeredByTheirConnectionId) {
  const auto first = open_server_socket(Address::loopback());
  const std::vector<std::unique_ptr<Socket>> shards = first->open_shards(3);
  if (shards.empty()) GTEST_SKIP() << "this system cannot steer datagrams";
  const auto client = open_client_socket(Address::loopback());
  const auto arrives = [&](std::vector<std::uint8_t> bytes, Socket& at) {
    Datagram datagram{first->local_address(), static_cast<std::uint16_t>(bytes.size())};
    std::ranges::copy(bytes, datagram.data.begin());
    client->send({&datagram, 1});
    return std::ranges::equal(receive_count(at, 1)[0].bytes(), bytes);
  };
  EXPECT_TRUE(arrives({18, 0, 1, 0}, *first));
  first->steer_to_shards(true);
  EXPECT_TRUE(arrives({18, 0, 1, 0}, *shards[256 % 3]));
  EXPECT_TRUE(arrives({16, 0, 0, 5}, *shards[2]));
  EXPECT_TRUE(arrives({18, 0}, *first));
  EXPECT_TRUE(arrives({4, 0, 0, 5}, *first)) << "a finish";
  EXPECT_TRUE(arrives({22, 0, 0, 5}, *first)) << "DTLS";
}

TEST(Udp, EchoesOverIpv6) {
  try {
    open_server_socket(parse_address("::1", 0));
  } catch (const std::runtime_error& error) {
    GTEST_SKIP() << "this system has no IPv6 loopback: " << error.what();
  }
  echo_over(parse_address("::1", 0));
}

TEST(Udp, APortInUseIsOneClearLine) {
  const auto first = open_server_socket(Address::loopback());
  EXPECT_THAT(
      [&] { open_server_socket(first->local_address()); },
      ::testing::ThrowsMessage<std::runtime_error>(
          "cannot open UDP port " + first->local_address().text() + ": Address already in use"));
}

TEST(EnetTrap, TheSocketBufferHoldsATickOfInputsFrom4000Clients) {
  const auto server = open_server_socket(Address::loopback());
  int doubled = 0;
  socklen_t size = sizeof doubled;
  getsockopt(server->descriptor(), SOL_SOCKET, SO_RCVBUF, &doubled, &size);
  if (doubled < 8 << 20) GTEST_SKIP() << "net.core.rmem_max is under 4 MiB";
  const std::vector inputs(2000, testing::datagram_to(server->local_address(), "input"));
  const auto client = open_server_socket(Address::loopback());
  for (std::size_t i = 0; i < inputs.size(); i += 500) client->send({&inputs[i], 500});
  EXPECT_EQ(receive_count(*server, inputs.size()).back().size, 5);
}

TEST(EnetTrap, AnOversizedDatagramIsSkippedAndReadingGoesOn) {
  const auto server = open_server_socket(Address::loopback());
  const auto client = open_server_socket(Address::loopback());
  SocketAddress to{};
  const socklen_t size = to_socket_address(server->local_address(), AF_INET, to);
  for (const std::string& bytes : {std::string(5000, 'x'), std::string("next")})
    sendto(client->descriptor(), bytes.data(), bytes.size(), 0, &to.any, size);
  const std::vector<Datagram> received = receive_count(*server, 2);
  EXPECT_EQ(received[0].size, 0);
  EXPECT_EQ(text_of(received[1].bytes()), "next");
  EXPECT_EQ(received[1].peer, client->local_address());
}

TEST(EnetTrap, AFailedSendDoesNotStarveLaterPeers) {
  const auto server = open_server_socket(Address::loopback());
  const auto client = open_server_socket(Address::loopback());
  const Datagram good = testing::datagram_to(client->local_address(), "good");
  const Datagram unsendable = testing::datagram_to(Address::loopback(0), "port 0");
  server->send(std::array{unsendable, good, unsendable, unsendable, good});
  EXPECT_EQ(text_of(receive_count(*client, 2).back().bytes()), "good");
}

TEST(Waiter, WakesForEachCause) {
  Waiter waiter(true);
  const auto socket = open_server_socket(Address::loopback());
  const Time soon = real_clock().now() + 10ms;
  const Time far = soon + 60s;
  EXPECT_EQ(waiter.wait_until(soon, socket.get()), Wake::kDeadline);
  EXPECT_GE(real_clock().now(), soon);

  std::jthread([&] { waiter.interrupt(); }).join();
  EXPECT_EQ(waiter.wait_until(far, socket.get()), Wake::kInterrupted);
  raise(SIGHUP);
  EXPECT_EQ(waiter.wait_until(far), Wake::kReload);
  raise(SIGTERM);
  EXPECT_EQ(waiter.wait_until(soon), Wake::kStop);

  const Datagram datagram = testing::datagram_to(socket->local_address(), "x");
  socket->send({&datagram, 1});
  for (int i = 0; i < 2; ++i) EXPECT_EQ(waiter.wait_until(far, socket.get()), Wake::kReadable);
}

}  // namespace
}  // namespace pileup::transport
