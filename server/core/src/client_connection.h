#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "download_window.h"
#include "pileup/base/rate_limiter.h"
#include "pileup/physics/detail/prefetch.h"
#include "pileup/replication/congestion_control.h"
#include "pileup/replication/input_buffer.h"
#include "pileup/replication/interest_set.h"
#include "pileup/replication/reliable_state.h"
#include "pileup/server/options.h"
#include "pileup/transport/listener.h"
#include "pileup/wire/messages.h"

namespace pileup::core {

/// For a client to build a level, from the offer or from the last piece.
inline constexpr transport::Time kLoadingTime = std::chrono::seconds(120);

enum class JoinState : std::uint8_t {
  kGreeting,  ///< Has yet to say Hello.
  kLoading,   ///< Has yet to answer the last WorldStart.
  kQueued,    ///< Ready, and waiting for its turn to enter the game.
  kPlaying,
  kClosed,
};

/// One connection, from its first message to its last.
struct ClientConnection {
  ClientConnection(transport::ConnectionId id, int tick_rate)
      : congestion(tick_rate), interest(tick_rate), connection(id), inputs(tick_rate) {}

  bool has(std::uint64_t capability) const { return (capabilities & capability) != 0; }
  /// Starts to fetch from memory what a turn reads.
  void prefetch() const { prefetch_between(this, &focus); }
  /// In ticks, on a good link to a server with time to spare.
  int snapshot_interval(const ServerOptions& options) const {
    auto rate = static_cast<std::uint32_t>(options.settings.snapshot_rate);
    if (wanted_snapshot_rate != 0) rate = std::min(rate, wanted_snapshot_rate);
    return (options.tick_rate - 1) / static_cast<int>(rate) + 1;
  }

  std::uint64_t capabilities = 0;
  std::uint32_t wanted_snapshot_rate = 0;
  std::size_t last_snapshot_bytes = 0;
  bool has_backlog = true;
  replication::CongestionControl congestion;
  replication::InterestSet interest;
  replication::ReliableState::Subscriber subscriber;
  wire::Focus focus;
  std::optional<std::uint32_t> focus_world;  ///< The one in which `focus` came.

  transport::PublicKey key;
  transport::Time deadline{};  ///< For the answer that kGreeting or kLoading waits for.
  game::JoinCommand join;
  RateLimiter messages;

  struct Download {
    std::optional<std::uint64_t> offset;  ///< Of the next piece, while there is one.
    double credit = 0;
    int requests = 0;
    DownloadWindow window;
  } download;

  // What every tick reads comes last, beside the start of `inputs`.
  alignas(64) transport::ConnectionId connection;
  JoinState state = JoinState::kGreeting;
  PlayerId player = 0;          ///< 0 until it has entered the game.
  std::uint64_t next_turn = 0;  ///< A tick, or 0 before its first snapshot of a world.
  wire::PackedInput applied;
  std::optional<wire::InputAck> input_ack;
  std::uint64_t unanswered_since = 0;  ///< The tick of the first snapshot since an ack, or 0.
  replication::InputBuffer inputs;
};

}  // namespace pileup::core
