// What the transport alone costs, under the load that `LOCKSTEP=1 load enet|raw CLIENTS 30 600`
// offers: 30 inputs of 40 bytes and 20 snapshots of 600 bytes a second for each client, on
// loopback. The two ends take turns on a simulated clock, so the whole load is offered on a busy
// machine too.
#include <fmt/core.h>

#include <cstdlib>
#include <ctime>
#include <deque>
#include <vector>

#include "pileup/transport/dialler.h"
#include "pileup/transport/listener.h"

namespace pileup::transport {
namespace {

constexpr std::size_t kTickRate = 60;
constexpr std::size_t kMeasuredSeconds = 3;

template <class Work>
double cpu_seconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

class Load {
 public:
  explicit Load(std::uint32_t clients)
      : listener_(open_server_socket(Address::loopback()), clock_, KeyPair::generate(),
                  {.max_connections = clients}) {
    const Address server = listener_.socket().local_address();
    for (std::size_t i = 0; joined_.size() < clients; ++i) {
      if (i > clients + 600) throw std::runtime_error("not every client could join");
      for (int j = 0; j < 10 && diallers_.size() < clients; ++j)
        diallers_.emplace_back(open_client_socket(server), clock_, server, KeyPair::generate());
      serve(false);
      play(false);
    }
  }

  void serve(bool talk) {
    clock_.advance(from_seconds(1.0 / kTickRate));
    ++tick_;
    for (const ListenerEvent& event : listener_.poll()) {
      if (event.type == ListenerEventType::kConnected) joined_.push_back(event.connection);
      if (event.type == ListenerEventType::kMessage) ++inputs;
    }
    for (std::size_t i = tick_ % 3; talk && i < joined_.size(); i += 3)
      listener_.send(joined_[i], snapshot_, Delivery::kUnreliable);
    listener_.flush();
  }

  void play(bool talk) {
    for (std::size_t i = tick_ % 2; i < diallers_.size(); i += 2) {
      snapshots += diallers_[i].poll().size();
      if (talk) diallers_[i].send(input_, Delivery::kUnreliable);
      diallers_[i].flush();
    }
  }

  std::size_t inputs = 0;
  std::size_t snapshots = 0;

 private:
  ManualClock clock_;
  Listener listener_;
  std::deque<Dialler> diallers_;
  std::vector<ConnectionId> joined_;
  std::size_t tick_ = 0;
  std::string input_ = std::string(40, 'i');
  std::string snapshot_ = std::string(600, 's');
};

void measure(std::uint32_t clients) {
  Load load(clients);
  double server_s = 0;
  double clients_s = 0;
  for (const std::size_t seconds : {std::size_t{1}, kMeasuredSeconds}) {  // The first warms up.
    server_s = clients_s = 0;
    load.inputs = load.snapshots = 0;
    for (std::size_t tick = 0; tick < seconds * kTickRate; ++tick) {
      server_s += cpu_seconds([&] { load.serve(true); });
      clients_s += cpu_seconds([&] { load.play(true); });
    }
  }
  const auto client_seconds = static_cast<double>(clients * kMeasuredSeconds);
  fmt::print(
      "{} clients | server {:.0f} us/client-s | clients {:.0f} us/client-s | "
      "delivered in {:.2f}% out {:.2f}%\n",
      clients, 1e6 * server_s / client_seconds, 1e6 * clients_s / client_seconds,
      100 * static_cast<double>(load.inputs) / 30 / client_seconds,
      100 * static_cast<double>(load.snapshots) / 20 / client_seconds);
}

}  // namespace
}  // namespace pileup::transport

int main(int argc, char** argv) try {
  const int clients = argc == 2 ? std::atoi(argv[1]) : 0;
  if (clients < 1 || clients > 20'000) {
    fmt::print(stderr, "usage: pileup-transport-load CLIENTS (1 to 20000)\n");
    return 2;
  }
  pileup::transport::measure(static_cast<std::uint32_t>(clients));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
