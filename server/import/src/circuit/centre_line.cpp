#include "circuit/centre_line.h"

#include <algorithm>

#include "circuit/columns.h"
#include "circuit/edges.h"
#include "circuit/loops.h"

namespace pileup::import {
namespace {

constexpr double kMaxBanking = 60 * kDegree;

CentrePoint cross_section(const Columns& columns, std::size_t row, double scale,
                          const std::string& where) {
  CentrePoint point;
  if (!columns[kLeftWidth].empty()) {
    point.left = columns[kLeftWidth][row] * scale;
    point.right = columns[kRightWidth][row] * scale;
  } else if (!columns[kFullWidth].empty()) {
    point.left = point.right = columns[kFullWidth][row] * scale / 2;
  }
  const bool given = !columns[kLeftWidth].empty() || !columns[kFullWidth].empty();
  if (given && (point.left < 0 || point.right < 0 || point.left + point.right <= 0)) {
    refuse(
        "{}: the widths are {:g} and {:g}; each is the distance from the centre line to an "
        "edge, so neither is negative and they are not both 0",
        where, point.right, point.left);
  }
  if (columns[kBanking].empty()) return point;
  const double angle = columns[kBanking][row];
  if (std::abs(angle) > kMaxBanking) {
    refuse(
        "{}: a banking of {:g} radians is over the limit of 60 degrees; if it is in degrees, "
        "name the column banking_deg",
        where, angle);
  }
  point.left *= exact::cos(angle);
  point.right *= exact::cos(angle);
  point.cross_slope = exact::sin(angle) / exact::cos(angle);
  return point;
}

double median_width(const Polyline& points) {
  std::vector<double> widths;
  for (const CentrePoint& point : points) widths.push_back(point.left + point.right);
  return median(std::move(widths));
}

/// "file:line", or the file alone.
std::string where_is(const CentrePoint& point, const std::string& file) {
  return point.line > 0 ? fmt::format("{}:{}", file, point.line) : file;
}

void inspect_turns(const CentreLine& line, const std::string& file, Draft& draft) {
  const Polyline& points = line.points;
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const Vector in = step_from_above(points[i - 1], points[i]);
    const Vector out = step_from_above(points[i], points[i + 1]);
    if (std::min(length(in), length(out)) > line.width / 5 && dot(unit(in), unit(out)) < -0.9) {
      return draft.warn(
          "{}: the road turns straight back here; look for a mistyped value or rows out of order",
          where_is(points[i], file));
    }
  }
}

}  // namespace

Polyline table_points(const CsvTable& table, const ImportSettings& settings, Draft& draft) {
  const Columns columns = read_columns(table, draft);
  const Transform axes = settings.up == UpAxis::kY ? Transform{} : kFromZUp;
  const auto place = [&](std::size_t x, std::size_t row) {
    const double z = columns[x + 2].empty() ? 0 : columns[x + 2][row];
    return axes.direction({columns[x][row], columns[x + 1][row], z}) * settings.scale;
  };
  Polyline points;
  for (std::size_t i = 0; i < table.row_count(); ++i) {
    CentrePoint point;
    if (!columns[kRightX].empty()) {
      point.position = lerp(place(kRightX, i), place(kLeftX, i), 0.5);
      point.to_left_edge = place(kLeftX, i) - point.position;
      point.left = point.right = length(from_above(point.to_left_edge));
    } else {
      point = cross_section(columns, i, settings.scale,
                            fmt::format("{}:{}", table.file(), table.line(i)));
      point.position = place(kX, i);
    }
    point.line = table.line(i);
    if (points.empty() || gap_between(points.back(), point) > 1e-6) points.push_back(point);
  }
  return points;
}

double settle_widths(Polyline& points, const CircuitSource& source, Draft& draft) {
  std::vector<double> given;
  for (const CentrePoint& point : points) given.push_back(point.left + point.right);
  std::erase(given, 0);
  if (given.empty() && !source.width) {
    draft.warn(
        "{}: no widths, so the road is {:g} m wide; set width in a level file, or give a table "
        "the columns w_right and w_left",
        source.file, kAssumedRoadWidth);
  }
  const double usual = source.width.value_or(given.empty() ? kAssumedRoadWidth : median(given));
  for (CentrePoint& point : points) {
    if (point.left + point.right > 0) continue;
    point.left = point.right = usual / 2 / std::sqrt(1 + point.cross_slope * point.cross_slope);
  }
  return usual;
}

void note_laps(double laps, const std::string& file, Draft& draft) {
  if (laps < 1.5) return;
  draft.warn("{}: it goes round about {:.0f} times, and one lap was kept", file, laps);
}

CentreLine surveyed_road(Polyline points, const CircuitSource& source, Draft& draft) {
  if (points.size() < (source.closed == true ? 3U : 2U))
    refuse("{}: too few points; a stage needs 2 different ones and a loop 3", source.file);
  const double width = settle_widths(points, source, draft);
  if (source.closed == false) return measured_line(std::move(points), false, source);

  // Less of an overlap is the overrun of a single lap, and a road above another is no second lap.
  const double laps = keep_one_lap(
      points, {.sideways = width / 2, .height = width / 4, .least_overlap = 8 * width});
  note_laps(laps, source.file, draft);
  const bool closed =
      laps > 0 || trim_overrun(points, width) || source.closed == true || ends_meet(points, width);
  return measured_line(std::move(points), closed, source);
}

CentreLine measured_line(Polyline points, bool closed, const CircuitSource& source) {
  const double width = source.width.value_or(median_width(points));
  if (points[0].to_left_edge != Vector{})
    centre_between_edges(points, closed, median_width(points));
  for (CentrePoint& point : points) {
    if (source.width) point.left = point.right = width / 2;
  }
  const double metres = length_of(points, closed);
  return {std::move(points), closed, metres, width};
}

void check_road_limits(const CentreLine& line, const std::string& file) {
  if (line.width < 1e-3) refuse("{}: the road has no width; try --scale", file);
  if (line.width > kMaxRoadWidth || line.length > kMaxRoadLength) {
    refuse(
        "{}: a road {:.0f} m wide and {:.0f} km long is over the limit of {:g} m by {:g} km; if "
        "it is not in metres, use --scale",
        file, line.width, line.length / 1000, kMaxRoadWidth, kMaxRoadLength / 1000);
  }
  if (line.length < line.width)
    refuse("{}: the road is {:g} m long, which is less than its width", file, line.length);
  for (const CentrePoint& point : line.points) {
    const double width = point.left + point.right;
    if (width > std::min(kMaxRoadWidth, 20 * line.width))
      refuse("{}: {:g} m wide, where most rows have {:g}", where_is(point, file), width,
             line.width);
  }
}

void inspect_road(const CentreLine& line, double scale, const std::string& file, Draft& draft) {
  constexpr double kNarrowest = 4, kWidest = 60, kUsual = 11;
  if (line.width < kNarrowest || line.width > kWidest) {
    draft.warn(
        "{}: the road is {:.1f} m wide and a car 1.8 m; if it is not in metres or is a "
        "scale model, try --scale {} (scale in a level file)",
        file, line.width, roughly(scale * kUsual / line.width));
  }
  inspect_turns(line, file, draft);
  double climb = 0;
  for (std::size_t i = 1; i < line.points.size(); ++i)
    climb += std::abs(line.points[i].position.y - line.points[i - 1].position.y);
  if (climb > 0.4 * line.length)
    draft.warn("{}: too steep to drive; the height is z, or y with --up y", file);
  const double gap = gap_between(line.points.back(), line.points.front());
  if (!line.closed && gap < line.length / 20) {
    draft.warn(
        "{}: its ends are {:.0f} m apart, so it is an open stage; for a loop, repeat the "
        "first point last or set closed = true",
        file, gap);
  }
}

}  // namespace pileup::import
