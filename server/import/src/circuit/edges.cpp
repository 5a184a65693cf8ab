#include "circuit/edges.h"

#include <algorithm>

#include "plan_index.h"

namespace pileup::import {
namespace {

constexpr double kFarthestEdge = 60;
constexpr double kMaxEdgeSamples = 20'000;
/// Metres of width gained for each metre of road, about as on a motorway's slip road.
constexpr double kTaper = 0.06;

/// Where one line passes a point of another.
struct EdgeMatch {
  double left = 0;       ///< How far to the point's left.
  double agreement = 0;  ///< The cosine between the two lines.
};

/// For the points every few metres along `a` that have `b` within reach.
std::vector<EdgeMatch> edge_matches(const Polyline& a, const Polyline& b, std::size_t& tried) {
  const auto sampled = [](const Polyline& line) {
    double step = std::max(2.0, length_of(line, false) / kMaxEdgeSamples);
    return evenly_spaced(line, step);
  };
  const Polyline own = sampled(a), other = sampled(b);
  PlanIndex index(kFarthestEdge);
  for (std::size_t j = 1; j < other.size(); ++j) index.add(other[j].position, j);
  std::vector<EdgeMatch> matches;
  tried = 0;
  for (std::size_t i = 1; i < own.size(); i += own.size() / 1000 + 1, ++tried) {
    std::size_t nearest = 0;
    double least = kFarthestEdge;
    index.near(own[i].position, [&](std::size_t j) {
      if (const double gap = gap_between(own[i], other[j]); gap < least) least = gap, nearest = j;
    });
    if (nearest == 0) continue;
    const Vector ahead = unit(step_from_above(own[i - 1], own[i]));
    matches.push_back({dot(step_from_above(own[i], other[nearest]), left_of(ahead)),
                       dot(ahead, unit(step_from_above(other[nearest - 1], other[nearest])))});
  }
  return matches;
}

/// Calls `visit(first, count)` for each run of points at which `holds`. On a loop a run may pass
/// the end, so its indices need wrapping.
template <class Holds, class Visit>
void for_each_run(std::size_t size, bool closed, Holds holds, Visit visit) {
  std::size_t start = 0;
  while (closed && start < size && holds(start)) ++start;
  for (std::size_t i = start, count = 0; i <= start + size; ++i) {
    if (i < start + size && holds(i % size)) {
      ++count;
    } else if (count > 0) {
      visit(i - count, count);
      count = 0;
    }
  }
}

/// Takes the bulges out of a centre line that lies midway between two edges.
class BulgeRemover {
 public:
  BulgeRemover(const Polyline& points, bool closed, double width)
      : points_(points), closed_(closed), width_(width) {
    for (const CentrePoint& point : points)
      spans_.push_back(2 * length(from_above(point.to_left_edge)));
    // Along whichever is steadiest, since the middle jumps sideways with one edge.
    std::vector<double> along{0};
    for (std::ptrdiff_t i = 1; i < std::ssize(points) + (closed ? 1 : 0); ++i) {
      const auto step = [&](double side) { return length(edge(i, side) - edge(i - 1, side)); };
      along.push_back(along.back() + std::min({step(1), step(0), step(-1)}));
    }
    used_ = without_bulges(spans_, along, width);
  }

  /// The points of the road that is used, with the width of each bulge in `left` or `right`.
  Polyline result() const {
    Polyline faired = points_;
    for (CentrePoint& point : faired) point.left = point.right = 0;
    const auto bulges = [&](std::size_t i) { return used_[i] < spans_[i]; };
    for_each_run(points_.size(), closed_, bulges, [&](std::size_t first, std::size_t count) {
      const double left = turning(first, count, 1), right = turning(first, count, -1);
      const bool both =
          std::abs(left - right) < 0.2 || turning(first, count, 0) < std::min(left, right) / 2;
      const double steady_side = both ? 0 : left < right ? 1 : -1;
      for (std::size_t i = first; i < first + count; ++i)
        fair(i % points_.size(), steady_side, faired[i % points_.size()]);
    });
    return faired;
  }

 private:
  static constexpr std::ptrdiff_t kMostSteps = 300;

  /// `side` is 1 for the edge that `to_left_edge` points at, -1 for the other and 0 for the middle.
  Vector edge(std::ptrdiff_t i, double side) const {
    const std::ptrdiff_t size = std::ssize(points_);
    const CentrePoint& point =
        points_[closed_ ? (i % size + size) % size : std::clamp<std::ptrdiff_t>(i, 0, size - 1)];
    return point.position + point.to_left_edge * side;
  }

  /// The first point from `i`, going the `way` of 1 or -1, that is `metres` from it on that edge.
  std::ptrdiff_t reach(std::ptrdiff_t i, std::ptrdiff_t way, double side, double metres) const {
    std::ptrdiff_t j = i + way;
    while (std::abs(j - i) < kMostSteps && length(edge(j, side) - edge(i, side)) < metres) j += way;
    return j;
  }

  /// About the radians that an edge turns through, left and right alike.
  double turning(std::size_t first, std::size_t count, double side) const {
    const std::ptrdiff_t last = reach(static_cast<std::ptrdiff_t>(first + count), 1, side, width_);
    double total = 0;
    Vector before;
    for (std::ptrdiff_t i = reach(static_cast<std::ptrdiff_t>(first), -1, side, width_), next = 0;
         i < last; i = next) {
      next = reach(i, 1, side, width_ / 4);
      const Vector step = from_above(edge(next, side) - edge(i, side));
      if (length(step) < width_ / 4) continue;  // Past the end of a stage.
      if (before != Vector{}) total += length(unit(step) - before);
      before = unit(step);
    }
    return total;
  }

  void fair(std::size_t index, double steady_side, CentrePoint& point) const {
    const auto i = static_cast<std::ptrdiff_t>(index);
    const double span = steady_side == 0 ? 2 * width_ : width_ / 2;
    const std::ptrdiff_t behind = reach(i, -1, steady_side, span);
    const std::ptrdiff_t ahead = reach(i, 1, steady_side, span);
    const Vector left =
        left_of(unit(from_above(edge(ahead, steady_side) - edge(behind, steady_side))));
    const double sign = dot(point.to_left_edge, left) < 0 ? -1 : 1;
    const double half = used_[index] / 2;

    Vector centre = edge(i, steady_side) - left * (sign * steady_side * half);
    if (steady_side == 0) {
      const std::ptrdiff_t radius = std::min(i - behind, ahead - i);
      Vector sum;
      for (std::ptrdiff_t j = i - radius; j <= i + radius; ++j) sum = sum + edge(j, 0);
      const double aside = dot(sum * (1.0 / static_cast<double>(2 * radius + 1)) - centre, left);
      const double room = spans_[index] / 2 - half;
      centre = centre + left * std::clamp(aside, -room, room);
    }
    const double rise = sign * point.to_left_edge.y * 2 / spans_[index];
    centre.y = point.position.y + rise * dot(centre - point.position, left);
    point.left = std::max(dot(edge(i, sign) - centre, left) - half, 0.0);
    point.right = std::max(dot(centre - edge(i, -sign), left) - half, 0.0);
    point.position = centre;
    point.to_left_edge = (left + Vector{0, rise, 0}) * half;
  }

  const Polyline& points_;
  bool closed_;
  double width_;
  std::vector<double> spans_, used_;
};

/// Edges need not face each other squarely, and a file may have left and right swapped.
void add_square_widths(Polyline& points, double width) {
  std::size_t behind = 0, ahead = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto apart = [&](std::size_t j) { return gap_between(points[i], points[j]); };
    while (behind + 1 < i && apart(behind + 1) > width / 4) ++behind;
    while (ahead + 1 < points.size() && (ahead <= i || apart(ahead) < width / 4)) ++ahead;
    const Vector chord = points[ahead].position - points[behind].position;
    const Vector forward = unit(from_above(chord)), edge = points[i].to_left_edge;
    const double across = dot(edge, left_of(forward));
    const bool usable = std::abs(across) >= 1e-3 * width;
    const double half = usable ? std::abs(across) : length(from_above(edge));
    points[i].left += half;
    points[i].right += half;
    if (!usable) continue;
    const double gradient = chord.y / std::max(length(from_above(chord)), 1e-6);
    points[i].cross_slope =
        std::clamp((edge.y - gradient * dot(edge, forward)) / across, -2.0, 2.0);
  }
}

}  // namespace

bool run_side_by_side(const Polyline& a, const Polyline& b) {
  constexpr double kNarrowestRoad = 2.5;
  for (const auto& [own, other] : {std::pair{&a, &b}, {&b, &a}}) {
    std::size_t tried = 0, on_left = 0, on_right = 0;
    for (const EdgeMatch& match : edge_matches(*own, *other, tried)) {
      on_left += match.left > kNarrowestRoad;
      on_right += match.left < -kNarrowestRoad;
    }
    if (100 * std::max(on_left, on_right) < 85 * tried) return false;
  }
  return true;
}

Polyline pair_edges(const Polyline& a, Polyline b, bool closed) {
  std::size_t tried = 0;
  double agreement = 0;
  for (const EdgeMatch& match : edge_matches(a, b, tried)) agreement += match.agreement;
  if (agreement < 0) std::ranges::reverse(b);
  const auto nearest = [](const Polyline& line, const CentrePoint& to) {
    const auto gap = [&](const CentrePoint& point) { return gap_between(point, to); };
    return static_cast<std::size_t>(std::ranges::min_element(line, {}, gap) - line.begin());
  };
  // Where one edge of a stage is the longer, the road is only where both are.
  std::size_t j = nearest(b, a.front()), i = closed || j > 0 ? 0 : nearest(a, b.front());
  const std::size_t a_end = closed ? a.size() : a.size() - 1;
  const std::size_t b_end = closed ? j + b.size() : b.size() - 1;
  const auto span = [&](std::size_t on_a, std::size_t on_b) {
    return gap_between(a[on_a % a.size()], b[on_b % b.size()]);
  };

  // Each step goes along the edge that leaves the shorter way across, as when a strip is meshed.
  Polyline middle;
  const auto add_pair = [&] {
    const Vector own = a[i % a.size()].position, other = b[j % b.size()].position;
    const double half = length(from_above(own - other)) / 2;
    middle.push_back({lerp(own, other, 0.5), half, half, 0, (own - other) * 0.5});
  };
  for (std::size_t steps = 0; closed ? i < a_end || j < b_end : i < a_end && j < b_end; ++steps) {
    if (steps % 4 == 0) add_pair();
    ++(j == b_end || (i < a_end && span(i + 1, j) <= span(i, j + 1)) ? i : j);
  }
  if (!closed) add_pair();
  return middle;
}

void centre_between_edges(Polyline& points, bool closed, double width) {
  Polyline faired = thinned(BulgeRemover(points, closed, width).result(), 1e-6);
  if (faired.size() < std::min<std::size_t>(points.size(), 3)) return;
  add_square_widths(faired, width);
  points = std::move(faired);
}

std::vector<double> without_bulges(const std::vector<double>& widths,
                                   const std::vector<double>& along, double width) {
  const std::size_t size = widths.size(), legs = along.size() - 1;
  const bool closed = legs == size;
  std::vector<double> tapered = widths;
  const auto limit = [&](std::size_t leg, std::size_t from, std::size_t to) {
    tapered[to % size] =
        std::min(tapered[to % size], tapered[from % size] + kTaper * (along[leg + 1] - along[leg]));
  };
  for (int pass = 0; pass < 2; ++pass) {
    for (std::size_t leg = 0; leg < legs; ++leg) limit(leg, leg, leg + 1);
    for (std::size_t leg = legs; leg-- > 0;) limit(leg, leg + 1, leg);
  }
  std::vector<double> used = widths;
  const auto is_cut = [&](std::size_t i) { return tapered[i] < widths[i]; };
  for_each_run(size, closed, is_cut, [&](std::size_t first, std::size_t count) {
    double deepest = 0;
    for (std::size_t i = first; i < first + count; ++i)
      deepest = std::max(deepest, widths[i % size] - tapered[i % size]);
    for (std::size_t i = first; i < first + count && deepest > width / 5; ++i)
      used[i % size] = tapered[i % size];
  });
  return used;
}

}  // namespace pileup::import
