#include "clock.h"

#include <algorithm>
#include <cmath>

namespace pileup::sdk {
namespace {

constexpr double kWildOffsetS = 0.35;
constexpr double kWildPatienceS = 0.2;

/// Small errors are mostly noise, so they are corrected more gently than large ones.
constexpr double kSteerGainPerS = 1.5;
constexpr double kSteerGainPerS2 = 20;
constexpr double kMaxSteer = 0.5;
constexpr double kJumpAheadS = 0.3;
constexpr double kJumpBackS = 5;

/// How long drawing runs on past the newest snapshot.
constexpr double kMaxOverrunS = 0.25;
constexpr double kInterpolationSlackS = 0.005;

}  // namespace

double loss_allowance(double loss) { return std::min(1.0, loss * 40); }

void OffsetWindow::add(double now, double offset) {
  if (!empty() && (offset < lowest_ - kWildOffsetS || offset > highest_ + kWildOffsetS)) {
    if (!wild_since_) wild_since_ = now;
    if (now - *wild_since_ < kWildPatienceS) return;
    clear();
  }
  wild_since_.reset();
  samples_[count_++ % samples_.size()] = offset;
  const auto [lowest, highest] =
      std::minmax_element(samples_.begin(), samples_.begin() + std::min(count_, samples_.size()));
  lowest_ = *lowest;
  highest_ = *highest;
}

double SteeredClock::advance(double now, double target, double limit) {
  const double elapsed = now - last_.value_or(now);
  const double error = std::min(target, limit + elapsed) - (time_ + elapsed);
  if (!last_ || error > kJumpAheadS || error < -kJumpBackS) {
    time_ = std::min(target, limit);
  } else {
    const double behind = target - (time_ + elapsed);
    const double gain = kSteerGainPerS + kSteerGainPerS2 * std::abs(behind);
    const double wanted = behind * std::min(1.0, gain * elapsed);
    const double steer = std::clamp(wanted, -kMaxSteer * elapsed, kMaxSteer * elapsed);
    time_ = std::max(time_, std::min(time_ + elapsed + steer, limit));
  }
  last_ = now;
  return time_;
}

void InterpolationClock::arrived(double now, double server_time, double interval_s) {
  newest_ = server_time;
  interval_s_ = interval_s;
  offsets_.add(now, server_time - now);
}

double InterpolationClock::margin_s() const {
  return interval_s_ * (1 + loss_allowance(loss_)) + kInterpolationSlackS;
}

double InterpolationClock::advance(double now) {
  const double time =
      clock_.advance(now, now + offsets_.lowest() - margin_s(), newest_ + kMaxOverrunS);
  drawn_delay_s_ = fastest(now) - time;
  return time;
}

}  // namespace pileup::sdk
