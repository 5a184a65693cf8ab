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
/// An overloaded server sends fewer snapshots before it misses ticks.
constexpr double kLeastSnapshotShare = 0.9;

}  // namespace

LoadTest::LoadTest(Hub& hub, const SwarmOptions& options, Hooks hooks)
    : hub_(hub), swarm_(hub, options), hooks_(std::move(hooks)), start_(hub.now()) {
  report_.address = options.client.address;
}

Tally LoadTest::run_slice(const std::function<bool()>& done) {
  const double end = hub_.now() + kSliceS;
  while (!stopped_ && hub_.now() < end && !done()) {
    swarm_.step();
    stopped_ = swarm_.attendance().unreachable || !hooks_.pause();
  }
  Tally slice = swarm_.take_tally();
  report_.late_ticks += slice.late_ticks;
  if (const Client* client = swarm_.witness()) {
    report_.server_name = client->session().server_name;
    report_.level = client->level()->name;
  }
  // A shorter slice would put a spike in the plots.
  if (slice.seconds >= kSliceS / 2 && swarm_.attendance().joined > 0) {
    Tally shown = slice;
    swarm_.fill_in_ticks(shown);
    report_.timeline.emplace_back(hub_.now() - start_, shown);
    if (hooks_.progress) hooks_.progress(report_.timeline.back(), swarm_.attendance());
  }
  return slice;
}

void LoadTest::gather(std::uint32_t count) {
  swarm_.set_count(count);
  while (!stopped_ && !swarm_.settled()) run_slice([&] { return swarm_.settled(); });
}

Tally LoadTest::measure(double seconds) {
  Tally sum;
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
  report_.tally = measure(seconds);
  return finish();
}

std::string LoadTest::find_fault(const Tally& tally) const {
  if (tally.late_ticks > 0) return "the server missed its tick";
  if (tally.bots_are_bottleneck()) return "the bots could not keep up";
  const double usual_hz = report_.tally.snapshot_hz();
  if (tally.snapshot_hz() < usual_hz * kLeastSnapshotShare)
    return "the server sent fewer snapshots";
  return {};
}

Trial LoadTest::try_count(std::uint32_t count, double seconds) {
  const Attendance before = swarm_.attendance();
  gather(count);
  measure(kSettleS);
  Trial trial{count, measure(seconds)};
  // One hiccup of the machine is not the limit.
  if (!find_fault(trial.tally).empty()) trial.tally = measure(seconds);
  trial.fault = find_fault(trial.tally);

  const Attendance& after = swarm_.attendance();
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
      report_.tally = trial.tally;
    } else {
      too_many = count;
      report_.limit = trial.fault;
      swarm_.dismiss_gone();
    }
    const std::uint32_t enough = report_.count;
    if (too_many > most) {
      count = std::min(most, static_cast<std::uint32_t>(enough * kGrowth) + 1);
    } else {
      count = too_many - enough > enough * kPrecision ? (enough + too_many) / 2 : enough;
    }
  }
  report_.late_ticks = report_.tally.late_ticks;
  return finish();
}

Report LoadTest::finish() {
  report_.attendance = swarm_.attendance();
  swarm_.set_count(0);
  return report_;
}

}  // namespace pileup::bots
