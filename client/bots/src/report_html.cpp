#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "pileup/bots/report.h"

namespace pileup::bots {
namespace {

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Pileup load test</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
th { text-align: left; padding-right: 2rem; font-weight: 600 }
.verdict { font-size: 1.25rem; font-weight: 600; border-left: 4px solid #d43c32; padding-left: 1rem }
.verdict.good { border-color: #2e9e5b }
.warning { border-left: 4px solid #d9822b; padding-left: 1rem }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 2rem;
         margin-top: 2rem }
figure { margin: 0 }
figcaption span { margin-left: 1rem }
text { fill: currentColor; font-size: 12px; opacity: .7 }
line { stroke: currentColor; opacity: .15 }
polyline { fill: none; stroke-width: 2; stroke-linejoin: round; stroke-linecap: round }
rect { fill: #d43c32; opacity: .15 }
.budget { stroke: #d43c32; opacity: 1; stroke-dasharray: 6 4 }
</style>
<h1>Pileup load test</h1>
)";

/// The plotting area within each picture.
constexpr double kPlotLeft = 46, kPlotTop = 10, kPlotWidth = 440, kPlotHeight = 160;
constexpr std::array<std::string_view, 2> kSeriesColours{"#2b7bd9", "#d9822b"};

struct Series {
  std::string_view name;
  double TimelinePoint::*value;
};

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      html += c;
    } else {
      html += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return html;
}

/// Runs from 0 to a round number, in steps of 1, 2 or 5 times a power of ten.
struct PlotAxis {
  explicit PlotAxis(double largest) {
    const double rough = std::max(largest, 0.01) / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    steps = std::max(1, static_cast<int>(std::ceil(largest / step)));
  }
  double share(double value) const { return value / (step * steps); }

  double step;
  int steps;
};

double plot_x(const PlotAxis& axis, double value) {
  return kPlotLeft + kPlotWidth * axis.share(value);
}

double plot_y(const PlotAxis& axis, double value) {
  return kPlotTop + kPlotHeight * (1 - axis.share(value));
}

std::string grid_svg(const PlotAxis& time, const PlotAxis& values) {
  std::string svg;
  for (int i = 0; i <= values.steps; ++i) {
    svg += fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)"
                       R"(<text x="{0}" y="{2:.1f}" dx="-6" dy="4" text-anchor="end">{3:g}</text>)",
                       kPlotLeft, kPlotLeft + kPlotWidth, plot_y(values, i * values.step),
                       i * values.step);
  }
  for (int i = 0; i <= time.steps; ++i) {
    svg += fmt::format(R"(<text x="{:.1f}" y="{}" dy="18" text-anchor="middle">{:g} s</text>)",
                       plot_x(time, i * time.step), kPlotTop + kPlotHeight, i * time.step);
  }
  return svg;
}

/// One line for each run of points that were heard.
std::string lines_svg(const std::vector<TimelinePoint>& points, const Series& series,
                      std::string_view colour, const PlotAxis& time, const PlotAxis& values) {
  std::string svg, run;
  const auto end_run = [&] {
    if (!run.empty()) svg += fmt::format(R"(<polyline stroke="{}" points="{}"/>)", colour, run);
    run.clear();
  };
  for (const TimelinePoint& point : points) {
    if (std::isnan(point.*series.value)) {
      end_run();
      continue;
    }
    const std::string place = fmt::format("{:.1f},{:.1f} ", plot_x(time, point.time_s),
                                          plot_y(values, point.*series.value));
    run += run.empty() ? place + place : place;  // So that a lone point is a dot.
  }
  end_run();
  return svg;
}

/// Shades the times in which nothing was heard.
std::string silences_svg(const std::vector<TimelinePoint>& points, const PlotAxis& time) {
  std::string svg;
  double start_s = 0;
  for (const TimelinePoint& point : points) {
    const double left = plot_x(time, std::exchange(start_s, point.time_s));
    if (!std::isnan(point.bots)) continue;
    svg += fmt::format(R"(<rect x="{:.0f}" y="{}" width="{:.0f}" height="{}"/>)", std::round(left),
                       kPlotTop, std::round(plot_x(time, point.time_s)) - std::round(left),
                       kPlotHeight);
  }
  return svg;
}

std::string figure_html(const std::vector<TimelinePoint>& points, std::string_view title,
                        std::initializer_list<Series> all, double budget = 0) {
  double largest = budget;
  for (const Series& series : all) {
    for (const TimelinePoint& point : points) largest = std::fmax(largest, point.*series.value);
  }
  const PlotAxis time(points.back().time_s), values(largest);

  std::string legend, lines = silences_svg(points, time);
  const std::string_view* colour = kSeriesColours.data();
  for (const Series& series : all) {
    legend += fmt::format(R"(<span style="color: {}">{}</span>)", *colour, series.name);
    lines += lines_svg(points, series, *colour++, time, values);
  }
  if (budget > 0) {
    legend += R"(<span style="color: #d43c32">budget</span>)";
    lines += fmt::format(R"(<line class="budget" x1="{0}" x2="{1}" y1="{2:.1f}" y2="{2:.1f}"/>)",
                         kPlotLeft, kPlotLeft + kPlotWidth, plot_y(values, budget));
  }
  return fmt::format(
      "<figure><figcaption><b>{0}</b>{1}</figcaption>"
      "<svg viewBox=\"0 0 510 195\" role=\"img\" aria-label=\"{0}\">{2}{3}</svg></figure>\n",
      title, legend, grid_svg(time, values), lines);
}

std::string plots_html(const std::vector<TimelinePoint>& points, double tick_budget_ms) {
  using P = TimelinePoint;
  if (points.empty()) return {};
  return "<div class=\"plots\">\n" + figure_html(points, "Bots playing", {{"", &P::bots}}) +
         figure_html(points, "Server tick, ms",
                     {{"median", &P::tick_p50_ms}, {"99th percentile", &P::tick_p99_ms}},
                     tick_budget_ms) +
         figure_html(points, "Round trip, ms",
                     {{"median", &P::rtt_p50_ms}, {"99th percentile", &P::rtt_p99_ms}}) +
         figure_html(points, "Traffic for each bot, kbit/s",
                     {{"down", &P::kbit_down}, {"up", &P::kbit_up}}) +
         figure_html(points, "Snapshots a second", {{"", &P::snapshot_hz}}) +
         figure_html(points, "Mean speed, m/s", {{"", &P::mean_speed}}) +
         figure_html(points, "Load of the bots, % of a core", {{"", &P::cpu_percent}}) + "</div>\n";
}

}  // namespace

std::string report_html(const Report& report) {
  std::string html(kPageHead);
  const RunVerdict verdict = verdict_of(report);
  html += fmt::format("<p class=\"verdict{}\">{}.</p>\n", verdict.kept_up ? " good" : "",
                      escaped(verdict.text));
  if (const std::string warning = bottleneck_warning(report); !warning.empty()) {
    html += fmt::format("<p class=\"warning\">Warning: {}.</p>\n", escaped(warning));
  }
  std::vector<ReportRow> rows = report_rows(report);
  for (const auto& [reason, count] : report.connections.reasons) {
    rows.push_back({fmt::format("{} lost", count), reason});
  }
  if (report.went_silent()) rows.push_back({"Shaded", "Nothing was heard from the server"});
  html += "<table>\n";
  for (const ReportRow& row : rows) {
    html += fmt::format("<tr><th>{}<td>{}\n", escaped(row.label), escaped(row.value));
  }
  return html + "</table>\n" + plots_html(report.timeline, report.tick_budget_ms()) + "</html>\n";
}

}  // namespace pileup::bots
