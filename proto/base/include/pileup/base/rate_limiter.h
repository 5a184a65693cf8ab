#pragma once

#include <algorithm>
#include <cstdint>

namespace pileup {

/// One unit each `interval`, with up to `burst` in hand. Time is in the caller's own unit: the
/// rules count ticks, and the network nanoseconds.
struct Rate {
  std::int64_t interval = 0;
  std::int64_t burst = 1;

  /// For a clock in nanoseconds.
  static constexpr Rate per_second(double units, double burst) {
    return {static_cast<std::int64_t>(1e9 / std::max(units, 1e-3)),
            static_cast<std::int64_t>(burst)};
  }
};

/// A token bucket that starts full. The rate is passed in, so that a new limit reaches them all.
struct RateLimiter {
  std::int64_t full_at = 0;

  bool has(Rate rate, std::int64_t now, std::int64_t units = 1) const {
    return std::max(full_at, now) - now <= (rate.burst - units) * rate.interval;
  }
  /// May run into debt.
  void spend(Rate rate, std::int64_t now, std::int64_t units = 1) {
    full_at = std::max(full_at, now) + units * rate.interval;
  }
  bool take(Rate rate, std::int64_t now, std::int64_t units = 1) {
    return has(rate, now, units) && (spend(rate, now, units), true);
  }
};

}  // namespace pileup
