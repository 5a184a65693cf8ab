#include "circuit/traced_road.h"

#include <algorithm>

#include "circuit/edges.h"
#include "circuit/loops.h"
#include "circuit/tracing.h"

namespace pileup::import {
namespace {

/// Of a line as logged, with all its laps.
constexpr double kMaxLogLength = 1'000'000;
/// Two laps by one phone may be this far apart, and their heights any distance.
constexpr LapTolerance kGpsLaps{.sideways = 10, .height = kInfinity, .least_overlap = 20};

/// Whether the line is a loop, which is then left with one lap.
bool close_traced_line(Polyline& points, double width, const CircuitSource& source, Draft& draft) {
  if (source.closed == false || points.size() < 3) return false;
  if (const double laps = keep_one_lap(points, kGpsLaps); laps > 0) {
    note_laps(laps, source.file, draft);
    return true;
  }
  // Heights drift in the course of a lap, so the ends are judged from above.
  Polyline plan = points;
  for (CentrePoint& point : plan) point.position.y = 0;
  bool closed = trim_overrun(plan, width) || ends_meet(plan, width);
  if (!closed && gap_between(plan.back(), plan.front()) < 2 * width) {
    // It stops beside its start. Its last few metres make way for a gentle join.
    const Vector ahead = unit(step_from_above(plan[0], plan[1]));
    const auto leads_in = [&] { return dot(unit(step_from_above(plan.back(), plan[0])), ahead); };
    while (plan.size() > 3 && leads_in() < 0.95 && gap_between(plan.back(), plan[0]) < 4 * width)
      plan.pop_back();
    closed = leads_in() > 0.8 && length_of(plan, false) > 8 * width;
  }
  if (!closed && source.closed != true) return false;
  if (closed) points.resize(plan.size());

  const std::vector<double> along = distances_along(points, true);
  const double drop = points.back().position.y - points.front().position.y;
  const double explained = 0.1 * gap_between(points.back(), points.front());
  const double drift = drop - std::clamp(drop, -explained, explained);
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i].position.y -= drift * along[i] / along.back();
  return true;
}

bool has_heights(const Polyline& points) {
  return std::ranges::any_of(
      points, [&](const CentrePoint& point) { return point.position.y != points[0].position.y; });
}

Polyline middle_of(const Polyline& a, const Polyline& b, bool closed, double width,
                   const std::string& file) {
  Polyline curve_a = curve_along(a, closed, width), curve_b = curve_along(b, closed, width);
  smooth_heights(curve_a, closed);
  smooth_heights(curve_b, closed);
  Polyline middle = thinned(pair_edges(curve_a, curve_b, closed), 1e-3);
  if (middle.size() < 3) refuse("{}: the two edges have no stretch of road between them", file);
  if (has_heights(a) != has_heights(b)) {
    for (CentrePoint& point : middle) {
      point.position.y += has_heights(a) ? point.to_left_edge.y : -point.to_left_edge.y;
      point.to_left_edge.y = 0;
    }
  }
  smooth_cross_slopes(middle, closed);
  return middle;
}

}  // namespace

std::vector<Polyline> project_lines(const std::vector<GeoLine>& lines, double scale,
                                    const std::string& file) {
  // A logger's first fix may be where it was last switched off, so the plane touches further on.
  const std::vector<GeoPoint>& first = lines[0].points;
  const GeoPoint& touching = first[first.size() / 2];
  const auto is_far = [&](const GeoPoint& point) {
    return length(geocentric(point) - geocentric(touching)) > kMaxRoadLength;
  };
  std::vector<Polyline> result;
  double lowest = kInfinity;
  for (GeoLine line : lines) {
    const std::size_t count = line.points.size();
    if (100 * std::erase_if(line.points, is_far) > count + 99 || line.points.size() < 2) {
      refuse("{}: its points lie farther apart than the limit of {:g} km; are they one road?", file,
             kMaxRoadLength / 1000);
    }
    result.push_back(projected(line, touching));
    if (!has_heights(result.back())) continue;
    for (const CentrePoint& point : result.back()) lowest = std::min(lowest, point.position.y);
  }
  const Vector start = result[0][0].position;
  for (Polyline& line : result) {
    const Vector origin{start.x, has_heights(line) ? lowest : line[0].position.y, start.z};
    for (CentrePoint& point : line) {
      point.position = (point.position - origin) * scale;
      point.left *= scale;
      point.right *= scale;
    }
  }
  return result;
}

CentreLine traced_road(std::vector<Polyline> lines, const CircuitSource& source, Draft& draft) {
  const bool edges = lines.size() == 2;
  const double width =
      edges ? kAssumedRoadWidth / 2 : std::max(settle_widths(lines[0], source, draft), 1.0);
  std::vector<bool> loops;
  for (Polyline& line : lines) {
    remove_gps_noise(line, width);
    if (line.size() < (source.closed == true ? 3U : 2U))
      refuse("{}: too few points; a stage needs 2 different ones and a loop 3", source.file);
    if (length_of(line, false) > kMaxLogLength)
      refuse("{}: its line is over the limit of {:g} km", source.file, kMaxLogLength / 1000);
    loops.push_back(close_traced_line(line, std::max(width, kAssumedRoadWidth), source, draft));
  }
  const bool closed = loops.front() || loops.back();
  if (edges) {
    if (std::min(lines[0].size(), lines[1].size()) < (closed ? 3U : 2U) ||
        !run_side_by_side(lines[0], lines[1])) {
      refuse("{}: the two lines are not the edges of one road, which keep 2.5 to 60 m apart",
             source.file);
    }
    return road_between(lines[0], lines[1], closed, width, source);
  }
  Polyline curve = thinned(curve_along(lines[0], closed, width), 1e-6);
  if (curve.size() < 3) refuse("{}: the road has no length", source.file);
  smooth_heights(curve, closed);
  CentreLine road = measured_line(std::move(curve), closed, source);
  road.length = distances_along(lines[0], closed).back();
  return road;
}

CentreLine road_between(const Polyline& a, const Polyline& b, bool closed, double width,
                        const CircuitSource& source) {
  return measured_line(middle_of(a, b, closed, width, source.file), closed, source);
}

}  // namespace pileup::import
