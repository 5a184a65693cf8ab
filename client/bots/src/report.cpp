#include "pileup/bots/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace pileup::bots {
namespace {

struct Spread {
  double p50_ms, p99_ms;
};

Spread spread_of(const Distribution& ms) { return {ms.percentile(0.5), ms.percentile(0.99)}; }

std::string spread_text(Spread spread) {
  return fmt::format("{:.2f} ms median, {:.2f} ms 99th percentile", spread.p50_ms, spread.p99_ms);
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

nlohmann::ordered_json spread_json(Spread spread) {
  return {{"p50", rounded(spread.p50_ms)}, {"p99", rounded(spread.p99_ms)}};
}

nlohmann::ordered_json tally_json(const Tally& tally) {
  return {{"seconds", rounded(tally.seconds)},
          {"mean_speed", rounded(tally.mean_speed())},
          {"snapshot_hz", rounded(tally.snapshot_hz())},
          {"rtt_ms", spread_json(spread_of(tally.rtt_ms))},
          {"server_tick_ms", spread_json(spread_of(tally.tick_ms))},
          {"late_ticks", tally.late_ticks},
          {"kbit_down", rounded(tally.kbit_down())},
          {"kbit_up", rounded(tally.kbit_up())},
          {"bits_per_car", rounded(tally.bits_per_car())},
          {"bots_cpu_percent", rounded(tally.cpu_percent())},
          {"bots_are_bottleneck", tally.bots_are_bottleneck()}};
}

}  // namespace

std::vector<ReportRow> report_rows(const Report& report) {
  const Attendance& bots = report.attendance;
  const Tally& tally = report.tally;
  std::vector<ReportRow> rows;
  rows.push_back(
      {"Server", fmt::format("{} at {}, on {}", report.server_name, report.address, report.level)});
  for (const Trial& trial : report.trials) {
    rows.push_back({fmt::format("{} bots", trial.count),
                    fmt::format("tick {}; {}", spread_text(spread_of(trial.tally.tick_ms)),
                                trial.fault.empty() ? "kept up" : trial.fault)});
  }
  if (report.limit.empty()) {
    rows.push_back({"Bots", fmt::format("{} of {} joined, {} dropped, {} finished a lap",
                                        bots.joined, report.count, bots.dropped, bots.lapped)});
  } else {
    rows.push_back({"Capacity", fmt::format("{} players (limit: {})", report.count, report.limit)});
  }
  if (bots.replaced > 0) {
    rows.push_back({"Churn", fmt::format("{} left and were replaced", bots.replaced)});
  }
  rows.push_back({"Measured", fmt::format("{:.1f} s", tally.seconds)});
  rows.push_back({"Mean speed", fmt::format("{:.1f} m/s", tally.mean_speed())});
  rows.push_back({"Snapshots", fmt::format("{:.1f} a second, {:.1f} bits a car",
                                           tally.snapshot_hz(), tally.bits_per_car())});
  rows.push_back({"Traffic", fmt::format("{:.1f} kbit/s down and {:.1f} up, for each bot",
                                         tally.kbit_down(), tally.kbit_up())});
  rows.push_back({"Round trip", spread_text(spread_of(tally.rtt_ms))});
  rows.push_back({"Server tick", fmt::format("{}, {} late", spread_text(spread_of(tally.tick_ms)),
                                             report.late_ticks)});
  rows.push_back({"Bots' load", fmt::format("{:.0f}% of a core", tally.cpu_percent())});
  return rows;
}

std::string bottleneck_warning(const Report& report) {
  if (!report.tally.bots_are_bottleneck()) return {};
  return fmt::format(
      "the bots were the bottleneck: they took {:.0f}% of a core and missed {:.0f}% of their "
      "turns, so the figures understate the server; share them among more processes or machines",
      report.tally.cpu_percent(), report.tally.skipped_percent());
}

std::string report_text(const Report& report) {
  std::string text;
  for (const ReportRow& row : report_rows(report)) {
    text += fmt::format("{:<13}{}\n", row.label, row.value);
  }
  return text;
}

std::string report_json(const Report& report) {
  const Attendance& bots = report.attendance;
  nlohmann::ordered_json json{{"count", report.count},     {"joined", bots.joined},
                              {"failed", bots.failed},     {"dropped", bots.dropped},
                              {"replaced", bots.replaced}, {"cars_lapped", bots.lapped}};
  json.update(tally_json(report.tally));
  json["late_ticks"] = report.late_ticks;
  json["reasons"] = bots.reasons;
  if (!report.limit.empty()) {
    json["capacity"] = report.count;
    json["limit"] = report.limit;
    json["trials"] = nlohmann::ordered_json::array();
    for (const Trial& trial : report.trials) {
      json["trials"].push_back({{"count", trial.count}, {"fault", trial.fault}});
      json["trials"].back().update(tally_json(trial.tally));
    }
  }
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

std::string progress_line(const TimelinePoint& point, const Attendance& attendance) {
  return fmt::format(
      "{:4.0f} s  {:.0f} playing  {} lost  {} lapped  {:.1f} m/s  {:.1f} Hz  tick {:.1f} ms",
      point.time_s, point.bots, attendance.failed + attendance.dropped, attendance.lapped,
      point.mean_speed, point.snapshot_hz, point.tick_p99_ms);
}

}  // namespace pileup::bots
