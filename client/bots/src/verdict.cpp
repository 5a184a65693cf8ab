#include <fmt/format.h>

#include <algorithm>

#include "pileup/bots/report.h"

namespace pileup::bots {
namespace {

std::string commonest_reason(const ConnectionCounts& connections) {
  const auto most = std::ranges::max_element(connections.reasons, {},
                                             [](const auto& entry) { return entry.second; });
  return most == connections.reasons.end() ? "the run was stopped" : most->first;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Empty if there is nothing to hold against the server.
std::string fault_of(const Report& report) {
  const ConnectionCounts& bots = report.connections;
  const Measurements& measured = report.measured;
  if (bots.dropped + bots.failed > 0) {
    return fmt::format("{} dropped and {} could not join ({})", counted(bots.dropped, "bot"),
                       bots.failed, commonest_reason(bots));
  }
  if (report.late_ticks > 0) {
    return fmt::format("{} began over {:.1f} ms late", counted(report.late_ticks, "tick"),
                       report.tick_budget_ms());
  }
  // The span may end just before a snapshot.
  const double least =
      kLeastSnapshotShare * report.snapshot_rate - 1 / std::max(1.0, measured.seconds);
  if (measured.seconds >= 1 && measured.snapshot_hz() < least && !measured.bots_are_bottleneck()) {
    return fmt::format("{:.1f} snapshots came a second, and not {}", measured.snapshot_hz(),
                       report.snapshot_rate);
  }
  return {};
}

}  // namespace

RunVerdict verdict_of(const Report& report) {
  const ConnectionCounts& bots = report.connections;
  if (bots.joined == 0)
    return {false, "Nothing was tested, since no bot joined: " + commonest_reason(bots)};
  if (report.went_silent() && report.silent_at_end) {
    return {false, "The server did not keep up: it went silent, and was not heard again"};
  }
  if (report.went_silent()) {
    return {false, fmt::format("The server did not keep up: it went silent for {:.1f} s",
                               report.longest_silence_s)};
  }
  if (!report.limit.empty()) {
    if (report.count == 0) return {false, "No count of bots passed: " + report.limit};
    return {true, fmt::format("The server kept up with {}; the limit: {}",
                              counted(report.count, "bot"), report.limit)};
  }
  if (const std::string fault = fault_of(report); !fault.empty()) {
    return {false, "The server did not keep up: " + fault};
  }
  return {true, fmt::format("The server kept up with {}{}", counted(bots.joined, "bot"),
                            report.measured.bots_are_bottleneck()
                                ? ", but they were too slow to load it fully"
                                : "")};
}

}  // namespace pileup::bots
