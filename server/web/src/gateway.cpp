#include "pileup/web/gateway.h"

#include <poll.h>
#include <sys/resource.h>

#include <thread>

#include "game_socket.h"
#include "pileup/http/server.h"
#include "site.h"
#include "webrtc_server.h"

namespace pileup::web {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds kSctpTimerStep{10};
constexpr milliseconds kTunnelSweepInterval{250};

/// Each WebSocket takes a descriptor, and the usual soft limit is 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

class Gateway::Relay {
 public:
  explicit Relay(std::unique_ptr<transport::Socket> udp) : udp_(std::move(udp)) {}

  ~Relay() {
    thread_.request_stop();
    to_relay_.push({});  // Wakes it.
  }

  std::unique_ptr<transport::Socket> game_socket() {
    return std::make_unique<GameSocket>(*udp_, to_game_, to_relay_);
  }

  transport::Address serve(const transport::Address& address, const std::filesystem::path& folder,
                           std::vector<transport::AddressRange> trusted_proxies) {
    raise_descriptor_limit();
    site_.emplace(folder).add("webrtc.json", webrtc_.description());
    http_.emplace(
        address,
        http::HttpHandlers{
            .at_once = [this](const http::HttpRequest& request) { return site_->answer(request); },
            .websockets = websocket_handlers(),
            .trusted_proxies = std::move(trusted_proxies)});
    serving_ = true;
    return http_->address();
  }

 private:
  http::WebSocketHandlers websocket_handlers() {
    return {
        .on_open = [this](const http::HttpRequest& request) -> std::optional<http::WebSocketId> {
          if (!request.path().ends_with("/play") || is_from_another_host(request)) return {};
          const auto peer = tunnels_.open(request.peer, transport::Carrier::kWebSocket);
          return peer ? std::optional(peer->tunnel) : std::nullopt;
        },
        .on_message =
            [this](http::WebSocketId id, std::string_view message) {
              pass_to_game(id,
                           {reinterpret_cast<const std::uint8_t*>(message.data()), message.size()});
            }};
  }

  void pass_to_game(std::uint32_t tunnel, PacketBytes message) {
    static_assert(http::kMaxWebSocketMessageBytes <= transport::kMaxDatagramBytes);
    const std::optional<transport::Address> peer = tunnels_.count_received(tunnel);
    if (!peer) return;
    transport::Datagram datagram{*peer, static_cast<std::uint16_t>(message.size())};
    std::ranges::copy(message, datagram.data.begin());
    to_game_.push(datagram);
  }

  void relay(const transport::Datagram& datagram) {
    if (datagram.peer.carrier == transport::Carrier::kUdp) return webrtc_.receive(datagram);
    tunnels_.note_sent(datagram);
    if (datagram.peer.carrier == transport::Carrier::kWebRtc) return webrtc_.send(datagram);
    http_->send(datagram.peer.tunnel, {datagram.bytes().begin(), datagram.bytes().end()});
  }

  void close_expired() {
    for (const transport::Address& peer : tunnels_.take_expired())
      peer.carrier == transport::Carrier::kWebRtc ? webrtc_.close(peer) : http_->close(peer.tunnel);
  }

  void run(const std::stop_token& stop) {
    std::vector<transport::Datagram> batch;
    transport::Time last_step = transport::real_clock().now(), next_sweep{};
    for (bool last = false; !last;) {
      last = stop.stop_requested();
      pollfd queue{to_relay_.descriptor(), POLLIN, 0};
      const milliseconds pause = webrtc_.empty() ? kTunnelSweepInterval : kSctpTimerStep;
      if (!last) poll(&queue, 1, static_cast<int>(pause.count()));
      to_relay_.take(batch);
      if (!serving_) continue;
      const transport::Time now = transport::real_clock().now();
      if (const auto elapsed = std::chrono::floor<milliseconds>(now - last_step);
          elapsed >= kSctpTimerStep) {
        last_step += elapsed;
        webrtc_.advance_timers(elapsed);
      }
      for (const transport::Datagram& datagram : batch) relay(datagram);
      if (now < next_sweep) continue;
      next_sweep = now + kTunnelSweepInterval;
      close_expired();
    }
  }

  // Each uses those above it.
  std::unique_ptr<transport::Socket> udp_;
  DatagramQueue to_game_, to_relay_;
  TunnelTable tunnels_{transport::real_clock()};
  WebRtcServer webrtc_{*udp_, tunnels_, [this](std::uint32_t tunnel, PacketBytes message) {
                         pass_to_game(tunnel, message);
                       }};
  std::optional<WebSite> site_;
  std::optional<http::HttpServer> http_;
  std::atomic<bool> serving_ = false;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

Gateway::Gateway(std::unique_ptr<transport::Socket> udp)
    : relay_(std::make_unique<Relay>(std::move(udp))) {}
Gateway::~Gateway() = default;

std::unique_ptr<transport::Socket> Gateway::game_socket() { return relay_->game_socket(); }

transport::Address Gateway::serve(const transport::Address& address,
                                  const std::filesystem::path& folder,
                                  std::vector<transport::AddressRange> trusted_proxies) {
  return relay_->serve(address, folder, std::move(trusted_proxies));
}

}  // namespace pileup::web
