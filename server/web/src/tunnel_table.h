#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "pileup/base/rate_limiter.h"
#include "pileup/transport/clock.h"
#include "pileup/transport/socket.h"

namespace pileup::web {

/// Bounds the tunnels of both kinds. One is a stranger's until the game sends a sealed datagram
/// through it, and lasts only while the game goes on doing so. So the game's own limits on players
/// are also those on lasting tunnels. Any thread may call it.
class TunnelTable {
 public:
  static constexpr std::size_t kMaxTunnels = 4096;
  /// Past this, the oldest stranger goes.
  static constexpr std::size_t kMaxStrangers = 512;
  /// Those that were closed count until their time is up, so this is a rate too.
  static constexpr int kMaxStrangersPerAddress = 32;
  static constexpr transport::Time kLifetime = std::chrono::seconds(12);

  explicit TunnelTable(const transport::Clock& clock) : clock_(clock) {}

  /// Gives the peer's address with a new tunnel in it, unless there is no room.
  std::optional<transport::Address> open(transport::Address peer, transport::Carrier carrier);
  /// Gives the sender, unless the tunnel is gone or over its rate.
  std::optional<transport::Address> count_received(std::uint32_t tunnel);
  void note_sent(const transport::Datagram& datagram);
  /// Forgets those whose time is up. The caller closes them.
  std::vector<transport::Address> take_expired();

 private:
  struct Tunnel {
    transport::Address peer;
    transport::Time deadline;
    bool stranger = true;
    RateLimiter received;
  };

  const transport::Clock& clock_;
  std::mutex mutex_;
  std::map<std::uint32_t, Tunnel> tunnels_;  ///< Oldest first.
  std::vector<transport::Address> expired_;
  std::uint32_t last_id_ = 0;
};

}  // namespace pileup::web
