#include <deque>
#include <map>
#include <stdexcept>

#include "pileup/transport/simulation.h"
#include "pileup/transport/status.h"

namespace pileup::transport {

struct SimulatedNetwork::Ports {
  std::map<Address, Port*> open;
  std::uint16_t last_port = 0;
};

class SimulatedNetwork::Port final : public Socket {
 public:
  Port(SimulatedNetwork& network, const Address& local) : address(local), network_(network) {}
  ~Port() override { network_.ports_->open.erase(address); }

  void send(std::span<const Datagram> batch) override {
    for (Datagram datagram : batch)
      if (!network_.tap || network_.tap(address, datagram)) network_.inject(address, datagram);
  }

  std::size_t receive(std::span<Datagram> batch) override {
    std::size_t count = 0;
    for (; count < batch.size() && !waiting_.empty(); waiting_.pop_front())
      batch[count++] = waiting_.front();
    return count;
  }

  Address local_address() const override { return address; }

  void accept(const Address& from, const Datagram& datagram) {
    if (waiting_.size() < kCapacity) waiting_.emplace_back(datagram).peer = from;
  }

  Address address;

 private:
  static constexpr std::size_t kCapacity = 8192;
  SimulatedNetwork& network_;
  std::deque<Datagram> waiting_;
};

SimulatedNetwork::SimulatedNetwork() : ports_(std::make_unique<Ports>()) {}
SimulatedNetwork::~SimulatedNetwork() = default;

std::unique_ptr<Socket> SimulatedNetwork::open(Address local) {
  constexpr int kFirstFreePort = 20000;
  constexpr int kFreePorts = 45000;
  if (local.is_any()) local = Address::loopback(local.port);
  const bool choose = local.port == 0;
  for (int tries = choose ? kFreePorts : 1; tries > 0; --tries) {
    if (choose) {
      ports_->last_port = static_cast<std::uint16_t>((ports_->last_port + 1) % kFreePorts);
      local.port = static_cast<std::uint16_t>(kFirstFreePort + ports_->last_port);
    }
    if (ports_->open.contains(local)) continue;
    auto port = std::make_unique<Port>(*this, local);
    ports_->open[local] = port.get();
    return port;
  }
  throw std::runtime_error("cannot open UDP port " + local.text() + ": Address already in use");
}

void SimulatedNetwork::move(const Address& from, const Address& to) {
  if (!ports_->open.contains(from) || ports_->open.contains(to))
    throw std::runtime_error("cannot move " + from.text() + " to " + to.text());
  Port* port = ports_->open.extract(from).mapped();
  port->address = to;
  ports_->open[to] = port;
}

void SimulatedNetwork::inject(const Address& from, const Datagram& datagram) {
  if (const auto port = ports_->open.find(datagram.peer); port != ports_->open.end()) {
    port->second->accept(from, datagram);
  } else if (datagram.peer == lan_broadcast(datagram.peer.port)) {
    for (const auto& [address, each] : ports_->open)
      if (address.is_v4() && address.port == datagram.peer.port) each->accept(from, datagram);
  }
}

}  // namespace pileup::transport
