#include "pileup/replication/congestion_control.h"

#include <algorithm>
#include <cmath>

namespace pileup::replication {
namespace {

/// Of the limit. The rest covers the credit that a turn may save up, or overdraw.
constexpr double kUsableShare = 0.94;
constexpr double kSavedBytes = 400;
constexpr double kDeepestDebtBytes = 2400;
constexpr double kSlowestRate = 1000;
/// Smaller snapshots than this would be mostly headers, so they come less often instead.
constexpr std::size_t kUsefulSnapshotBytes = 300;

constexpr double kReviewSeconds = 0.5;
constexpr int kReviewsPerEmptyTrip = 20;
/// A queue this long, or a quarter lost in two windows running, is congestion and not a poor radio.
constexpr double kQueueSeconds = 0.08;

}  // namespace

void CongestionControl::acknowledged(const wire::AckNews& news, std::uint64_t tick) {
  period_.received += news.received;
  period_.lost += news.lost;
  period_.shortest_trip = std::min(period_.shortest_trip, tick - news.tick);
}

int CongestionControl::begin_turn(std::uint64_t tick, std::uint64_t bytes_sent, double limit) {
  if (!started_) {
    started_ = true;
    period_.start = last_turn_ = tick;
    bytes_sent_ = bytes_sent;
    credit_ = kSavedBytes;
  }
  const std::uint64_t spent = bytes_sent - bytes_sent_;
  bytes_sent_ = bytes_sent;
  period_.bytes += spent;
  if (static_cast<double>(tick - period_.start) >= kReviewSeconds * tick_rate_) review(tick);
  rate_ = std::min(ceiling_, limit * kUsableShare);

  const double seconds = std::min(1.0, static_cast<double>(tick - last_turn_) / tick_rate_);
  last_turn_ = tick;
  credit_ = std::clamp(credit_ - static_cast<double>(spent), -kDeepestDebtBytes, kSavedBytes) +
            rate_ * seconds;
  return static_cast<int>(credit_);
}

int CongestionControl::interval(int wanted, std::size_t last_snapshot_bytes) const {
  const auto needed = static_cast<double>(std::min(last_snapshot_bytes, kUsefulSnapshotBytes));
  const double earned = std::max(rate_, kSlowestRate) * wanted / tick_rate_;
  return wanted * std::max(1, static_cast<int>(std::ceil(needed / earned)));
}

void CongestionControl::review(std::uint64_t tick) {
  const ReviewPeriod seen = period_;
  period_ = {tick};
  if (seen.received == 0) return;  // Silence says nothing of the way down.

  if (++reviews_ % kReviewsPerEmptyTrip == 0) empty_trip_ = {kNoSample, empty_trip_[0]};
  empty_trip_[0] = std::min(empty_trip_[0], seen.shortest_trip);
  const std::uint64_t queue = seen.shortest_trip - std::min(empty_trip_[0], empty_trip_[1]);
  const bool lossy = 3 * seen.lost >= seen.received;
  const bool congested =
      static_cast<double>(queue) > kQueueSeconds * tick_rate_ || (lossy && lossy_before_);
  lossy_before_ = lossy;

  if (congested) {
    const double used =
        static_cast<double>(seen.bytes) * tick_rate_ / static_cast<double>(tick - seen.start);
    if (!congested_before_) choked_at_ = std::min(rate_, used);
    ceiling_ = std::max(kSlowestRate, 0.7 * std::min(rate_, used));
  } else if (ceiling_ <= rate_) {
    // Near the rate that last choked the link, a large step would overshoot into a long queue.
    const bool wary = ceiling_ > 0.7 * choked_at_ && ceiling_ < choked_at_;
    ceiling_ += wary ? 0.06 * ceiling_ : std::max(kSlowestRate / 4, 0.15 * ceiling_);
  }
  congested_before_ = congested;
}

}  // namespace pileup::replication
