#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "pileup/physics/workers.h"
#include "pileup/transport/clock.h"
#include "pileup/transport/connection.h"
#include "pileup/transport/keys.h"
#include "pileup/transport/socket.h"
#include "pileup/transport/status.h"

namespace pileup::transport {

/// Names one client of a Listener. Indices are small, so they can index a vector, and are reused;
/// the generation tells holders apart. Calls with a stale id do nothing.
struct ConnectionId {
  std::uint32_t index = 0;
  std::uint32_t generation = 0;  ///< 0 is the null id.

  explicit operator bool() const { return generation != 0; }
  bool operator==(const ConnectionId&) const = default;
};

/// An address here is an IPv4 address or an IPv6 /64. On loopback each port counts as an address.
struct ListenerLimits {
  std::uint32_t max_connections = 4096;  ///< Memory is taken only as they come.
  std::uint32_t max_per_address = 16;    ///< 0 counts each port as an address everywhere.

  double key_exchanges_per_s = 600;
  double key_exchanges_per_address_per_s = 4;  ///< After a burst of 4 s worth.
  std::uint32_t max_unfinished_joins = 1024;   ///< Past this the oldest is forgotten.
  std::uint32_t max_unfinished_joins_per_address = 8;
  double status_answers_per_s = 500;

  /// From each client, after a burst of 2 s worth. More is dropped, and much more ends it.
  double datagrams_per_s = 500;
  double bytes_per_s = 64 << 10;
  double messages_per_s = 1000;
  std::uint32_t max_message_bytes = 16 << 10;  ///< From a client.
  std::uint32_t max_backlog_bytes = 4 << 20;   ///< To a client; see Listener::backlog().
  Time timeout = std::chrono::seconds(10);     ///< Of silence, or of acknowledging nothing.
};

/// Why a datagram was ignored.
enum class Drop : std::uint8_t {
  kMalformed,
  kUnknownConnection,
  kForged,
  kReplayed,
  kBadCookie,
  kJoinRate,
  kAddressJoinRate,
  kStatusRate,
  kClientRate,
};
inline constexpr std::size_t kDropCount = static_cast<std::size_t>(Drop::kClientRate) + 1;
/// For metrics, such as "bad_cookie".
std::string_view name(Drop drop);

/// Counts from the start, but for the last three.
struct ListenerStats {
  Traffic traffic;
  std::array<std::uint64_t, kDropCount> dropped{};    ///< Datagrams, by Drop.
  std::array<std::uint64_t, kReasonCount> refused{};  ///< Answers that refused a join, by Reason.
  std::array<std::uint64_t, kReasonCount> ended{};    ///< Connections, by Reason.
  std::uint64_t key_exchanges = 0;
  std::uint32_t connections = 0;
  std::uint32_t unfinished_joins = 0;
  std::uint32_t hosts = 0;  ///< ENet hosts behind the port.
};

enum class ListenerEventType : std::uint8_t {
  kConnected,     ///< Its key and address are proven. Whether it may play is up to the caller.
  kMessage,       ///< `data` is the message.
  kMoved,         ///< It has proven a new address.
  kDisconnected,  ///< `data` is plain text, maybe empty. The id is already stale.
};

struct ListenerEvent {
  ListenerEventType type = ListenerEventType::kMessage;
  Delivery delivery = Delivery::kReliable;
  Reason reason = Reason::kUnknown;
  ConnectionId connection;
  std::string_view data;
};

inline constexpr std::uint32_t kMaxShards = 128;

/// The server's end of every connection, on one port. Each tick, call poll(), then send() as
/// needed, then flush().
///
/// A connection is of the shard that its index modulo shards() names. Threads may at once send to,
/// flush and ask about different shards. Everything else is for one thread at a time.
class Listener {
 public:
  /// The clock must outlive it. Destruction tells clients nothing: see shut_down().
  Listener(std::unique_ptr<Socket> socket, const Clock& clock, const KeyPair& keys,
           const ListenerLimits& limits = {}, std::uint32_t shards = 1);
  ~Listener();

  /// Empties `socket` and answers joins, keeping messages for poll(). Call it between ticks.
  void read();
  /// Does read(), resends and times out. The events and their data last until the next poll().
  /// Every kConnected is followed by one kDisconnected, unless the caller ends it first. An index
  /// is not reused within one call's events.
  std::span<const ListenerEvent> poll();
  /// The same, but each shard's unreliable messages go to `sink`, ahead of the other events. While
  /// it spreads(), that is on the workers' threads.
  using UnreliableSink = std::function<void(std::uint32_t shard, std::span<const ListenerEvent>)>;
  std::span<const ListenerEvent> poll(Workers& workers, const UnreliableSink& sink);

  std::uint32_t shards() const;
  /// Has each shard's datagrams come to a socket of its own, where the system can do that. They
  /// then wait for poll(), and no longer make socket() readable.
  void spread(bool wanted);
  bool spreads() const;

  /// Queues a copy. Throws std::length_error above kMaxUnreliableBytes or kMaxReliableBytes.
  void send(ConnectionId to, std::string_view message, Delivery delivery);
  /// Sends all that is queued. Reliable messages to one client share datagrams where they fit.
  void flush();
  void flush(std::uint32_t shard);
  /// How many reliable bytes may be in flight: from kUsualWindowBytes, as at first, to
  /// kMaxWindowBytes. Nothing else keeps them from flooding a slow link.
  void set_window(ConnectionId connection, std::size_t bytes);

  /// Makes the id stale, with no event. Reliable messages already queued get up to 1 s to arrive,
  /// and then the client is told why.
  void disconnect(ConnectionId connection, Reason reason, std::string_view text = {});
  /// Flushes, tells every client at once, and refuses later joins with the same reason.
  void shut_down(Reason reason = Reason::kShutdown, std::string_view text = {});

  bool contains(ConnectionId connection) const;
  /// These five give zeros for a stale id, except that key() and address() hold for as long as the
  /// event that names it.
  PublicKey key(ConnectionId connection) const;
  Address address(ConnectionId connection) const;
  LinkStats stats(ConnectionId connection) const;
  /// As in stats(), but cheaper.
  std::uint64_t bytes_sent(ConnectionId connection) const;
  /// Reliable bytes not yet acknowledged, plus 64 a message. Pace downloads by it: only a window
  /// is in flight, and the rest delays later messages.
  std::size_t backlog(ConnectionId connection) const;
  /// Starts to fetch from memory what bytes_sent() and an unreliable send() need.
  void prefetch(ConnectionId connection) const;

  void set_status(const ServerStatus& status);
  /// `max_message_bytes` and `timeout` reach only later connections.
  void set_limits(const ListenerLimits& limits);
  const ListenerStats& stats() const;
  const Socket& socket() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pileup::transport
