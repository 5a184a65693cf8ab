#include "tick_clock.h"

#include <algorithm>

#include "pileup/base/log.h"

namespace pileup::core {
namespace {

constexpr int kRecentSeconds = 10;
/// The load is the share of the time that ticks take, over this many.
constexpr int kLoadWindowTicks = 15;
constexpr double kOverload = 0.9;
/// Snapshots speed up again when the load would then be under this, for several windows running.
constexpr double kComfortableLoad = 0.75;
constexpr int kCalmWindows = 4;

}  // namespace

TickClock::TickClock(const transport::Clock& clock, int tick_rate)
    : clock_(clock), tick_rate_(tick_rate) {
  recent_ms_.reserve(static_cast<std::size_t>(kRecentSeconds) *
                     static_cast<std::size_t>(tick_rate));
  resume();
}

void TickClock::resume() {
  epoch_ = clock_.now();
  since_epoch_ = 0;
}

transport::Time TickClock::due() const {
  return epoch_ + transport::Time(std::chrono::seconds(since_epoch_)) / tick_rate_;
}

void TickClock::begin_tick() {
  tick_start_ = stage_start_ = clock_.now();
  const transport::Time late = tick_start_ - due();
  if (late > period()) ++totals_.late_ticks;
  const auto most = static_cast<std::int64_t>(kCatchUpSeconds * tick_rate_);
  const std::int64_t skipped = late / period() - most;
  if (skipped > 0) {
    log::warn("the server fell {:.2f} s behind: catching up {} ticks and skipping {}",
              transport::to_seconds(late), most, skipped);
    totals_.skipped_ticks += static_cast<std::uint64_t>(skipped);
    since_epoch_ += skipped;
  }
  ++since_epoch_;
  epoch_ += std::chrono::seconds(since_epoch_ / tick_rate_);
  since_epoch_ %= tick_rate_;
}

void TickClock::end_stage(TickStage stage) {
  const transport::Time now = clock_.now();
  const double seconds = transport::to_seconds(now - stage_start_);
  stage_start_ = now;
  totals_.stage_seconds[static_cast<std::size_t>(stage)] += seconds;
  if (stage == TickStage::kGame) game_seconds_ = seconds;
  if (stage > TickStage::kGame) window_snapshot_seconds_ += seconds;
}

void TickClock::end_tick(double sheddable_s) {
  const double seconds = tick_seconds();
  totals_.tick_seconds += seconds;
  ++totals_.tick_counts[static_cast<std::size_t>(std::ranges::lower_bound(kTickBuckets, seconds) -
                                                 kTickBuckets.begin())];
  if (std::ssize(recent_ms_) < std::int64_t{kRecentSeconds} * tick_rate_) recent_ms_.emplace_back();
  recent_ms_[totals_.ticks++ % recent_ms_.size()] = static_cast<float>(seconds * 1000);

  // One long stall is not overload.
  window_seconds_ += std::min(seconds - sheddable_s, 3.0 / tick_rate_);
  if (++window_ticks_ == kLoadWindowTicks) review_load();
}

void TickClock::take_times(std::vector<float>& ms) {
  ms.clear();
  for (taken_ = std::max(taken_, totals_.ticks - recent_ms_.size()); taken_ < totals_.ticks;
       ++taken_) {
    ms.push_back(recent_ms_[taken_ % recent_ms_.size()]);
  }
}

void TickClock::review_load() {
  const double to_load = static_cast<double>(tick_rate_) / window_ticks_;
  const double load = window_seconds_ * to_load;
  const double added = window_snapshot_seconds_ * to_load / std::max(1, slowdown_ - 1);
  window_ticks_ = 0;
  window_seconds_ = window_snapshot_seconds_ = 0;
  calm_windows_ = slowdown_ > 1 && load + added < kComfortableLoad ? calm_windows_ + 1 : 0;
  if (load > kOverload && slowdown_ < kMostSlowdown) {
    log::warn("the server is overloaded: sending 1 snapshot in {}", ++slowdown_);
  } else if (calm_windows_ == kCalmWindows) {
    calm_windows_ = 0;
    if (--slowdown_ == 1) log::info("the server is no longer overloaded");
  }
}

void TickClock::report(ServerStats& stats) const {
  stats.ticks = totals_.ticks;
  stats.late_ticks = totals_.late_ticks;
  stats.skipped_ticks = totals_.skipped_ticks;
  stats.tick_seconds = totals_.tick_seconds;
  stats.stage_seconds = totals_.stage_seconds;
  stats.tick_counts = totals_.tick_counts;
  stats.snapshot_slowdown = slowdown_;
  if (recent_ms_.empty()) return;
  std::array<float, std::size_t{kRecentSeconds} * kMaxTickRate> copy;
  const std::span recent(copy.begin(), std::ranges::copy(recent_ms_, copy.begin()).out);
  const auto percentile = [&](std::size_t percent) {
    const auto place = recent.begin() + static_cast<std::ptrdiff_t>(recent.size() * percent / 100);
    std::ranges::nth_element(recent, place);
    return *place;
  };
  stats.tick_p50_ms = percentile(50);
  stats.tick_p99_ms = percentile(99);
}

}  // namespace pileup::core
