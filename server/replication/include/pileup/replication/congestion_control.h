#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "pileup/wire/snapshot_encoder.h"

namespace pileup::replication {

/// How much may be sent to one client: a byte budget that shrinks while the link is congested.
/// Time is in ticks, so that a stall of the server is not taken for delay on the link.
class CongestionControl {
 public:
  explicit CongestionControl(int tick_rate) : tick_rate_(tick_rate) {}

  void acknowledged(const wire::AckNews& news, std::uint64_t tick);

  /// Begins a turn, and returns the bytes of UDP payload that it may use. `bytes_sent` counts all
  /// that went to the client so far, and `limit` is in bytes a second.
  int begin_turn(std::uint64_t tick, std::uint64_t bytes_sent, double limit);

  /// The ticks between turns: a multiple of `wanted` that pays for a useful snapshot.
  int interval(int wanted, std::size_t last_snapshot_bytes) const;

 private:
  static constexpr std::uint64_t kNoSample = std::numeric_limits<std::uint64_t>::max();

  /// What was seen since the rate was last reviewed.
  struct ReviewPeriod {
    std::uint64_t start = 0;
    std::uint64_t bytes = 0;
    std::uint64_t shortest_trip = kNoSample;
    int received = 0;
    int lost = 0;
  };

  void review(std::uint64_t tick);

  int tick_rate_;
  bool started_ = false;
  bool lossy_before_ = false;
  bool congested_before_ = false;
  double rate_ = 0;                                           ///< In bytes a second.
  double ceiling_ = std::numeric_limits<double>::infinity();  ///< What congestion allows.
  double choked_at_ = 0;  ///< Bytes a second when the link was last congested.
  double credit_ = 0;
  std::uint64_t last_turn_ = 0;
  std::uint64_t bytes_sent_ = 0;
  ReviewPeriod period_;
  /// The shortest round trips of this and the last run of windows: the link with no queue.
  std::array<std::uint64_t, 2> empty_trip_{kNoSample, kNoSample};
  int reviews_ = 0;
};

}  // namespace pileup::replication
