#include "road_finder/road_line.h"

#include <algorithm>

namespace pileup::import {
namespace {

constexpr double kWidestHalfRoad = 20;
constexpr double kRoadLineStep = 3;
/// The stretch that a grid and its start take, in points.
constexpr std::ptrdiff_t kGridPoints = 20, kLaunchPoints = 15;

const CentrePoint& point_on(const Polyline& line, std::ptrdiff_t i, bool closed) {
  const std::ptrdiff_t size = std::ssize(line);
  return line[closed ? (i % size + size) % size : std::clamp<std::ptrdiff_t>(i, 0, size - 1)];
}

Vector way_along(const Polyline& line, std::ptrdiff_t i, bool closed) {
  return unit(step_from_above(point_on(line, i - 2, closed), point_on(line, i + 2, closed)));
}

/// Metres of paving from `from` along `way`.
double paving_toward(const RoadGrid& grid, Vector from, Vector way) {
  double metres = 0;
  for (; metres < kWidestHalfRoad; metres += grid.pitch() / 2) {
    const int cell = grid.cell_at(to_position(from + way * metres));
    if (cell == kNoCell || !grid.cells()[cell].paved) break;
    from.y = grid.cells()[cell].position.y;
    if (metres > 0 && grid.cells()[cell].clearance < grid.pitch()) break;
  }
  return metres;
}

/// Returns whether it has edges for most of its way.
bool measure_widths(Polyline& line, bool closed, const RoadGrid& grid) {
  std::size_t open = 0;
  for (std::ptrdiff_t i = 0; i < std::ssize(line); ++i) {
    const Vector left = left_of(way_along(line, i, closed));
    line[i].left = paving_toward(grid, line[i].position, left);
    line[i].right = paving_toward(grid, line[i].position, left * -1);
    open += std::max(line[i].left, line[i].right) >= kWidestHalfRoad;
  }
  // The line keeps to the middle already. Equal sides stop a side road from drawing cars into it.
  std::vector<double> halves;
  for (std::ptrdiff_t i = 0; i < std::ssize(line); ++i) {
    double half = kWidestHalfRoad;
    for (std::ptrdiff_t j = i - 4; j <= i + 4; ++j)
      half = std::min({half, point_on(line, j, closed).left, point_on(line, j, closed).right});
    halves.push_back(std::max(half, 1.5));
  }
  smooth(halves, 2, closed);
  for (std::size_t i = 0; i < line.size(); ++i) line[i].left = line[i].right = halves[i];
  return 3 * open <= line.size();
}

/// How badly the stretch round a start line suits a grid.
double grid_fault(const Polyline& line, std::ptrdiff_t start, bool closed) {
  double total = 0;
  for (std::ptrdiff_t i = start - kGridPoints; i < start + kLaunchPoints; ++i) {
    const CentrePoint &here = point_on(line, i, closed), &next = point_on(line, i + 1, closed);
    total += length(way_along(line, i + 1, closed) - way_along(line, i, closed)) +
             std::abs(next.position.y - here.position.y) + 0.2 / here.left;
  }
  return total;
}

std::ptrdiff_t nearest_to(const Polyline& line, const Spawn& spawn) {
  const auto away = [&](const CentrePoint& p) {
    return length(p.position - to_vector(spawn.position));
  };
  return std::ranges::min_element(line, {}, away) - line.begin();
}

}  // namespace

Polyline line_through(const std::vector<int>& cells, bool closed, const RoadGrid& grid) {
  constexpr std::size_t kFewestCells = 50;
  constexpr std::ptrdiff_t kEndPoints = 5;  // Here the longest way veers into a corner.
  if (cells.size() < kFewestCells) return {};
  Polyline line;
  for (const int cell : cells) line.push_back({to_vector(grid.cells()[cell].position)});
  if (closed) line.push_back(line.front());
  double step = kRoadLineStep;
  line = evenly_spaced(line, step);
  line = closed ? Polyline(line.begin(), line.end() - 1)
                : Polyline(line.begin() + kEndPoints, line.end() - kEndPoints);
  for (const auto axis : {&Vector::x, &Vector::y, &Vector::z}) {
    std::vector<double> values;
    for (const CentrePoint& point : line) values.push_back(point.position.*axis);
    // A wide road has room to iron out the steps of the lattice.
    std::vector<double> gentle = values;
    smooth(values, 1, closed);
    smooth(gentle, axis == &Vector::y ? 1 : 3, closed);
    for (std::size_t i = 0; i < line.size(); ++i) {
      const int cell = grid.cell_at(to_position(line[i].position));
      const double room =
          cell == kNoCell ? 0 : std::clamp(grid.cells()[cell].clearance / 3 - 0.7, 0.0, 1.0);
      line[i].position.*axis = values[i] + (gentle[i] - values[i]) * room;
    }
  }
  return measure_widths(line, closed, grid) ? line : Polyline{};
}

bool is_backward(const Polyline& line, bool closed, const std::optional<Spawn>& own) {
  if (own)
    return dot(to_vec3(way_along(line, nearest_to(line, *own), closed)),
               heading_direction(own->heading)) < 0;
  return !closed && grid_fault(line, std::ssize(line) - kLaunchPoints, false) <
                        grid_fault(line, kGridPoints, false);
}

void start_at_best_line(Polyline& loop, const std::optional<Spawn>& own) {
  std::vector<double> faults;
  for (std::ptrdiff_t i = 0; !own && i < std::ssize(loop); ++i)
    faults.push_back(grid_fault(loop, i, true));
  std::ranges::rotate(
      loop, loop.begin() +
                (own ? nearest_to(loop, *own) : std::ranges::min_element(faults) - faults.begin()));
}

}  // namespace pileup::import
