#pragma once

#include <array>
#include <cstdint>

#include "pileup/server/stats.h"
#include "pileup/transport/clock.h"

namespace pileup::core {

enum class TickStage : std::uint8_t { kReceive, kGame, kQuantise, kReplicate, kSend };

/// Says when each tick is due, times it, and tells when the server has more than it can do.
class TickClock {
 public:
  /// After a stall, at most this much time is made up for. The rest is skipped.
  static constexpr double kCatchUpSeconds = 0.25;
  static constexpr int kMostSlowdown = 5;

  TickClock(const transport::Clock& clock, int tick_rate);

  /// The next tick is due now, and none before it was missed.
  void resume();
  transport::Time due() const;
  transport::Time period() const { return transport::Time(std::chrono::seconds(1)) / tick_rate_; }

  void begin_tick();
  /// Begins work that is not part of a tick. It counts for its stage, but not for a tick's time.
  void begin_work() { stage_start_ = clock_.now(); }
  void end_stage(TickStage stage);
  /// `sheddable_s` of it will be cut some other way, and is no reason for fewer snapshots.
  void end_tick(double sheddable_s);

  /// Of the last tick.
  double tick_seconds() const { return transport::to_seconds(stage_start_ - tick_start_); }
  double game_seconds() const { return game_seconds_; }
  /// How many times rarer snapshots should be.
  int slowdown() const { return slowdown_; }
  std::uint64_t late_ticks() const { return totals_.late_ticks; }
  /// Fills in all that concerns ticks.
  void report(ServerStats& stats) const;
  /// Replaces `ms` with the times of the ticks since the last call.
  void take_times(std::vector<float>& ms);

 private:
  void review_load();

  const transport::Clock& clock_;
  int tick_rate_;
  /// Ticks are due at whole fractions of a second from here, so that no error adds up.
  transport::Time epoch_{};
  std::int64_t since_epoch_ = 0;
  transport::Time tick_start_{};
  transport::Time stage_start_{};
  double game_seconds_ = 0;
  ServerStats totals_;
  std::vector<float> recent_ms_;
  std::uint64_t taken_ = 0;

  int slowdown_ = 1;
  int window_ticks_ = 0;
  int calm_windows_ = 0;
  double window_seconds_ = 0;
  double window_snapshot_seconds_ = 0;
};

}  // namespace pileup::core
