#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>

#include "pileup/physics/error.h"
#include "pileup/transport/simulation.h"

namespace pileup::transport {

void validate(const LinkConditions& conditions) {
  const auto check = [](std::string_view field, double value, double least, double most) {
    if (!(value >= least && value <= most))
      throw InputError(fmt::format("{}: {} is not from {} to {}", field, value, least, most));
  };
  check("latency", conditions.latency_ms, 0, 10'000);
  check("jitter", conditions.jitter_ms, 0, 10'000);
  check("loss", conditions.loss_percent, 0, 100);
  check("loss burst", conditions.loss_burst, 1, 1000);
  check("duplicates", conditions.duplicate_percent, 0, 100);
  check("reordering", conditions.reorder_percent, 0, 100);
  check("rate", conditions.rate_kbit, 0, 1e9);
}

class BadLink::Direction {
 public:
  explicit Direction(std::uint64_t seed) : random_(seed) {}

  void push(const Datagram& datagram, Time now) {
    if (lose() || held_.size() >= kMaxHeld) return;
    if (conditions.rate_kbit > 0) {
      if (busy_until_ - now > kLongestQueue) return;
      busy_until_ = std::max(busy_until_, now) + from_ms(datagram.size * 8 / conditions.rate_kbit);
      now = busy_until_;
    }
    const double delay_ms = (conditions.latency_ms + conditions.jitter_ms * (2 * unit() - 1)) / 2;
    // Jitter comes from queues, which keep order.
    last_due_ = std::max(last_due_, now + from_ms(std::max(0.0, delay_ms)));
    const Time late = chance(conditions.reorder_percent) ? from_ms(20 + 40 * unit()) : Time{};
    held_.emplace(last_due_ + late, datagram);
    if (chance(conditions.duplicate_percent)) held_.emplace(last_due_ + late, datagram);
  }

  std::size_t pop(std::span<Datagram> batch, Time now) {
    std::size_t count = 0;
    for (; count < batch.size() && !held_.empty() && held_.begin()->first <= now; ++count) {
      batch[count] = held_.begin()->second;
      held_.erase(held_.begin());
    }
    return count;
  }

  LinkConditions conditions;

 private:
  static constexpr std::size_t kMaxHeld = 1 << 16;
  static constexpr Time kLongestQueue = std::chrono::milliseconds(250);

  static Time from_ms(double ms) { return from_seconds(ms / 1000); }
  double unit() { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  bool chance(double percent) { return unit() * 100 < percent; }

  /// Two states, losing and not, whose odds give the mean loss and the mean length of a burst.
  bool lose() {
    const double share = conditions.loss_percent / 100;
    if (share <= 0 || share >= 1 || conditions.loss_burst <= 1) return unit() < share;
    const double recover = std::min(1 / conditions.loss_burst, (1 - share) / share);
    losing_ = losing_ ? unit() >= recover : unit() < recover * share / (1 - share);
    return losing_;
  }

  std::mt19937_64 random_;
  std::multimap<Time, Datagram> held_;
  Time last_due_{};
  Time busy_until_{};
  bool losing_ = false;
};

BadLink::BadLink(std::unique_ptr<Socket> inner, const Clock& clock,
                 const LinkConditions& conditions, std::uint64_t seed)
    : inner_(std::move(inner)),
      clock_(clock),
      outgoing_(std::make_unique<Direction>(2 * seed)),
      incoming_(std::make_unique<Direction>(2 * seed + 1)) {
  set_conditions(conditions);
}

// What is still on its way arrives early, or a goodbye would never arrive at all.
BadLink::~BadLink() { release_outgoing(Time::max()); }

void BadLink::set_conditions(const LinkConditions& conditions) {
  validate(conditions);
  outgoing_->conditions = incoming_->conditions = conditions;
}

void BadLink::release_outgoing(Time now) {
  Datagram datagram;
  while (outgoing_->pop({&datagram, 1}, now) == 1) inner_->send({&datagram, 1});
}

void BadLink::send(std::span<const Datagram> batch) {
  const Time now = clock_.now();
  for (const Datagram& datagram : batch) outgoing_->push(datagram, now);
  release_outgoing(now);
}

std::size_t BadLink::receive(std::span<Datagram> batch) {
  const Time now = clock_.now();
  release_outgoing(now);
  for (std::size_t count = batch.size(); count == batch.size() && count > 0;) {
    count = inner_->receive(batch);
    for (const Datagram& datagram : batch.first(count)) incoming_->push(datagram, now);
  }
  return incoming_->pop(batch, now);
}

}  // namespace pileup::transport
