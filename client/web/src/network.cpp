// A browser's network. It has one server, the page's own, and a tunnel to it in place of UDP.
#include "page.h"
#include "stream_link.h"

namespace pileup::transport {
namespace {

/// The page picks the carrier. The client treats both as it must treat the one that loses packets.
constexpr Address kPageServer{.carrier = Carrier::kWebRtc};

class TunnelSocket final : public Socket {
 public:
  TunnelSocket() = default;
  ~TunnelSocket() override { tunnel_.call<void>("close"); }
  TunnelSocket(const TunnelSocket&) = delete;
  TunnelSocket& operator=(const TunnelSocket&) = delete;

  void send(std::span<const Datagram> batch) override {
    for (const Datagram& datagram : batch)
      tunnel_.call<void>("send",
                         emscripten::typed_memory_view(datagram.size, datagram.data.data()));
  }

  std::size_t receive(std::span<Datagram> batch) override {
    std::size_t count = 0;
    for (Datagram& datagram : batch) {
      datagram.peer = kPageServer;
      datagram.size = tunnel_.call<std::uint16_t>(
          "receive", emscripten::typed_memory_view(datagram.data.size(), datagram.data.data()));
      if (datagram.size == 0) break;
      ++count;
    }
    return count;
  }

  Address local_address() const override { return {}; }

 private:
  emscripten::val tunnel_ = page().call<emscripten::val>("openTunnel");
};

}  // namespace

std::vector<Address> resolve(std::string_view, std::uint16_t) { return {kPageServer}; }

std::unique_ptr<Socket> open_client_socket(const Address&) {
  return std::make_unique<TunnelSocket>();
}

std::unique_ptr<ReliableLink> dial_link(Carrier carrier, Time timeout,
                                        ReliableLink::Transmit transmit) {
  return std::make_unique<StreamLink>(carrier, kMaxReliableBytes, timeout, std::move(transmit),
                                      kMaxWindowBytes);
}

}  // namespace pileup::transport
