// ENet believes what its peer tells it. This decides what it gets to hear.
#pragma once

#include <optional>

#include "packet_cipher.h"

namespace pileup::transport {

inline constexpr std::size_t kEnetMtu = kMaxSealedPayload;

struct EnetRules {
  PeerRole role = PeerRole::kServer;  ///< Of the receiver.
  std::size_t max_message_bytes = 0;
  /// How many reliable commands may wait for a lost one. ENet searches them all for each new one.
  int max_ahead = 0;
};

/// What the receiver knows of the sender.
struct EnetPeerView {
  bool may_connect = false;
  std::optional<std::uint16_t> peer_id;  ///< Its slot in the receiving host.
  std::uint16_t last_delivered = 0;      ///< The reliable sequence number.
};

struct EnetFiltered {
  bool broke_rules = false;  ///< No honest peer sends this; end the connection.
  bool connects = false;
  std::size_t size = 0;  ///< Written to `out`; 0 if nothing is left.
};

/// Copies an ENet datagram to `out`, which is at least as long. It leaves out commands that would
/// take a second slot or wait too far ahead, and overwrites the MTU, bandwidth and throttle that
/// the sender names.
EnetFiltered filter_enet(Bytes datagram, const EnetRules& rules, const EnetPeerView& view,
                         std::span<std::uint8_t> out);

}  // namespace pileup::transport
