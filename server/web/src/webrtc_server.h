#pragma once

#include <map>

#include "data_channel.h"
#include "tunnel_table.h"

namespace pileup::web {

/// WebRTC tunnels on the game's UDP port: STUN, then DTLS, then a data channel. It keeps nothing
/// for an address that has not returned a DTLS cookie. For one thread.
class WebRtcServer {
 public:
  using MessageSink = std::function<void(std::uint32_t tunnel, PacketBytes message)>;

  /// Only sends on `udp`. It and `tunnels` must outlive this.
  WebRtcServer(transport::Socket& udp, TunnelTable& tunnels, MessageSink on_message);

  /// JSON with all that a page needs to write this server's SDP answer, but for its host.
  std::string description() const;

  void receive(const transport::Datagram& packet);
  void send(const transport::Datagram& message);
  void close(const transport::Address& peer);
  void advance_timers(std::chrono::milliseconds elapsed);
  bool empty() const { return peers_.empty(); }

 private:
  struct WebRtcPeer {
    std::uint32_t tunnel = 0;
    std::unique_ptr<DtlsSession> dtls;
    std::unique_ptr<DataChannel> channel;  ///< Null during the handshake.
  };

  WebRtcPeer* find(const transport::Address& tunnelled);
  void feed(WebRtcPeer& peer, PacketBytes packet);

  transport::Socket& udp_;
  TunnelTable& tunnels_;
  MessageSink on_message_;
  std::string ice_password_;
  DtlsIdentity identity_;
  std::unique_ptr<DtlsSession> listening_;
  std::map<transport::Address, WebRtcPeer> peers_;  ///< By UDP address.
  RateLimiter handshakes_;
};

}  // namespace pileup::web
