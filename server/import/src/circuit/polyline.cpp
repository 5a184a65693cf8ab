#include "circuit/polyline.h"

#include <algorithm>

namespace pileup::import {

CentrePoint blend(const CentrePoint& a, const CentrePoint& b, double t) {
  const auto mix = [t](double from, double to) { return from + (to - from) * t; };
  return {lerp(a.position, b.position, t),
          mix(a.left, b.left),
          mix(a.right, b.right),
          mix(a.cross_slope, b.cross_slope),
          lerp(a.to_left_edge, b.to_left_edge, t),
          a.line};
}

std::vector<double> distances_along(const Polyline& points, bool closed) {
  std::vector<double> along{0};
  for (std::size_t i = 1; i < points.size() + (closed ? 1 : 0); ++i)
    along.push_back(along.back() + gap_between(points[i - 1], points[i % points.size()]));
  return along;
}

double length_of(const Polyline& points, bool closed) {
  double total = 0;
  for (std::size_t i = closed ? 0 : 1; i < points.size(); ++i)
    total += length(points[i].position - points[(i + points.size() - 1) % points.size()].position);
  return total;
}

Polyline thinned(const Polyline& points, double gap) {
  Polyline kept;
  for (const CentrePoint& point : points) {
    if (kept.empty() || gap_between(kept.back(), point) >= gap) kept.push_back(point);
  }
  return kept;
}

Polyline evenly_spaced(const Polyline& points, double& step) {
  const std::vector<double> along = distances_along(points);
  const auto count = std::max<std::size_t>(8, static_cast<std::size_t>(along.back() / step));
  step = along.back() / static_cast<double>(count);

  Polyline spaced;
  for (std::size_t i = 0, next = 1; i <= count; ++i) {
    const double wanted = step * static_cast<double>(i);
    while (next + 1 < points.size() && along[next] < wanted) ++next;
    const double span = std::max(along[next] - along[next - 1], 1e-12);
    spaced.push_back(blend(points[next - 1], points[next], (wanted - along[next - 1]) / span));
  }
  return spaced;
}

void append_curve(Polyline& curve, const CentrePoint& from, Vector leaving, Vector arriving,
                  const CentrePoint& to, double step) {
  const Vector a = from.position, b = a + leaving, d = to.position, c = d - arriving;
  const int pieces = static_cast<int>(length(d - a) / step) + 1;
  for (int piece = 0; piece < pieces; ++piece) {
    const double t = static_cast<double>(piece) / pieces;
    const Vector middle = lerp(b, c, t);
    curve.push_back(blend(from, to, t));
    curve.back().position = lerp(lerp(lerp(a, b, t), middle, t), lerp(middle, lerp(c, d, t), t), t);
  }
}

void smooth(std::vector<double>& values, std::size_t radius, bool closed) {
  const std::size_t count = values.size();
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<double> rough = values;
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t reach = std::min(radius, closed ? count / 8 : std::min(i, count - 1 - i));
      double change = 0;  // Summing differences keeps a level road exactly level.
      for (std::size_t j = i + count - reach; j <= i + count + reach; ++j)
        change += rough[j % count] - rough[i];
      values[i] += change / static_cast<double>(2 * reach + 1);
    }
  }
}

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace pileup::import
