#include "net_history.h"

#include <algorithm>

namespace pileup::sdk {

void NetHistory::record(const NetStats& stats, double now) {
  constexpr double kSampleS = 0.05;
  constexpr std::size_t kSamples = 200;
  largest_correction_m_ = std::max(largest_correction_m_, static_cast<float>(stats.correction_m));
  if (now < next_time_) return;
  next_time_ = std::max(next_time_ + kSampleS, now + kSampleS / 2);

  // A sample holds a datagram or two, so rates are averaged over about ten samples.
  const NetSample before = samples_.empty() ? NetSample{} : samples_.back();
  const auto kbit = [&](std::uint64_t bytes, float earlier) {
    const double rate = static_cast<double>(bytes) * 0.008 / std::max(now - last_time_, 1e-3);
    return earlier + (static_cast<float>(rate) - earlier) * 0.1F;
  };
  if (samples_.size() == kSamples) samples_.erase(samples_.begin());
  samples_.push_back({.rtt_ms = static_cast<float>(stats.rtt_ms),
                      .loss_percent = static_cast<float>(stats.loss_percent),
                      .delay_ms = static_cast<float>(stats.delay_ms),
                      .correction_m = largest_correction_m_,
                      .kbit_down = kbit(stats.bytes_down - last_.bytes_down, before.kbit_down),
                      .kbit_up = kbit(stats.bytes_up - last_.bytes_up, before.kbit_up)});
  largest_correction_m_ = 0;
  last_ = stats;
  last_time_ = now;
}

}  // namespace pileup::sdk
