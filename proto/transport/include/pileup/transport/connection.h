// What both ends of a connection share.
#pragma once

#include <cstdint>
#include <string_view>

namespace pileup::transport {

enum class Delivery : std::uint8_t {
  kUnreliable,  ///< In one datagram. May be lost or overtaken, but never comes twice.
  kReliable,    ///< Once, and in order with the other reliable ones.
};

inline constexpr std::size_t kMaxUnreliableBytes = 1150;
/// Of a reliable message from a server. Clients have ListenerLimits::max_message_bytes.
inline constexpr std::size_t kMaxReliableBytes = 1 << 20;
/// Of reliable messages in flight. Only a server widens its window.
inline constexpr std::size_t kUsualWindowBytes = 64 << 10, kMaxWindowBytes = 512 << 10;
/// What the UDP payload adds to an unreliable message.
inline constexpr std::size_t kOverheadToClientBytes = 19;
inline constexpr std::size_t kOverheadToServerBytes = 22;
/// Of the words that go with a Reason. Longer ones are cut.
inline constexpr std::size_t kMaxReasonBytes = 400;

/// Why a connection was refused or ended. The numbers are on the wire: add only at the end.
enum class Reason : std::uint8_t {
  kUnknown,  ///< Also any number from a later version.
  kLeft,
  kTimedOut,
  kNoAnswer,
  kVersion,
  kServerFull,
  kAddressFull,
  kKeyRejected,  ///< The client does not trust the server's key.
  kProtocol,     ///< A malformed or oversized message.
  kFlooding,
  kBacklog,
  kPassword,
  kNotAllowed,
  kTicket,
  kBanned,
  kKicked,
  kReplaced,  ///< The same player connected again.
  kRedirected,
  kDraining,
  kShutdown,
};
inline constexpr std::size_t kReasonCount = static_cast<std::size_t>(Reason::kShutdown) + 1;

/// For metrics and JSON, such as "server_full".
std::string_view name(Reason reason);
/// For people, such as "the server is full".
std::string_view describe(Reason reason);

/// Bytes are UDP payload.
struct Traffic {
  std::uint64_t datagrams_sent = 0;
  std::uint64_t datagrams_received = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
};

struct LinkStats {
  Traffic traffic;
  float round_trip_ms = 0;  ///< Smoothed; includes the wait for the other end's next flush.
  float loss = 0;           ///< The share, 0 to 1, of the last few hundred inbound datagrams.
};

}  // namespace pileup::transport
