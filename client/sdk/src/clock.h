// Keeping time with the server. Times are local seconds; "server time" is ticks over the tick rate.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace pileup::sdk {

/// How much of one interval between datagrams to hold in hand, so that the next can stand in for
/// one that is lost: none on a clean link, and all from 2.5% loss on.
double loss_allowance(double loss);

/// The range of recent measurements of an offset between two clocks. It forgets old ones, and so
/// follows drift. A burst of wild ones, as after a stall, is ignored; if they last, the clocks have
/// really moved apart and it starts again from them.
class OffsetWindow {
 public:
  void add(double now, double offset);
  void clear() { count_ = 0; }

  bool empty() const { return count_ == 0; }
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }

 private:
  std::array<double, 32> samples_{};
  std::size_t count_ = 0;
  double lowest_ = 0, highest_ = 0;
  std::optional<double> wild_since_;
};

/// A clock that follows a target by running a little fast or slow, so that motion stays smooth.
class SteeredClock {
 public:
  /// Moves on to `now`, toward `target` but not past `limit`. It jumps only when far off.
  double advance(double now, double target, double limit);
  double time() const { return time_; }

 private:
  std::optional<double> last_;
  double time_ = 0;
};

/// Chooses the instant to draw: far enough in the past that the next snapshot has nearly always
/// come, and no farther.
class InterpolationClock {
 public:
  /// Notes a snapshot, and the time that the server expects to pass until its next.
  void arrived(double now, double server_time, double interval_s);
  /// The share of snapshots that were lost, which lengthens the delay.
  void set_loss(double loss) { loss_ = loss; }
  /// The server time to draw at. It stops soon after the newest snapshot.
  double advance(double now);

  bool started() const { return !offsets_.empty(); }
  /// The server time that a snapshot would have if it came now by the fastest path.
  double fastest(double now) const { return now + offsets_.highest(); }
  double jitter_s() const { return offsets_.highest() - offsets_.lowest(); }
  /// Of what is drawn or, if nothing is, of what would be.
  double delay_s() const { return drawn_delay_s_.value_or(jitter_s() + margin_s()); }

 private:
  double margin_s() const;

  OffsetWindow offsets_;
  SteeredClock clock_;
  double interval_s_ = 0;
  double newest_ = 0;
  double loss_ = 0;
  std::optional<double> drawn_delay_s_;
};

}  // namespace pileup::sdk
