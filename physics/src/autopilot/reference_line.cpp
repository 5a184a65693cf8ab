#include "autopilot/reference_line.h"

#include <algorithm>
#include <limits>

#include "autopilot/handling.h"
#include "autopilot/obstacles.h"
#include "autopilot/racing_line.h"

namespace pileup::autopilot {
namespace {

constexpr double kStationSpacing = 2;
constexpr float kSmoothingS = 0.45F;
constexpr double kMaxStations = 1 << 20;
/// Far above any car's top speed, so that it never binds.
constexpr float kUnlimited = 1e4F;

float grip_under(Position position, const Ground* ground, std::vector<std::uint32_t>& scratch) {
  if (!ground) return 1;
  const auto hit = ground->cast_ray(position + Vec3{0, 1, 0}, {0, -1, 0}, 3);
  if (!hit) return 1;
  const Vec3 reach{0.05F, 0.05F, 0.05F};
  ground->overlap({hit->position - reach, hit->position + reach}, scratch);
  // Where boxes of verge and road overlap, the road's grip is the one to believe.
  float grip = 0.05F;
  for (const std::uint32_t id : scratch) grip = std::max(grip, ground->triangle(id, position).grip);
  return grip;
}

/// Metres of ground with no wall, straight on from `end`, less a car's length.
float run_off(const ReferencePoint& end, const Ground* ground) {
  constexpr float kStep = 4, kEnough = 160;
  float clear = 0;
  for (Position at = end.position; ground && clear < kEnough; clear += kStep) {
    const Position eye = at + Vec3{0, 1, 0};
    const auto next = ground->cast_ray(eye + end.forward * kStep, {0, -1, 0}, 2);
    if (!next || ground->cast_ray(eye, end.forward, kStep)) break;
    at = next->position;
  }
  return clear - kStep;
}

}  // namespace

ReferenceLine::ReferenceLine(const Route& route, const Ground* ground,
                             std::span<const LevelProp> props)
    : closed_(route.closed) {
  if (route.points.size() < 2) return;
  lay_stations(route);
  if (empty()) return;
  avoid_obstacles(ground, props);
  lay_racing_line(ground);
  plan_speeds(ground);
}

int ReferenceLine::wrap_outside(int index) const {
  if (!closed_) return std::clamp(index, 0, size() - 1);
  return (index % size() + size()) % size();
}

void ReferenceLine::lay_stations(const Route& route) {
  const auto& points = route.points;
  const std::size_t legs = closed_ ? points.size() : points.size() - 1;
  const auto after = [&](std::size_t leg) { return points[(leg + 1) % points.size()]; };
  const auto leg_length = [&](std::size_t leg) {
    return distance(points[leg].position, after(leg).position);
  };
  double total = 0;
  for (std::size_t leg = 0; leg < legs; ++leg) total += leg_length(leg);
  if (!(total >= 4 * kStationSpacing)) return;

  const int gaps = static_cast<int>(std::min(total / kStationSpacing, kMaxStations));
  spacing_ = static_cast<float>(total / gaps);
  per_metre_ = 1 / spacing_;
  std::vector<float> shifts;  // From the route's line to the middle of the road.
  std::size_t leg = 0;
  double leg_start = 0;
  for (int i = 0; i < (closed_ ? gaps : gaps + 1); ++i) {
    const double along = total * i / gaps;
    while (leg + 1 < legs && along >= leg_start + leg_length(leg)) leg_start += leg_length(leg++);
    const RoutePoint from = points[leg], to = after(leg);
    const auto t = static_cast<float>((along - leg_start) / std::max(leg_length(leg), 1e-9));
    const float left = from.left + (to.left - from.left) * t;
    const float right = from.right + (to.right - from.right) * t;
    stations_.push_back({lerp(from.position, to.position, t), {}, (left + right) / 2});
    shifts.push_back((right - left) / 2);
  }

  point_forward();
  // Surveyed widths are noisy, and their noise must not look like bends.
  constexpr int kBlur = 6;
  for (int i = 0; i < size(); ++i) {
    float shift = 0;
    for (int j = -kBlur; j <= kBlur; ++j) shift += shifts[wrap(i + j)] / (2 * kBlur + 1);
    ReferencePoint& station = stations_[i];
    station.position += right_of(station.forward) * shift;
    station.half_width = std::max(station.half_width - std::abs(shift - shifts[i]), 0.5F);
  }
  point_forward();
}

void ReferenceLine::point_forward() {
  for (int i = 0; i < size(); ++i)
    stations_[i].forward = level_direction((*this)[i + 2].position - (*this)[i - 2].position);
}

void ReferenceLine::avoid_obstacles(const Ground* ground, std::span<const LevelProp> props) {
  constexpr int kBlur = 2;
  const std::vector<Corridor> corridors = clear_corridors(*this, ground, props);
  for (int i = 0; i < size(); ++i) {
    float shift = 0;
    for (int j = i - kBlur; j <= i + kBlur; ++j)
      shift += (corridors[wrap(j)].left + corridors[wrap(j)].right) / (4 * kBlur + 2);
    stations_[i].position += right_of(stations_[i].forward) * shift;
    stations_[i].half_width = std::max((corridors[i].right - corridors[i].left) / 2, 0.5F);
  }
  point_forward();
}

void ReferenceLine::lay_racing_line(const Ground* ground) {
  const std::vector<float> offsets = racing_offsets(*this, ground);
  for (int i = 0; i < size(); ++i) stations_[i].line.offset = offsets[i];
  for (int i = 0; i < size(); ++i) {
    const auto at = [&](int step) { return (*this)[i + step].on_line(); };
    stations_[i].line.forward = level_direction(at(1) - at(-1));
    stations_[i].line.curvature = curvature_through(at(-2), at(0), at(2));
  }
  constexpr float kSharp = 1 / 120.0F, kNear = 300;
  int side = 0, away = 0;
  for (int step = (closed_ ? 2 * size() : size()) - 1; step >= 0; --step, ++away) {
    LinePoint& line = stations_[wrap(step)].line;
    if (std::abs(line.curvature) > kSharp) side = line.curvature > 0 ? 1 : -1, away = 0;
    line.next_bend = away < stations_in(kNear) ? side : 0;
  }
}

float ReferenceLine::mean_curvature(int index, int reach) const {
  const ReferencePoint &behind = (*this)[index - reach], &ahead = (*this)[index + reach];
  const float span = std::max(pileup::length(ahead.position - behind.position), spacing_);
  return pileup::length(ahead.forward - behind.forward) / span;
}

float ReferenceLine::bend_of_middle(int index) const {
  // A driver looks farther ahead the faster it goes, and so steers through a kink that is shorter
  // than that. A gentle bend is therefore measured over a longer stretch.
  float bend = mean_curvature(index, 2);
  for (int reach = 3; reach <= 10 && bend * square(static_cast<float>(reach) * spacing_) <
                                         kGravity * square(kSmoothingS);
       ++reach) {
    bend = mean_curvature(index, reach);
  }

  return bend;
}

// Tyres hold v^2 bend <= grip (g - v^2 crest), where bend and crest are curvatures.
float ReferenceLine::cornering_limit(int index, float bend, float grip) const {
  const ReferencePoint& here = (*this)[index];
  constexpr int kCrestReach = 5;
  const bool whole = closed_ || (index >= kCrestReach && index + kCrestReach < size());
  const float rise = (here.position - (*this)[index - kCrestReach].position).y -
                     ((*this)[index + kCrestReach].position - here.position).y;
  const float crest = whole ? std::max(rise, 0.0F) / square(kCrestReach * spacing_) : 0;
  return 1 / std::max(bend / grip + crest, 1 / kUnlimited);
}

void ReferenceLine::brake_for_bends(std::vector<float>& speeds, std::span<const float> grips,
                                    float share, float at_end) const {
  const std::vector<float> limits = speeds;
  if (!closed_) speeds.back() = at_end;
  // Backward from each bend; twice round a loop, for those just past its start.
  for (int step = (closed_ ? 2 * size() : size() - 1) - 1; step >= 0; --step) {
    const int i = wrap(step), next = wrap(i + 1);
    const float climb = (stations_[next].position - stations_[i].position).y * per_metre_;
    const float bend_share = std::min(speeds[next] / limits[i], 0.9F);
    const float tyres = share * grips[i] * std::sqrt(1 - square(bend_share));
    const float slowing = std::max(tyres + 1.2F * std::min(climb, 0.0F), 0.03F);
    speeds[i] = std::min(speeds[i], speeds[next] + 2 * slowing * spacing_);
  }
}

void ReferenceLine::plan_speeds(const Ground* ground) {
  std::vector<float> grips, middle, line;
  std::vector<std::uint32_t> scratch;
  for (int i = 0; i < size(); ++i) {
    // A route may be wider than its tarmac.
    grips.push_back(std::min(grip_under(stations_[i].position, ground, scratch),
                             grip_under(stations_[i].on_line(), ground, scratch)));
    middle.push_back(cornering_limit(i, bend_of_middle(i), grips[i]));
    line.push_back(cornering_limit(i, std::abs(stations_[i].line.curvature), grips[i]));
  }
  // A stage's finish line may be its last point, so it is crossed at a speed that can be lost
  // after.
  const float at_end = closed_ ? 0 : std::max(run_off(stations_.back(), ground), 3.0F);
  brake_for_bends(middle, grips, kBrakingShare, at_end);
  brake_for_bends(line, grips, kLineBrakingShare, at_end);
  for (int i = 0; i < size(); ++i) {
    stations_[i].speed_squared = middle[i];
    stations_[i].grip = grips[i];
    stations_[i].line.speed_squared = line[i];
  }
}

int ReferenceLine::nearest(Position position, Vec3 facing) const {
  constexpr int kRun = 16;
  constexpr float kWrongWayCost = 8;  // Metres, for a station at right angles to `facing`.
  const auto away = [&](int i) { return pileup::length(stations_[i].position - position); };
  const auto cost = [&](int i) {
    return away(i) + kWrongWayCost * (1 - dot(stations_[i].forward, facing));
  };
  int best = 0;
  float least = std::numeric_limits<float>::max();
  const auto consider = [&](int i) {
    if (const float c = cost(i); c < least) best = i, least = c;
  };
  for (int i = 0; i < size(); i += kRun) consider(i);
  for (int first = 0; first < size(); first += kRun) {
    if (away(first) - 1.5F * kRun * spacing_ > least) continue;
    for (int i = first; i < std::min(first + kRun, size()); ++i) consider(i);
  }
  return best;
}

}  // namespace pileup::autopilot
