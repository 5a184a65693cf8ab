#include "circuit/tracing.h"

#include <algorithm>

namespace pileup::import {
namespace {

constexpr std::size_t kMaxFilterRadius = 100;  // In points.

/// How many points on each side of `i` it takes to get `metres` away on one of them.
std::size_t radius_for(const Polyline& points, std::size_t i, double metres) {
  const std::size_t most = std::min({i, points.size() - 1 - i, kMaxFilterRadius});
  std::size_t radius = std::min<std::size_t>(most, 1);
  while (radius < most && gap_between(points[i], points[i - radius]) < metres &&
         gap_between(points[i], points[i + radius]) < metres) {
    ++radius;
  }
  return radius;
}

/// Drops each short burst of points that leaps far off the line, which then goes on as before.
void drop_wild_fixes(Polyline& points) {
  constexpr double kLeap = 25;
  constexpr std::size_t kLongestBurst = 3;
  Polyline kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t next = i + 1;
         kept.size() >= 2 && next <= i + kLongestBurst && next + 1 < points.size(); ++next) {
      const double out = gap_between(kept.back(), points[i]);
      const double back = gap_between(points[next - 1], points[next]);
      const Vector before = step_from_above(kept[kept.size() - 2], kept.back());
      const Vector after = step_from_above(points[next], points[next + 1]);
      const double leap = std::min(out, back);
      // A hairpin at the end of a straight comes back too, but going the other way.
      const bool goes_on = dot(before, after) > 0 || leap > 20 * (length(before) + length(after));
      if (leap > kLeap && leap > 1.5 * gap_between(kept.back(), points[next]) &&
          leap > length(before) + length(after) && goes_on &&
          (next == i + 1 || leap > 10 * length(before))) {
        i = next;
        break;
      }
    }
    kept.push_back(points[i]);
  }
  points = std::move(kept);
}

void drop_wild_heights(Polyline& points) {
  const Polyline raw = points;
  for (std::size_t i = 0; raw.size() >= 5 && i < raw.size(); ++i) {
    const std::size_t first = std::clamp<std::size_t>(i, 2, raw.size() - 3) - 2;
    std::vector<double> heights;
    for (std::size_t j = first; j < first + 5; ++j) heights.push_back(raw[j].position.y);
    const double usual = median(heights);
    const double run = gap_between(raw[first], raw[first + 4]);
    if (std::abs(raw[i].position.y - usual) > 10 + 0.15 * run) points[i].position.y = usual;
  }
}

/// The standard deviation of the points about their line, or 0 if they show no noise. Noise puts
/// neighbours on opposite sides about three times in four, and bends put them on the same side.
double jitter_of(const Polyline& points) {
  constexpr std::size_t kFewestPoints = 30;
  constexpr double kWorstFix = 10;
  if (points.size() < kFewestPoints) return 0;
  std::vector<double> changes;
  std::size_t flips = 0;
  double before = 0;
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const std::size_t radius = radius_for(points, i, 15);
    const Vector ahead = unit(step_from_above(points[i - radius], points[i + radius]));
    const Vector in = step_from_above(points[i - 1], points[i]);
    const Vector across = step_from_above(points[i - 1], points[i + 1]);
    const double share = std::clamp(dot(in, ahead) / std::max(dot(across, ahead), 1e-9), 0.0, 1.0);
    const double aside = dot(in - across * share, left_of(ahead));
    flips += aside * before < 0;
    changes.push_back(std::abs(aside - before));
    before = aside;
  }
  // Each change has five times the variance of a point, and half are within 0.6745 deviations.
  const double deviation = median(changes) / (0.6745 * std::sqrt(5.0));
  return 2 * flips > changes.size() && deviation < kWorstFix ? deviation : 0;
}

/// A Savitzky-Golay filter: it fits parabolas, so unlike a mean it does not cut corners.
void filter_jitter(Polyline& points, double metres) {
  const Polyline rough = points;
  for (std::size_t i = 0; i < rough.size(); ++i) {
    const std::size_t radius = radius_for(rough, i, metres);
    const auto m = static_cast<double>(radius);
    Vector sum;
    double weights = 0;
    for (std::size_t j = i - radius; j <= i + radius; ++j) {
      const double k = static_cast<double>(j) - static_cast<double>(i);
      const double weight = 3 * m * m + 3 * m - 1 - 5 * k * k;
      sum = sum + (rough[j].position - rough[i].position) * weight;
      weights += weight;
    }
    points[i].position = rough[i].position + sum * (1 / weights);
  }
}

struct CurveKnot {
  CentrePoint point;
  Vector direction;  ///< Level, with unit length.
};

std::vector<CurveKnot> curve_knots(const Polyline& points, bool closed, double width) {
  constexpr double kAlwaysStraight = 100, kNeverStraight = 25, kSharpCosine = 0.64;
  constexpr double kCornerCut = 1.5;  // How far inside a gentle corner the curve may pass.
  const std::size_t count = points.size(), legs = closed ? count : count - 1;
  const auto before = [&](std::size_t i) { return i > 0 ? i - 1 : closed ? legs - 1 : 0; };
  const auto after = [&](std::size_t i) { return i + 1 < legs ? i + 1 : closed ? 0 : i; };
  const auto leg = [&](std::size_t i) {
    return step_from_above(points[i], points[(i + 1) % count]);
  };
  const auto cosine = [&](std::size_t a, std::size_t b) { return dot(unit(leg(a)), unit(leg(b))); };
  const auto is_straight = [&](std::size_t i) {
    const double size = length(leg(i));
    return size > kAlwaysStraight ||
           (size > kNeverStraight &&
            (size > 2.5 * std::min(length(leg(before(i))), length(leg(after(i)))) ||
             std::min(cosine(before(i), i), cosine(i, after(i))) < kSharpCosine));
  };

  std::vector<CurveKnot> knots;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t a = before(i), b = std::min(i, legs - 1);
    const double in = length(leg(a)), out = length(leg(b)), turn = cosine(a, b);
    const int straights = is_straight(a) + is_straight(b);
    if (a != b && (straights == 2 || (straights == 1 && turn < kSharpCosine))) {
      const double half_sine = std::sqrt(std::max(1 - turn, 1e-12) / 2);
      const double half_tangent = half_sine / std::sqrt(std::max(1 + turn, 1e-12) / 2);
      const double cut = std::min(
          {0.45 * in, 0.45 * out, std::max(width * half_tangent, 2 * kCornerCut / half_sine)});
      knots.push_back({blend(points[i], points[a], cut / in), unit(leg(a))});
      knots.push_back({blend(points[i], points[(i + 1) % count], cut / out), unit(leg(b))});
    } else if (straights > 0) {
      knots.push_back({points[i], unit(leg(is_straight(a) ? a : b))});
    } else {
      knots.push_back({points[i], unit(unit(leg(a)) * out + unit(leg(b)) * in)});
    }
  }
  return knots;
}

/// Like smooth(), but it leaves no noise at the ends of a stage.
std::vector<double> smoothed_to_ends(std::vector<double> values, std::size_t radius, bool closed) {
  const std::size_t padding = closed ? 0 : 2 * radius;
  for (int end = 0; end < 2 && !closed; ++end) {
    const std::size_t count = std::min(radius, values.size());
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) sum += values[values.size() - 1 - i];
    values.insert(values.end(), padding, sum / static_cast<double>(count));
    std::ranges::reverse(values);
  }
  smooth(values, radius, closed);
  const auto cut = static_cast<std::ptrdiff_t>(padding);
  return {values.begin() + cut, values.end() - cut};
}

std::size_t points_in(const Polyline& curve, double metres) {
  const double step = distances_along(curve).back() / static_cast<double>(curve.size() - 1);
  return static_cast<std::size_t>(std::clamp(metres / std::max(step, 1e-3), 1.0, 200.0));
}

}  // namespace

void drop_tangles(Polyline& points, double metres) {
  Polyline kept;
  for (const CentrePoint& point : points) {
    while (kept.size() >= 2) {
      const Vector in = step_from_above(kept[kept.size() - 2], kept.back());
      const Vector out = step_from_above(kept.back(), point);
      if (std::min(length(in), length(out)) > metres || dot(unit(in), unit(out)) > -0.3) break;
      kept.pop_back();
    }
    if (kept.empty() || gap_between(kept.back(), point) > 1e-3) kept.push_back(point);
  }
  points = std::move(kept);
}

void remove_gps_noise(Polyline& points, double width) {
  points = thinned(points, 1e-3);
  drop_wild_fixes(points);
  drop_wild_heights(points);
  if (const double jitter = jitter_of(points); jitter > 0.05) {
    for (int pass = 0; pass < 2; ++pass) filter_jitter(points, 12 + 12 * jitter);
    points = thinned(points, std::min(2 + 4 * jitter, 12.0));
  }
  drop_tangles(points, width / 2);
}

Polyline curve_along(const Polyline& points, bool closed, double width) {
  const std::vector<CurveKnot> knots = curve_knots(points, closed, width);
  double step = std::max(width / 10, length_of(points, closed) / 100'000);
  Polyline curve;
  for (std::size_t i = 0; i + (closed ? 0 : 1) < knots.size(); ++i) {
    const CurveKnot &from = knots[i], &to = knots[(i + 1) % knots.size()];
    const double handle = gap_between(from.point, to.point) / 3;
    const Vector climb{0, (to.point.position.y - from.point.position.y) / 3, 0};
    append_curve(curve, from.point, from.direction * handle + climb, to.direction * handle + climb,
                 to.point, step / 2);
  }
  curve.push_back((closed ? knots.front() : knots.back()).point);
  curve = evenly_spaced(curve, step);
  if (closed) curve.pop_back();
  return curve;
}

void smooth_heights(Polyline& curve, bool closed) {
  constexpr double kTightestCrest = 600;  // Its radius. At 55 m/s a car keeps half its weight.
  constexpr double kShortestSpan = 20, kLongestSpan = 160;
  std::vector<double> raw, heights;
  for (const CentrePoint& point : curve) raw.push_back(point.position.y);
  const std::size_t reach = points_in(curve, 10), size = raw.size();
  const double run = gap_between(curve[0], curve[1]) * static_cast<double>(reach);
  bool gentle = false;
  for (double span = kShortestSpan; span <= kLongestSpan && !gentle; span *= 1.4) {
    heights = smoothed_to_ends(raw, points_in(curve, span), closed);
    gentle = true;
    for (std::size_t i = 0; i + (closed ? 0 : 2 * reach) < size; ++i) {
      const double bend =
          heights[i] - 2 * heights[(i + reach) % size] + heights[(i + 2 * reach) % size];
      gentle &= std::abs(bend) * kTightestCrest <= run * run;
    }
  }
  for (std::size_t i = 0; i < size; ++i) curve[i].position.y = heights[i];
}

void smooth_cross_slopes(Polyline& middle, bool closed) {
  constexpr double kNoise = 0.015, kSteepestBank = 0.7;
  std::vector<double> raw;
  for (const CentrePoint& point : middle)
    raw.push_back(point.to_left_edge.y / std::max(point.left, 0.1));
  const std::vector<double> slopes = smoothed_to_ends(raw, points_in(middle, 40), closed);
  double squares = 0;
  for (std::size_t i = 0; i < raw.size(); ++i)
    squares += (raw[i] - slopes[i]) * (raw[i] - slopes[i]);
  const bool noisy = squares > kNoise * kNoise * static_cast<double>(raw.size());
  for (std::size_t i = 0; i < raw.size(); ++i) {
    middle[i].to_left_edge.y =
        noisy ? 0 : std::clamp(slopes[i], -kSteepestBank, kSteepestBank) * middle[i].left;
  }
}

}  // namespace pileup::import
