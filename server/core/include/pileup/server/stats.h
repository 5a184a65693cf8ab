#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/server/options.h"

namespace pileup {

/// A later release may change this list and the next, and their lengths.
inline constexpr std::array<std::string_view, 5> kTickStages{"receive", "game", "quantise",
                                                             "replicate", "send"};
/// Upper bounds, in seconds.
inline constexpr std::array<double, 10> kTickBuckets{0.00025, 0.0005, 0.001, 0.002, 0.004,
                                                     0.008,   0.012,  0.016, 0.033, 0.1};

struct NamedCount {
  std::string name;  ///< Such as "server_full".
  std::uint64_t count = 0;
};

/// Props and cars that touch or are joined, and so are solved as one.
struct IslandCost {
  Position centre;
  std::uint32_t bodies = 0;
  double load = 0;   ///< Its share of the work that a tick has time for.
  std::string prop;  ///< The name of one of its props; may be empty.
};

/// Counts and sums run from the server's start. Bytes are UDP payload.
struct ServerStats {
  std::uint64_t ticks = 0;
  std::uint64_t late_ticks = 0;     ///< Began more than a whole tick after their time.
  std::uint64_t skipped_ticks = 0;  ///< Given up after a stall.
  double tick_seconds = 0;
  std::array<double, kTickStages.size()> stage_seconds{};
  /// How many ticks fell in each bucket; the last holds those above them all.
  std::array<std::uint64_t, kTickBuckets.size() + 1> tick_counts{};
  double tick_p50_ms = 0;  ///< Over the last ten seconds of ticks, as is the next.
  double tick_p99_ms = 0;
  /// 1, or more while overload makes snapshots that many times rarer.
  int snapshot_slowdown = 1;

  std::uint32_t players = 0;     ///< People in the game, those who watch or may resume included.
  std::uint32_t spectators = 0;  ///< Those of them who have no car.
  std::uint32_t joining = 0;     ///< Connected, but not yet in the game.
  std::uint32_t cars = 0;

  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t datagrams_in = 0;
  std::uint64_t datagrams_out = 0;
  std::uint64_t level_bytes_out = 0;
  std::uint64_t snapshots = 0;
  std::uint64_t snapshots_lost = 0;  ///< As far as clients' acknowledgements tell.
  double snapshot_seconds = 0;       ///< Spent choosing and encoding them, summed over all threads.

  std::vector<NamedCount> refusals;     ///< Joins, by reason.
  std::vector<NamedCount> disconnects;  ///< Of those who were let in, by reason.
  std::vector<NamedCount> dropped;      ///< Datagrams that were ignored, by cause.

  /// Processor time of the tick's thread in work that no other thread could have shared.
  double serial_seconds = 0;
  /// The islands' share, in the last tick, of the work that a tick has time for. Near 1, props
  /// freeze.
  double island_load = 0;
  std::uint32_t frozen_props = 0;
  std::optional<Position> frozen_at;          ///< Of the prop that has been frozen longest.
  std::uint64_t frozen_ticks = 0;             ///< In which any prop was.
  std::vector<IslandCost> costliest_islands;  ///< Up to three, the costliest first.
};

struct PlayerStatus {
  Visitor who;
  CarId car;               ///< Null while they watch.
  bool connected = false;  ///< False while they may resume.
  double rtt_ms = 0;
  double loss = 0;        ///< 0 to 1.
  std::string transport;  ///< "udp", "webrtc" or "websocket".
};

}  // namespace pileup
