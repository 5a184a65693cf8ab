#include "circuit/road.h"

#include <algorithm>

namespace pileup::import {
namespace {

constexpr double kMaxStations = 200'000;
/// The straight before and after a stage, in metres. It holds a grid of over 20 cars.
constexpr double kRunUp = 100;

/// Rows much closer than `step` add only the noise of their rounding.
Polyline shaping_points(const CentreLine& line, double step) {
  Polyline points = thinned(line.points, step / 2);
  if (line.closed && gap_between(points.back(), points.front()) < step / 2) points.pop_back();
  return points.size() >= 3 ? points : line.points;
}

/// Cubic curves through the points, as a line of pieces about `step` long. A loop's line ends
/// where it starts.
Polyline curve_through(const Polyline& points, bool closed, double step) {
  const std::size_t count = points.size();
  // Short beside a short neighbour, so that a long straight between two corners stays straight.
  const auto handle = [&](std::size_t i, double span) {
    const bool first = !closed && i == 0, last = !closed && i + 1 == count;
    Vector in = points[i].position - points[(i + count - 1) % count].position;
    Vector out = points[(i + 1) % count].position - points[i].position;
    in = first ? out : in;
    out = last ? in : out;
    const Vector direction = unit(unit(in) * length(out) + unit(out) * length(in));
    return direction * (std::min(span, 2 * std::min(length(in), length(out))) / 3);
  };
  Polyline curve;
  for (std::size_t i = 0; i + (closed ? 0 : 1) < count; ++i) {
    const CentrePoint &from = points[i], &to = points[(i + 1) % count];
    const double span = length(to.position - from.position);
    append_curve(curve, from, handle(i, span), handle((i + 1) % count, span), to, step);
  }
  curve.push_back(closed ? points.front() : points.back());
  return curve;
}

/// Goes straight on from the last point, levelling out. Returns the number of points added.
std::size_t extend_road(Polyline& points, double metres, double step) {
  const auto count = static_cast<std::size_t>(std::min(metres / step, 1000.0));
  const Vector last_steps = points.back().position - points[points.size() - 3].position;
  Vector move = unit(from_above(last_steps)) * step + Vector{0, last_steps.y / 2, 0};
  for (std::size_t i = 0; i < count; ++i, move.y *= 0.95) {
    points.push_back(points.back());
    points.back().position = points.back().position + move;
  }
  return count;
}

template <class Get>
void smooth_stations(Road& road, std::size_t radius, Get value_of) {
  std::vector<double> values;
  for (Station& station : road.stations) values.push_back(value_of(station));
  smooth(values, radius, road.closed);
  for (std::size_t i = 0; i < values.size(); ++i) value_of(road.stations[i]) = values[i];
}

void find_directions(Road& road) {
  std::vector<Station>& stations = road.stations;
  const std::size_t count = stations.size();
  const auto before = [&](std::size_t i) { return i > 0 ? i - 1 : road.closed ? count - 1 : 0; };
  const auto after = [&](std::size_t i) { return i + 1 < count ? i + 1 : road.closed ? 0 : i; };
  for (std::size_t i = 0; i < count; ++i)
    stations[i].forward = unit(from_above(stations[after(i)].centre - stations[before(i)].centre));
  // The edges are metres away, so they magnify any wobble in the direction.
  smooth_stations(road, 3, [](Station& s) -> double& { return s.forward.x; });
  smooth_stations(road, 3, [](Station& s) -> double& { return s.forward.z; });
  for (Station& station : stations) station.forward = unit(station.forward);
  for (std::size_t i = 0; i < count; ++i) {
    const Vector turn = stations[after(i)].forward - stations[before(i)].forward;
    stations[i].curvature = dot(turn, left_of(stations[i].forward)) / (2 * road.step);
  }
}

}  // namespace

Road smooth_road(const CentreLine& line) {
  Road road{.closed = line.closed, .width = line.width};
  road.step = std::max(line.width / 10, line.length / kMaxStations);
  Polyline points = curve_through(shaping_points(line, road.step), line.closed, road.step / 2);
  points = evenly_spaced(points, road.step);
  if (line.closed) {
    points.pop_back();
  } else {
    const double run_up = std::min(kRunUp, 25 * line.width);  // Less in a scale model.
    std::reverse(points.begin(), points.end());
    road.start = extend_road(points, run_up, road.step);
    std::reverse(points.begin(), points.end());
    road.finish = points.size() - 1;
    extend_road(points, run_up, road.step);
  }
  for (const CentrePoint& point : points) {
    road.stations.push_back({.centre = point.position, .cross_slope = point.cross_slope});
    road.stations.back().sides[0].width = point.left;
    road.stations.back().sides[1].width = point.right;
  }
  smooth_stations(road, 1, [](Station& s) -> double& { return s.centre.x; });
  smooth_stations(road, 1, [](Station& s) -> double& { return s.centre.z; });
  smooth_stations(road, 5, [](Station& s) -> double& { return s.centre.y; });
  smooth_stations(road, 6, [](Station& s) -> double& { return s.cross_slope; });
  smooth_stations(road, 2, [](Station& s) -> double& { return s.sides[0].width; });
  smooth_stations(road, 2, [](Station& s) -> double& { return s.sides[1].width; });
  find_directions(road);
  return road;
}

}  // namespace pileup::import
