#pragma once

#include <chrono>

namespace pileup::transport {

/// A span of time, or a moment counted from a clock's own start.
using Time = std::chrono::nanoseconds;

constexpr double to_seconds(Time time) { return std::chrono::duration<double>(time).count(); }
constexpr Time from_seconds(double seconds) {
  return std::chrono::duration_cast<Time>(std::chrono::duration<double>(seconds));
}

/// Never goes backward.
class Clock {
 public:
  virtual ~Clock() = default;
  /// Several threads may call it at once.
  virtual Time now() const = 0;
};

/// Reads std::chrono::steady_clock.
const Clock& real_clock();

/// Moves only when told to.
class ManualClock final : public Clock {
 public:
  explicit ManualClock(Time start = {}) : now_(start) {}
  Time now() const override { return now_; }
  void advance(Time step) { now_ += step; }

 private:
  Time now_;
};

}  // namespace pileup::transport
