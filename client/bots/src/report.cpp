#include "pileup/bots/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace pileup::bots {
namespace {

std::string spread_text(const Distribution& ms) {
  if (ms.empty()) return "not heard";
  return fmt::format("{:.2f} ms median, {:.2f} ms 99th percentile", ms.percentile(0.5),
                     ms.percentile(0.99));
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

nlohmann::ordered_json spread_json(const Distribution& ms) {
  return {{"p50", rounded(ms.percentile(0.5))}, {"p99", rounded(ms.percentile(0.99))}};
}

nlohmann::ordered_json measurements_json(const Measurements& measured) {
  return {{"seconds", rounded(measured.seconds)},
          {"mean_speed", rounded(measured.mean_speed())},
          {"snapshot_hz", rounded(measured.snapshot_hz())},
          {"rtt_ms", spread_json(measured.rtt_ms)},
          {"server_tick_ms", spread_json(measured.tick_ms)},
          {"late_ticks", measured.late_ticks},
          {"kbit_down", rounded(measured.kbit_down())},
          {"kbit_up", rounded(measured.kbit_up())},
          {"bits_per_car", rounded(measured.bits_per_car())},
          {"bots_cpu_percent", rounded(measured.cpu_percent())},
          {"bots_are_bottleneck", measured.bots_are_bottleneck()}};
}

}  // namespace

std::vector<ReportRow> report_rows(const Report& report) {
  const ConnectionCounts& bots = report.connections;
  const Measurements& measured = report.measured;
  std::vector<ReportRow> rows;
  rows.push_back(
      {"Server", fmt::format("{} at {}, on {}", report.server_name, report.address, report.level)});
  for (const Trial& trial : report.trials) {
    rows.push_back({fmt::format("{} bots", trial.count),
                    fmt::format("tick {}; {}", spread_text(trial.measured.tick_ms),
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
  rows.push_back({"Measured", fmt::format("{:.1f} s", measured.seconds)});
  rows.push_back({"Mean speed", fmt::format("{:.1f} m/s", measured.mean_speed())});
  rows.push_back({"Snapshots", fmt::format("{:.1f} a second, {:.1f} bits a car",
                                           measured.snapshot_hz(), measured.bits_per_car())});
  rows.push_back({"Traffic", fmt::format("{:.1f} kbit/s down and {:.1f} up, for each {}bot",
                                         measured.kbit_down(), measured.kbit_up(),
                                         report.full_clients ? "" : "light ")});
  rows.push_back({"Round trip", spread_text(measured.rtt_ms)});
  rows.push_back({"Server tick", fmt::format("{}, of a budget of {:.2f} ms; {} late",
                                             spread_text(measured.tick_ms), report.tick_budget_ms(),
                                             report.late_ticks)});
  rows.push_back({"Bots' load", fmt::format("{:.0f}% of a core", measured.cpu_percent())});
  return rows;
}

std::string bottleneck_warning(const Report& report) {
  if (!report.measured.bots_are_bottleneck()) return {};
  return fmt::format(
      "the bots were the bottleneck: they took {:.0f}% of a core and missed {:.0f}% of their "
      "turns, so the figures understate the server; give them more threads or machines",
      report.measured.cpu_percent(), report.measured.skipped_percent());
}

std::string report_text(const Report& report) {
  std::string text = verdict_of(report).text + ".\n\n";
  for (const ReportRow& row : report_rows(report)) {
    text += fmt::format("{:<13}{}\n", row.label, row.value);
  }
  return text;
}

std::string report_json(const Report& report) {
  const ConnectionCounts& bots = report.connections;
  const RunVerdict verdict = verdict_of(report);
  nlohmann::ordered_json json{{"kept_up", verdict.kept_up}, {"verdict", verdict.text},
                              {"count", report.count},      {"joined", bots.joined},
                              {"failed", bots.failed},      {"dropped", bots.dropped},
                              {"replaced", bots.replaced},  {"cars_lapped", bots.lapped}};
  json.update(measurements_json(report.measured));
  json["full_clients"] = report.full_clients;
  json["late_ticks"] = report.late_ticks;
  json["tick_budget_ms"] = rounded(report.tick_budget_ms());
  json["longest_silence_s"] = rounded(report.longest_silence_s);
  json["reasons"] = bots.reasons;
  if (!report.limit.empty()) {
    json["capacity"] = report.count;
    json["limit"] = report.limit;
    json["trials"] = nlohmann::ordered_json::array();
    for (const Trial& trial : report.trials) {
      json["trials"].push_back({{"count", trial.count}, {"fault", trial.fault}});
      json["trials"].back().update(measurements_json(trial.measured));
    }
  }
  return json.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

std::string progress_line(const TimelinePoint& point, const ConnectionCounts& connections) {
  if (std::isnan(point.bots))
    return fmt::format("{:4.0f} s  nothing heard from the server", point.time_s);
  return fmt::format(
      "{:4.0f} s  {:.0f} playing  {} lost  {} lapped  {:.1f} m/s  {:.1f} Hz  tick {}", point.time_s,
      point.bots, connections.failed + connections.dropped, connections.lapped, point.mean_speed,
      point.snapshot_hz,
      std::isnan(point.tick_p99_ms) ? "not heard" : fmt::format("{:.1f} ms", point.tick_p99_ms));
}

}  // namespace pileup::bots
