#include "circuit/loops.h"

#include <algorithm>

#include "plan_index.h"

namespace pileup::import {
namespace {

constexpr double kMaxLapSamples = 200'000;
/// Bounds the time that thousands of short laps can take. The first ones are enough to judge by.
constexpr std::size_t kMaxLapPairs = 20'000'000;

/// The way ahead at one end of the points, taken over `span` metres since close ones are noisy.
template <class Iterator>
Vector way_from(Iterator first, Iterator last, double span) {
  const Iterator far = std::find_if(first + 1, last - 1, [&](const CentrePoint& point) {
    return gap_between(*first, point) >= span;
  });
  return unit(step_from_above(*first, *far));
}

Vector way_at(const Polyline& samples, std::size_t i) {
  return unit(step_from_above(samples[i - std::min<std::size_t>(i, 2)],
                              samples[std::min(i + 2, samples.size() - 1)]));
}

/// For each sample, how many samples later the line next passes it going the same way; or 0.
std::vector<std::size_t> lap_sizes(const Polyline& samples, const LapTolerance& tolerance) {
  constexpr std::size_t kShortestLap = 16, kOnePass = 5;  // In samples.
  PlanIndex index(tolerance.sideways);
  for (std::size_t i = 0; i < samples.size(); ++i) index.add(samples[i].position, i);
  std::vector<std::size_t> sizes(samples.size());
  std::size_t pairs = 0;
  for (std::size_t i = 0; i < samples.size() && pairs < kMaxLapPairs; ++i) {
    const auto gap = [&](std::size_t j) { return gap_between(samples[i], samples[j]); };
    std::size_t first = samples.size();
    index.near(samples[i].position, [&](std::size_t j) {
      ++pairs;
      if (j >= i + kShortestLap && j < first && gap(j) < tolerance.sideways &&
          std::abs(samples[j].position.y - samples[i].position.y) < tolerance.height &&
          dot(way_at(samples, i), way_at(samples, j)) > 0.8) {
        first = j;
      }
    });
    std::size_t nearest = first;
    for (std::size_t j = first; j < std::min(first + kOnePass, samples.size()); ++j)
      nearest = gap(j) < gap(nearest) ? j : nearest;
    if (nearest + 1 < samples.size()) sizes[i] = nearest - i;
  }
  return sizes;
}

}  // namespace

bool trim_overrun(Polyline& points, double width) {
  const Vector ahead = way_from(points.begin(), points.end(), width / 4);
  const auto is_past_start = [&](std::size_t i) {
    const Vector offset = points[i].position - points[0].position;
    const double along = dot(offset, ahead);
    if (length(offset) < 1e-4 * width) return true;
    return along >= 0 && along < 8 * width && std::abs(dot(offset, left_of(ahead))) < width / 2 &&
           std::abs(offset.y) < width / 4 + along / 8 &&
           dot(step_from_above(points[i - 1], points[i]), ahead) > 0;
  };
  std::size_t kept = points.size();
  while (kept > 1 && is_past_start(kept - 1)) --kept;
  if (kept == points.size() || kept < 3) return false;
  points.resize(kept);
  return true;
}

bool ends_meet(const Polyline& points, double width) {
  if (points.size() < 3) return false;
  double longest = 0, total = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double step = gap_between(points[i - 1], points[i]);
    longest = std::max(longest, step);
    total += step;
  }
  const Vector gap = step_from_above(points.back(), points.front());
  const double rise = std::abs(points.back().position.y - points.front().position.y);
  if (rise > 0.3 * length(gap) + width / 10) return false;
  const double leaving = dot(unit(gap), way_from(points.begin(), points.end(), width / 4));
  const double arriving = -dot(unit(gap), way_from(points.rbegin(), points.rend(), width / 4));
  if (leaving > 0.7 && arriving > 0.7)
    return length(gap) <= std::max({3 * longest, 4 * width, total / 50});
  // Sparse corners meet at an angle, but so do the ends of a stage that doubles back.
  return length(gap) <= 1.5 * longest && leaving > -0.8 && arriving > -0.8 &&
         (length(gap) > 2 * width || leaving + arriving > 0.7);
}

double keep_one_lap(Polyline& points, const LapTolerance& tolerance) {
  const std::vector<double> along = distances_along(points);
  double step = tolerance.sideways / 2;
  if (!(step > 1e-4 && along.back() > 16 * step && along.back() < kMaxLapSamples * step)) return 0;
  const Polyline samples = evenly_spaced(points, step);
  const std::vector<std::size_t> sizes = lap_sizes(samples, tolerance);
  std::vector<double> found(sizes.begin(), sizes.end());
  std::erase(found, 0);
  if (found.empty()) return 0;

  // A lap through the pits, or with a spin in it, is longer or shorter than the usual one.
  const double usual = median(found);
  const auto is_usual = [&](std::size_t size) {
    return size > 0 && std::abs(static_cast<double>(size) - usual) <= 2 + usual / 50;
  };
  const auto overlap = static_cast<double>(std::ranges::count_if(sizes, is_usual));
  auto start = static_cast<std::size_t>(std::ranges::find_if(sizes, is_usual) - sizes.begin());
  const auto after_one_lap = static_cast<double>(samples.size() - start - sizes[start]);
  if (overlap * step < tolerance.least_overlap || 2 * overlap < std::min(usual, after_one_lap))
    return 0;
  // The second lap has no standing start, and does not come out of the pit lane.
  if (is_usual(sizes[start + sizes[start]])) start += sizes[start];

  // Two passes never agree, so their difference is spread round the lap.
  const Vector ahead = way_at(samples, start);
  Vector drift = samples[start + sizes[start]].position - samples[start].position;
  const double lap = step * static_cast<double>(sizes[start]) - dot(drift, ahead);
  drift = drift - ahead * dot(drift, ahead);
  const double from = *std::ranges::lower_bound(along, step * (static_cast<double>(start) - 0.5));
  Polyline kept;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (along[i] < from || along[i] > from + lap - step / 2) continue;
    kept.push_back(points[i]);
    kept.back().position = points[i].position - drift * ((along[i] - from) / lap);
  }
  if (kept.size() < 3) return 0;
  points = std::move(kept);
  return 1 + overlap / usual;
}

}  // namespace pileup::import
