#include "pileup/bots/measurements.h"

#include <algorithm>
#include <cmath>

namespace pileup::bots {
namespace {

constexpr double kBucketsPerE = 100;
constexpr double kSmallestValue = 1e-3;

constexpr double kBusyCpuPercent = 95;
constexpr double kTolerableSkippedPercent = 5;

double ratio(double amount, double per) { return per > 0 ? amount / per : 0; }

}  // namespace

void Distribution::add(double value) {
  ++counts_[static_cast<int>(
      std::lround(std::log(std::max(kSmallestValue, value)) * kBucketsPerE))];
  ++total_;
}

void Distribution::add(const Distribution& other) {
  for (const auto& [bucket, count] : other.counts_) counts_[bucket] += count;
  total_ += other.total_;
}

double Distribution::percentile(double share) const {
  std::uint64_t seen = 0;
  for (const auto& [bucket, count] : counts_) {
    seen += count;
    if (seen >= share * total_) return std::exp(bucket / kBucketsPerE);
  }
  return 0;
}

void Measurements::add(const Measurements& other) {
  seconds += other.seconds;
  bot_seconds += other.bot_seconds;
  driving_seconds += other.driving_seconds;
  metres += other.metres;
  bytes_down += other.bytes_down;
  bytes_up += other.bytes_up;
  snapshots += other.snapshots;
  snapshot_bytes += other.snapshot_bytes;
  car_updates += other.car_updates;
  rtt_ms.add(other.rtt_ms);
  tick_ms.add(other.tick_ms);
  late_ticks += other.late_ticks;
  cpu_seconds += other.cpu_seconds;
  threads = other.threads;
  turns += other.turns;
  skipped_turns += other.skipped_turns;
  longest_silence_s = std::max(longest_silence_s, other.longest_silence_s);
}

double Measurements::mean_bots() const { return ratio(bot_seconds, seconds); }
double Measurements::mean_speed() const { return ratio(metres, driving_seconds); }
double Measurements::snapshot_hz() const { return ratio(snapshots, bot_seconds); }
double Measurements::kbit_down() const { return ratio(bytes_down * 0.008, bot_seconds); }
double Measurements::kbit_up() const { return ratio(bytes_up * 0.008, bot_seconds); }
double Measurements::bits_per_car() const { return ratio(snapshot_bytes * 8.0, car_updates); }
double Measurements::cpu_percent() const { return ratio(cpu_seconds * 100, seconds); }
double Measurements::skipped_percent() const {
  return ratio(skipped_turns * 100, turns + skipped_turns);
}

bool Measurements::bots_are_bottleneck() const {
  return cpu_percent() > kBusyCpuPercent * threads || skipped_percent() > kTolerableSkippedPercent;
}

TimelinePoint::TimelinePoint(double at_s, const Measurements& measured)
    : time_s(at_s),
      bots(measured.mean_bots()),
      mean_speed(measured.mean_speed()),
      snapshot_hz(measured.snapshot_hz()),
      kbit_down(measured.kbit_down()),
      kbit_up(measured.kbit_up()),
      rtt_p50_ms(measured.rtt_ms.percentile(0.5)),
      rtt_p99_ms(measured.rtt_ms.percentile(0.99)),
      tick_p50_ms(measured.tick_ms.percentile(0.5)),
      tick_p99_ms(measured.tick_ms.percentile(0.99)),
      cpu_percent(measured.cpu_percent()) {
  if (measured.tick_ms.empty()) tick_p50_ms = tick_p99_ms = NAN;
  if (measured.rtt_ms.empty()) rtt_p50_ms = rtt_p99_ms = NAN;
  if (!measured.heard_server()) bots = mean_speed = snapshot_hz = kbit_down = kbit_up = NAN;
}

}  // namespace pileup::bots
