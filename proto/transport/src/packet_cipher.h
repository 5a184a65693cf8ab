#pragma once

#include <bitset>

#include "noise.h"
#include "packets.h"

namespace pileup::transport {

/// The most that one sealed datagram carries, in either direction.
inline constexpr std::size_t kMaxSealedPayload =
    kMaxDatagramBytes - (1 + kWireIdBytes + 2) - kTagBytes;

enum class PeerRole : std::uint8_t { kClient, kServer };

enum class OpenStatus : std::uint8_t { kAuthentic, kForged, kReplayed };

/// Encrypts one connection's datagrams, and refuses those that are forged or replayed.
class PacketCipher {
 public:
  struct Opened {
    OpenStatus status = OpenStatus::kForged;
    Bytes payload;  ///< In the caller's buffer.
  };
  using Plaintext = std::array<std::uint8_t, kMaxDatagramBytes>;

  PacketCipher(PeerRole role, WireId id, const SessionKeys& keys);

  /// Fills the datagram's bytes.
  void seal(PacketType type, Bytes payload, Datagram& out);
  Opened open(const Datagram& datagram, Plaintext& buffer);

  /// Of sealed datagrams; inbound, only the authentic.
  const Traffic& traffic() const { return traffic_; }
  float loss() const;

 private:
  /// How far a datagram may be overtaken.
  static constexpr std::uint64_t kWindow = 512;

  void accept(std::uint64_t counter);

  PeerRole role_;
  WireId id_;
  SecretKey sending_key_;
  SecretKey receiving_key_;
  std::uint64_t next_sent_ = 0;
  std::uint64_t next_expected_ = 0;
  std::bitset<kWindow> seen_;  ///< By counter modulo the window.
  float recently_expected_ = 0;
  float recently_received_ = 0;
  Traffic traffic_;
};

}  // namespace pileup::transport
