#include "pileup/bots/load_test.h"

#include <algorithm>

namespace pileup::bots {
namespace {

constexpr double kSliceS = 1;
/// For the server to get over a wave of joins or leaves before a trial is measured.
constexpr double kSettleS = 2;
constexpr double kGrowth = 1.5;
/// The search ends when the answer is known to within this share.
constexpr double kPrecision = 0.05;
/// A report that comes this soon after the end may have left the server before it.
constexpr double kReportTravelS = 0.2;
constexpr double kLastReportLimitS = 10;

}  // namespace

LoadTest::LoadTest(std::span<Hub> hubs, const SwarmOptions& options, Hooks hooks)
    : hub_(hubs.front()),
      swarm_(hubs, options),
      hooks_(std::move(hooks)),
      start_(hub_.now()),
      lossless_(options.client.faults.loss_percent == 0 && options.client.faults.rate_kbit == 0 &&
                options.client.faults.reorder_percent == 0) {
  report_.address = options.client.address;
  report_.full_clients = options.client.full_traffic;
}

Measurements LoadTest::run_slice(const std::function<bool()>& done) {
  const double end = hub_.now() + kSliceS;
  const bool had_joined = swarm_.connections().joined > 0;
  while (!stopped_ && hub_.now() < end && !done()) {
    swarm_.step();
    stopped_ = swarm_.connections().unreachable || !hooks_.pause();
  }
  Measurements slice = swarm_.take_measurements();
  report_.late_ticks += slice.late_ticks;
  report_.longest_silence_s = std::max(report_.longest_silence_s, slice.longest_silence_s);
  if (const Client* client = swarm_.any_playing_client()) {
    report_.server_name = client->session().server_name;
    report_.tick_rate = client->session().tick_rate;
    report_.snapshot_rate = lossless_ ? client->session().snapshot_rate : 0;
    report_.level = client->level()->name;
  }
  // A shorter slice would put a spike in the plots. Until a bot is in, silence is no fault.
  if (slice.seconds >= kSliceS / 2 && (had_joined || slice.heard_server())) {
    Measurements shown = slice;
    swarm_.fill_in_ticks(shown);
    report_.timeline.emplace_back(hub_.now() - start_, shown);
    if (hooks_.progress) hooks_.progress(report_.timeline.back(), swarm_.connections());
  }
  return slice;
}

void LoadTest::gather(std::uint32_t count) {
  swarm_.set_count(count);
  while (!stopped_ && !swarm_.settled()) run_slice([&] { return swarm_.settled(); });
}

Measurements LoadTest::measure(double seconds) {
  Measurements sum;
  const double end = hub_.now() + seconds;
  while (!stopped_ && hub_.now() < end && !swarm_.gone()) {
    sum.add(run_slice([&] { return hub_.now() >= end; }));
  }
  swarm_.fill_in_ticks(sum);
  return sum;
}

Report LoadTest::run(std::uint32_t count, double seconds) {
  report_.count = count;
  gather(count);
  report_.measured = measure(seconds);
  await_last_report();
  return finish();
}

void LoadTest::await_last_report() {
  const double end = hub_.now();
  const auto done = [&] {
    return swarm_.last_report_time() > end + kReportTravelS || swarm_.gone() ||
           swarm_.silence_s() > kSilenceS + kReportTravelS || hub_.now() > end + kLastReportLimitS;
  };
  stopped_ = swarm_.connections().joined == 0;  // After an interrupt, it takes a second one.
  while (!stopped_ && !done()) run_slice(done);
  swarm_.fill_in_ticks(report_.measured);
}

std::string LoadTest::find_fault(const Measurements& measured) const {
  if (measured.longest_silence_s >= kSilenceS) return "the server went silent";
  if (measured.late_ticks > 0) return "the server missed its tick";
  if (measured.bots_are_bottleneck()) return "the bots could not keep up";
  const double usual_hz = report_.measured.snapshot_hz();
  if (measured.snapshot_hz() < usual_hz * kLeastSnapshotShare)
    return "the server sent fewer snapshots";
  return {};
}

Trial LoadTest::try_count(std::uint32_t count, double seconds) {
  const ConnectionCounts before = swarm_.connections();
  gather(count);
  measure(kSettleS);
  Trial trial{count, measure(seconds)};
  // One hiccup of the machine is not the limit.
  if (!find_fault(trial.measured).empty() && trial.measured.longest_silence_s < kSilenceS)
    trial.measured = measure(seconds);
  trial.fault = find_fault(trial.measured);

  const ConnectionCounts& after = swarm_.connections();
  if (trial.measured.longest_silence_s >= kSilenceS) return trial;
  if (after.dropped > before.dropped) trial.fault = "bots were dropped";
  if (after.failed > before.failed) {
    trial.fault = after.server_full ? "the server's limit on players" : "bots could not join";
  }
  return trial;
}

Report LoadTest::find_capacity(std::uint32_t first, std::uint32_t most, double seconds) {
  std::uint32_t too_many = most + 1;
  report_.limit = "the most that were to be tried";
  for (std::uint32_t count = std::min(first, most); count > report_.count;) {
    const Trial trial = try_count(count, seconds);
    if (stopped_) {
      report_.limit = "the search was stopped";
      break;
    }
    report_.trials.push_back(trial);
    if (trial.fault.empty()) {
      report_.count = count;
      report_.measured = trial.measured;
    } else {
      too_many = count;
      report_.limit = trial.fault;
      if (swarm_.silence_s() >= kSilenceS) break;  // Fewer bots would tell nothing more.
      swarm_.dismiss_gone();
    }
    const std::uint32_t enough = report_.count;
    if (too_many > most) {
      count = std::min(most, static_cast<std::uint32_t>(enough * kGrowth) + 1);
    } else {
      count = too_many - enough > enough * kPrecision ? (enough + too_many) / 2 : enough;
    }
  }
  await_last_report();
  report_.late_ticks = report_.measured.late_ticks;
  return finish();
}

Report LoadTest::finish() {
  report_.connections = swarm_.connections();
  report_.silent_at_end = swarm_.silence_s() >= kSilenceS;
  swarm_.set_count(0);
  return report_;
}

}  // namespace pileup::bots
