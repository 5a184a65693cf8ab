#pragma once

#include <algorithm>

#include "pileup/transport/clock.h"

namespace pileup::transport {

struct Rate {
  double per_s = 0;
  double burst = 0;
};

/// Starts full. The rate is passed in, so that a change of limits reaches every bucket.
class TokenBucket {
 public:
  bool has(const Rate& rate, Time now, double amount = 1) {
    spent_ = std::max(0.0, spent_ - rate.per_s * to_seconds(now - updated_));
    updated_ = now;
    return spent_ + amount <= rate.burst;
  }
  /// May run into debt.
  void spend(double amount = 1) { spent_ += amount; }
  bool take(const Rate& rate, Time now, double amount = 1) {
    if (!has(rate, now, amount)) return false;
    spend(amount);
    return true;
  }
  bool full(const Rate& rate, Time now) { return has(rate, now, rate.burst); }

 private:
  double spent_ = 0;
  Time updated_{};
};

}  // namespace pileup::transport
