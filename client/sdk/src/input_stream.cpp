#include "input_stream.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace pileup::sdk {
namespace {

constexpr double kSendsPerS = 30;
/// A client that takes fewer snapshots than this sends only two messages for each.
constexpr int kSlowSnapshotRate = 10;

constexpr double kLeadSlackS = 0.004;
/// With no snapshot for this long, inputs stop: the player cannot see, and the car should brake.
constexpr double kMaxBlindS = 0.35;
constexpr std::size_t kMaxKeptInputs = 512;
constexpr std::size_t kMaxKeptSends = 128;

template <class Item>
void keep_last(std::vector<Item>& items, std::size_t count) {
  if (items.size() > count) items.erase(items.begin(), items.end() - count);
}

}  // namespace

InputStream::InputStream(int tick_rate, int snapshot_rate, double round_trip_s)
    : tick_s_(1.0 / tick_rate),
      send_interval_s_(std::max(
          tick_s_, 1 / (snapshot_rate < kSlowSnapshotRate ? 2.0 * snapshot_rate : kSendsPerS))),
      round_trip_s_(round_trip_s),
      usual_ahead_s_(round_trip_s + send_interval_s_),
      inputs_(1) {}

void InputStream::measure(double now, const wire::InputAck& ack, std::uint64_t snapshot_tick) {
  acked_tick_ = ack.tick;
  const auto later = std::partition_point(sent_.begin(), sent_.end(),
                                          [&](const Sent& sent) { return sent.tick <= ack.tick; });
  if (later != sent_.begin() && later[-1].tick == ack.tick) {
    const double lead_s = ack.lead_ms / 1000.0;
    needed_.add(now, later[-1].offset - lead_s);
    lead_s_ += (lead_s - lead_s_) * 0.1;

    const double ticks_after = static_cast<double>(snapshot_tick) - static_cast<double>(ack.tick);
    const double trip_s = std::max(0.0, now - later[-1].time - (lead_s + ticks_after * tick_s_));
    round_trip_s_ += (trip_s - round_trip_s_) * (round_trip_measured_ ? 0.1 : 1);
    round_trip_measured_ = true;
  }
  sent_.erase(sent_.begin(), later);
}

void InputStream::note_snapshot(double now, const wire::SnapshotHeader& header, double loss) {
  const double server_time = static_cast<double>(header.tick) * tick_s_;
  if (header.input) measure(now, *header.input, header.tick);
  if (needed_.empty()) {
    target_offset_ = server_time - now + round_trip_s_ + send_interval_s_;
  } else {
    target_offset_ = needed_.highest() + send_interval_s_ * loss_allowance(loss) + kLeadSlackS;
  }
  if (tick_ > header.tick) usual_ahead_s_ += (time() - server_time - usual_ahead_s_) * 0.05;
  limit_ = server_time + usual_ahead_s_ + header.interval * tick_s_ + kMaxBlindS;
  keep_last(inputs_, tick_ > header.tick ? tick_ - header.tick : 1);
}

bool InputStream::advance(double now, const Input& input, std::uint32_t tapped) {
  if (!target_offset_) return false;
  const double time = clock_.advance(now, now + *target_offset_, limit_);
  const std::uint64_t tick = static_cast<std::uint64_t>(std::clamp(time / tick_s_, 0.0, 1e18)) + 1;
  if (tick == tick_) return false;
  const bool jumped = tick < tick_ || tick - tick_ > kMaxKeptInputs || tick_ == 0;
  if (jumped) {
    inputs_.clear();
    sent_.clear();
    sent_tick_ = acked_tick_ = tick_ = tick - 1;
  }
  inputs_.insert(inputs_.end(), tick - tick_, wire::quantised(input))->buttons |= tapped;
  keep_last(inputs_, kMaxKeptInputs);
  tick_ = tick;
  return true;
}

const Input& InputStream::at(std::uint64_t tick) const {
  const std::uint64_t age = tick_ - std::min(tick, tick_);
  return inputs_[inputs_.size() - 1 - std::min<std::uint64_t>(age, inputs_.size() - 1)];
}

bool InputStream::encode(double now, std::optional<wire::SnapshotAck> ack, std::string& message) {
  // A frame that comes a little early still sends; the schedule keeps the mean rate.
  if (tick_ == 0 || now < next_send_ - 0.3 * send_interval_s_) return false;
  next_send_ = std::max(next_send_ + send_interval_s_, now + 0.7 * send_interval_s_);

  if (tick_ > sent_tick_) {
    // An input may fall due just after a message has left, and wait for the next. But one slow
    // frame is no reason to run further ahead.
    const double wait_s = std::min(now - std::exchange(sent_time_, now), 2 * send_interval_s_);
    sent_.push_back({tick_, now, static_cast<double>(tick_ - 1) * tick_s_ - now + wait_s});
    keep_last(sent_, kMaxKeptSends);
    sent_tick_ = tick_;
  }
  const std::uint64_t unacked = acked_tick_ < tick_ ? tick_ - acked_tick_ : 1;
  const std::size_t room = wire::kInputMessageBytes * std::lround(kSendsPerS * send_interval_s_);
  wire::encode_inputs(ack, tick_,
                      std::span(inputs_).last(std::min<std::uint64_t>(unacked, inputs_.size())),
                      message, std::min(room, wire::kMaxInputMessageBytes));
  return true;
}

}  // namespace pileup::sdk
