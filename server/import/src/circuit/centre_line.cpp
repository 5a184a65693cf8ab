#include "circuit/centre_line.h"

#include <algorithm>

#include "circuit/columns.h"

namespace pileup::import {
namespace {

constexpr double kAssumedRoadWidth = 12;
constexpr double kMaxRoadWidth = 200;
constexpr double kMaxRoadLength = 200'000;
constexpr double kMaxBanking = 60 * kDegree;

struct CircuitRow {
  CentrePoint point;
  Vector to_left_edge;  ///< From the centre, in a file of edges.
  int line = 0;
};

Vector step_from_above(const CircuitRow& from, const CircuitRow& to) {
  return from_above(to.point.position - from.point.position);
}

CentrePoint cross_section(const Columns& columns, std::size_t row, double scale,
                          const std::string& where) {
  CentrePoint point{.left = kAssumedRoadWidth / 2, .right = kAssumedRoadWidth / 2};
  if (!columns[kLeftWidth].empty()) {
    point.left = columns[kLeftWidth][row] * scale;
    point.right = columns[kRightWidth][row] * scale;
  } else if (!columns[kFullWidth].empty()) {
    point.left = point.right = columns[kFullWidth][row] * scale / 2;
  }
  if (point.left < 0 || point.right < 0 || point.left + point.right <= 0) {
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

std::vector<CircuitRow> circuit_rows(const CsvTable& table, const ImportSettings& settings,
                                     Draft& draft) {
  const Columns columns = read_columns(table, draft);
  const Transform axes = settings.up == UpAxis::kY ? Transform{} : kFromZUp;
  const auto place = [&](std::size_t x, std::size_t row) {
    const double z = columns[x + 2].empty() ? 0 : columns[x + 2][row];
    return axes.direction({columns[x][row], columns[x + 1][row], z}) * settings.scale;
  };
  const bool edges = !columns[kRightX].empty();
  if (!edges && columns[kLeftWidth].empty() && columns[kFullWidth].empty()) {
    draft.warn("{}: no widths, so the road is {:g} m wide; add the columns w_right and w_left",
               table.file(), kAssumedRoadWidth);
  }
  std::vector<CircuitRow> rows;
  for (std::size_t i = 0; i < table.row_count(); ++i) {
    CircuitRow row{.line = table.line(i)};
    if (edges) {
      row.point.position = lerp(place(kRightX, i), place(kLeftX, i), 0.5);
      row.to_left_edge = place(kLeftX, i) - row.point.position;
      row.point.left = row.point.right = length(from_above(row.to_left_edge));
    } else {
      row.point =
          cross_section(columns, i, settings.scale, fmt::format("{}:{}", table.file(), row.line));
      row.point.position = place(kX, i);
    }
    if (rows.empty() || length(step_from_above(rows.back(), row)) > 1e-6) rows.push_back(row);
  }
  return rows;
}

double median_width(const std::vector<CircuitRow>& rows) {
  std::vector<double> widths;
  for (const CircuitRow& row : rows) widths.push_back(row.point.left + row.point.right);
  std::sort(widths.begin(), widths.end());
  return widths[widths.size() / 2];
}

/// The way ahead at one end of the rows, taken over `span` metres since close rows are noisy.
template <class Iterator>
Vector way_from(Iterator first, Iterator last, double span) {
  const Iterator far = std::find_if(first + 1, last - 1, [&](const CircuitRow& row) {
    return length(step_from_above(*first, row)) >= span;
  });
  return unit(step_from_above(*first, *far));
}

/// Drops the rows that repeat the first or run on past it, as in a recorded lap. Returns whether
/// there were any.
bool trim_overrun(std::vector<CircuitRow>& rows, double width) {
  const Vector ahead = way_from(rows.begin(), rows.end(), width / 4);
  const auto is_past_start = [&](std::size_t i) {
    const Vector offset = rows[i].point.position - rows[0].point.position;
    const double along = dot(offset, ahead);
    if (length(offset) < 1e-4 * width) return true;
    return along >= 0 && along < 8 * width && std::abs(dot(offset, left_of(ahead))) < width / 2 &&
           std::abs(offset.y) < width / 4 + along / 8 &&
           dot(step_from_above(rows[i - 1], rows[i]), ahead) > 0;
  };
  std::size_t kept = rows.size();
  while (kept > 1 && is_past_start(kept - 1)) --kept;
  if (kept == rows.size() || kept < 3) return false;
  rows.resize(kept);
  return true;
}

bool ends_meet(const std::vector<CircuitRow>& rows, double width) {
  if (rows.size() < 3) return false;
  double longest = 0, total = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double step = length(step_from_above(rows[i - 1], rows[i]));
    longest = std::max(longest, step);
    total += step;
  }
  const Vector gap = step_from_above(rows.back(), rows.front());
  const double rise = std::abs(rows.back().point.position.y - rows.front().point.position.y);
  if (rise > 0.3 * length(gap) + width / 10) return false;
  const double leaving = dot(unit(gap), way_from(rows.begin(), rows.end(), width / 4));
  const double arriving = -dot(unit(gap), way_from(rows.rbegin(), rows.rend(), width / 4));
  if (leaving > 0.7 && arriving > 0.7)
    return length(gap) <= std::max({3 * longest, 4 * width, total / 50});
  // Sparse corners meet at an angle, but so do the ends of a stage that doubles back.
  return length(gap) <= 1.5 * longest && leaving > -0.8 && arriving > -0.8 &&
         (length(gap) > 2 * width || leaving + arriving > 0.7);
}

/// Edges need not face each other squarely, and a file may have left and right swapped.
void square_edges(std::vector<CircuitRow>& rows, double width) {
  std::size_t behind = 0, ahead = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto apart = [&](std::size_t j) { return length(step_from_above(rows[i], rows[j])); };
    while (behind + 1 < i && apart(behind + 1) > width / 4) ++behind;
    while (ahead + 1 < rows.size() && (ahead <= i || apart(ahead) < width / 4)) ++ahead;
    const Vector chord = rows[ahead].point.position - rows[behind].point.position;
    const Vector forward = unit(from_above(chord)), edge = rows[i].to_left_edge;
    const double across = dot(edge, left_of(forward));
    if (std::abs(across) < 1e-3 * width) continue;
    const double gradient = chord.y / std::max(length(from_above(chord)), 1e-6);
    rows[i].point.left = rows[i].point.right = std::abs(across);
    rows[i].point.cross_slope =
        std::clamp((edge.y - gradient * dot(edge, forward)) / across, -2.0, 2.0);
  }
}

void check_road_size(const std::vector<CircuitRow>& rows, const CentreLine& line, double scale,
                     const std::string& file, Draft& draft) {
  constexpr double kNarrowest = 4, kWidest = 60, kUsual = 11;
  const double cure = scale * kUsual / std::max(line.width, 1e-9);
  if (line.width < 1e-3) refuse("{}: the road has no width; try --scale", file);
  if (line.width > kMaxRoadWidth || line.length > kMaxRoadLength) {
    refuse(
        "{}: a road {:.0f} m wide and {:.0f} km long is over the limit of {:g} m by {:g} km; if "
        "it is not in metres, use --scale",
        file, line.width, line.length / 1000, kMaxRoadWidth, kMaxRoadLength / 1000);
  }
  if (line.length < line.width)
    refuse("{}: the road is {:g} m long, which is less than its width", file, line.length);
  for (const CircuitRow& row : rows) {
    const double width = row.point.left + row.point.right;
    if (width > std::min(kMaxRoadWidth, 20 * line.width))
      refuse("{}:{}: {:g} m wide, where most rows have {:g}", file, row.line, width, line.width);
  }
  if (line.width < kNarrowest || line.width > kWidest) {
    draft.warn(
        "{}: the road is {:.1f} m wide and a car 1.8 m; if it is not in metres or is a "
        "scale model, try --scale {} (scale in a level file)",
        file, line.width, roughly(cure));
  }
}

void check_road_shape(const std::vector<CircuitRow>& rows, const CentreLine& line,
                      const std::string& file, Draft& draft) {
  double climb = 0;
  bool turned_back = false;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    climb += std::abs(rows[i].point.position.y - rows[i - 1].point.position.y);
    if (i + 1 == rows.size() || turned_back) continue;
    const Vector in = step_from_above(rows[i - 1], rows[i]);
    const Vector out = step_from_above(rows[i], rows[i + 1]);
    turned_back =
        std::min(length(in), length(out)) > line.width / 5 && dot(unit(in), unit(out)) < -0.9;
    if (turned_back) {
      draft.warn(
          "{}:{}: the road turns straight back here; look for a mistyped value or rows out "
          "of order",
          file, rows[i].line);
    }
  }
  if (climb > 0.4 * line.length)
    draft.warn("{}: too steep to drive; the height is z, or y with --up y", file);
  const double gap = length(step_from_above(rows.back(), rows.front()));
  if (!line.closed && gap < line.length / 20) {
    draft.warn(
        "{}: its ends are {:.0f} m apart, so it is an open stage; for a loop, repeat the "
        "first row last or set closed = true",
        file, gap);
  }
}

}  // namespace

CentreLine read_centre_line(const CsvTable& table, const ImportSettings& settings,
                            std::optional<bool> closed, Draft& draft) {
  std::vector<CircuitRow> rows = circuit_rows(table, settings, draft);
  if (rows.size() < (closed == true ? 3U : 2U))
    refuse("{}: too few points; a stage needs 2 different ones and a loop 3", table.file());

  CentreLine line;
  line.width = median_width(rows);
  line.closed = closed != false &&
                (trim_overrun(rows, line.width) || closed == true || ends_meet(rows, line.width));
  if (rows[0].to_left_edge != Vector{}) square_edges(rows, line.width);
  for (const CircuitRow& row : rows) line.points.push_back(row.point);
  for (std::size_t i = line.closed ? 0 : 1; i < rows.size(); ++i) {
    const std::size_t before = (i + rows.size() - 1) % rows.size();
    line.length += length(line.points[i].position - line.points[before].position);
  }
  check_road_size(rows, line, settings.scale, table.file(), draft);
  check_road_shape(rows, line, table.file(), draft);
  return line;
}

}  // namespace pileup::import
