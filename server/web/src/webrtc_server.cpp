#include "webrtc_server.h"

#include <fmt/format.h>

#include "pileup/transport/keys.h"
#include "stun.h"

namespace pileup::web {
namespace {

/// Each costs a key exchange and a signature, on the thread that relays for all browsers.
constexpr Rate kDtlsHandshakeRate = Rate::per_second(200, 20);

transport::Address udp_address(const transport::Address& peer) {
  return {peer.ip, peer.port, peer.scope};
}

}  // namespace

WebRtcServer::WebRtcServer(transport::Socket& udp, TunnelTable& tunnels, MessageSink on_message)
    : udp_(udp),
      tunnels_(tunnels),
      on_message_(std::move(on_message)),
      ice_password_(transport::random_token(12)),
      listening_(std::make_unique<DtlsSession>(identity_, udp)) {}

std::string WebRtcServer::description() const {
  return fmt::format(R"({{"format":1,"port":{},"password":"{}","fingerprint":"{}"}})",
                     udp_.local_address().port, ice_password_, identity_.fingerprint());
}

void WebRtcServer::receive(const transport::Datagram& packet) {
  if (is_stun(packet.bytes())) {
    if (const auto answer = answer_binding_request(packet, ice_password_)) udp_.send({&*answer, 1});
    return;
  }
  if (const auto known = peers_.find(packet.peer); known != peers_.end())
    return feed(known->second, packet.bytes());
  if (!listening_->listen(packet)) return;

  auto proven = std::exchange(listening_, std::make_unique<DtlsSession>(identity_, udp_));
  const std::int64_t now = transport::real_clock().now().count();
  if (!handshakes_.has(kDtlsHandshakeRate, now)) return;
  const auto address = tunnels_.open(packet.peer, transport::Carrier::kWebRtc);
  if (!address) return;
  handshakes_.spend(kDtlsHandshakeRate, now);
  feed(peers_[packet.peer] = {address->tunnel, std::move(proven)}, {});
}

void WebRtcServer::feed(WebRtcPeer& peer, PacketBytes packet) {
  peer.dtls->receive(packet, [&](PacketBytes plain) {
    if (!peer.channel) return;
    peer.channel->receive(plain, [&](PacketBytes message) { on_message_(peer.tunnel, message); });
  });
  if (peer.channel || !peer.dtls->is_established()) return;
  peer.channel = std::make_unique<DataChannel>(
      [dtls = peer.dtls.get()](PacketBytes plain) { dtls->send(plain); });
}

WebRtcServer::WebRtcPeer* WebRtcServer::find(const transport::Address& tunnelled) {
  const auto found = peers_.find(udp_address(tunnelled));
  return found != peers_.end() && found->second.tunnel == tunnelled.tunnel ? &found->second
                                                                           : nullptr;
}

void WebRtcServer::send(const transport::Datagram& message) {
  const WebRtcPeer* peer = find(message.peer);
  if (peer != nullptr && peer->channel) peer->channel->send(message.bytes());
}

void WebRtcServer::close(const transport::Address& peer) {
  if (find(peer) != nullptr) peers_.erase(udp_address(peer));
}

void WebRtcServer::advance_timers(std::chrono::milliseconds elapsed) {
  DataChannel::advance_timers(elapsed);
  for (auto& [address, peer] : peers_)
    if (!peer.channel) peer.dtls->check_timer();
}

}  // namespace pileup::web
