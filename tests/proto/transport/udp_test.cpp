// The system's own sockets, on loopback.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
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
