#include "ui/race_aids.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

/// In metres: how far behind, to the side, and above or below a rival is pointed at.
constexpr float kArrowsBehind = 14, kArrowsAside = 9, kArrowsAbove = 3;
constexpr float kWrongWaySpeed = 3;

/// Of the nearest stretch of the route; zero if there is none.
Vec3 course_direction(const Route& route, Position place) {
  const std::vector<RoutePoint>& points = route.points;
  Vec3 direction;
  float nearest = INFINITY;
  for (std::size_t i = route.closed ? 0 : 1; i < points.size(); ++i) {
    const Position from = points[(i + points.size() - 1) % points.size()].position;
    const Vec3 along = points[i].position - from, offset = place - from;
    const float share =
        std::clamp(dot(offset, along) / (length_squared(along) + 1e-9F), 0.0F, 1.0F);
    if (const float away = length_squared(offset - along * share); away < nearest) {
      nearest = away;
      direction = along;
    }
  }
  return normalised(direction, {});
}

}  // namespace

void SplitTimer::update(const Scene& scene, PlayerId player) {
  const Standing* row = scene.standing(player);
  if (player != player_ || scene.round.number != round_ || row == nullptr) *this = {};
  player_ = player;
  round_ = scene.round.number;
  if (row == nullptr) return;
  if (row->laps != laps_) note_lap(*row);

  // The server tells of a gate only after the player has seen it go by, so it is timed here.
  const SceneCar* car = scene.car_of(player);
  const std::int32_t next = row->next_checkpoint;
  if (car == nullptr || next <= 0 || next >= std::ssize(scene.level->checkpoints)) return;
  const Checkpoint& gate = scene.level->checkpoints[next];
  const Vec3 offset = car->pose.position - gate.position;
  const GateApproach now{next, scene.tick, dot(offset, heading_direction(gate.heading))};
  const GateApproach last = std::exchange(approach_, now);
  if (last.checkpoint != next || last.past >= 0 || now.past < 0 || length(offset) > 2 * gate.width)
    return;
  const double tick =
      std::lerp(last.tick, now.tick, static_cast<double>(last.past / (last.past - now.past)));
  lap_[next] = (tick - row->lap_start_tick) / scene.tick_rate;
  if (const auto best = best_.find(next); best != best_.end()) split_ = lap_[next] - best->second;
}

void SplitTimer::note_lap(const Standing& row) {
  laps_ = row.laps;
  if (best_lap_s_ > 0) split_ = row.last_lap_s - best_lap_s_;
  if (std::exchange(best_lap_s_, row.best_lap_s) != row.best_lap_s) best_ = lap_;
  lap_.clear();
}

bool goes_wrong_way(const Scene& scene, const SceneCar& car) {
  // Straight lines between checkpoints would cry wolf in every hairpin, so it takes a route.
  const Vec3 course = course_direction(scene.level->route, car.pose.position);
  return dot(car.velocity, course) < -kWrongWaySpeed &&
         dot(rotate(car.pose.rotation, {0, 0, 1}), course) < -0.5F;
}

std::vector<CarAlongside> cars_alongside(const Scene& scene, const SceneCar& car) {
  std::vector<CarAlongside> found;
  for (const SceneCar& other : scene.cars) {
    const Vec3 offset = rotate(inverse(car.pose.rotation), other.pose.position - car.pose.position);
    const float lengths = (scene.specs[car.spec].size.z + scene.specs[other.spec].size.z) / 2;
    if (other.id == car.id || other.ghost || offset.z > lengths / 2 || offset.z < -kArrowsBehind ||
        std::abs(offset.x) > kArrowsAside || std::abs(offset.y) > kArrowsAbove)
      continue;
    found.push_back({offset, offset.z > -lengths});
  }
  return found;
}

std::vector<const Standing*> order_rows(const Scene& scene, PlayerId player, std::size_t count) {
  const std::vector<Standing>& all = scene.standings;
  count = std::min(count, all.size());
  const auto own =
      static_cast<std::size_t>(std::ranges::find(all, player, &Standing::player) - all.begin());
  const std::size_t first =
      own == all.size() ? 0 : std::min(own - std::min(own, count / 2), all.size() - count);
  std::vector<const Standing*> rows;
  for (std::size_t i = 0; i < count; ++i) rows.push_back(&all[i == 0 ? 0 : first + i]);
  return rows;
}

std::string gap_text(const Scene& scene, const Standing& row, const Standing& from) {
  if (scene.round.laps == 0) {
    const bool timed = row.best_lap_s > 0 && from.best_lap_s > 0;
    return timed ? fmt::format("{:+.3f}", row.best_lap_s - from.best_lap_s) : "";
  }
  if (row.finished && from.finished) return fmt::format("{:+.3f}", row.finish_s - from.finish_s);
  if (row.gap_s == from.gap_s) return "";
  // Two gaps are not measured at one instant, so just after a pass they may disagree with the
  // order.
  const double gap = std::abs(row.gap_s - from.gap_s);
  return (row.place < from.place ? "-" : "+") +
         (gap < 60 ? fmt::format("{:.1f}", gap) : clock_text(gap));
}

}  // namespace pileup::viewer::ui
