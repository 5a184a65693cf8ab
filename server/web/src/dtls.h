// The server's end of DTLS 1.2, on OpenSSL, over datagrams that the caller carries.
#pragma once

#include <openssl/types.h>

#include <functional>
#include <memory>
#include <string>

#include "pileup/transport/socket.h"

namespace pileup::web {

using PacketBytes = std::span<const std::uint8_t>;
using PacketSink = std::function<void(PacketBytes)>;

/// What DTLS adds to a packet, at most: a header, an explicit nonce and a tag.
inline constexpr std::size_t kDtlsOverheadBytes = 13 + 8 + 16;

/// A certificate made for this run. Browsers know it by its fingerprint. Their own is not asked
/// for: the game's handshake, inside, proves both ends.
class DtlsIdentity {
 public:
  /// Throws std::runtime_error.
  DtlsIdentity();
  /// SHA-256, as SDP writes it.
  const std::string& fingerprint() const { return fingerprint_; }

 private:
  friend class DtlsSession;
  std::shared_ptr<SSL_CTX> context_;
  std::string fingerprint_;
  std::string cookie_secret_;
};

class DtlsSession {
 public:
  /// Both must outlive it.
  DtlsSession(const DtlsIdentity& identity, transport::Socket& udp);
  ~DtlsSession();
  DtlsSession(const DtlsSession&) = delete;
  DtlsSession& operator=(const DtlsSession&) = delete;

  /// Takes a packet from a stranger, and keeps nothing. True once one returns a cookie, which
  /// proves its address: the session then belongs to that peer.
  bool listen(const transport::Datagram& packet);
  /// Goes on with the handshake, and gives `take` what the packet holds.
  void receive(PacketBytes packet, const PacketSink& take);
  void send(PacketBytes plain);
  /// Resends a part of the handshake that seems lost.
  void check_timer();
  bool is_established() const;

 private:
  friend struct DtlsCallbacks;

  transport::Socket& udp_;
  const std::string& cookie_secret_;
  std::shared_ptr<SSL> ssl_;
  transport::Datagram outgoing_{};  ///< Holds the way back to the peer.
  PacketBytes incoming_;
};

}  // namespace pileup::web
