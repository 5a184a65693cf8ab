#include "round/course.h"

#include <algorithm>

namespace pileup::game {
namespace {

constexpr float kGateSpacing = 60;
constexpr float kGateVerge = 8;     ///< On each side of the road, for gates made from a route.
constexpr float kStageRunOff = 25;  ///< From such a gate to either end of a stage.

/// Along the route, the least from a gate to the road that bridges it, and the most that skip_to()
/// goes.
constexpr float kBridgeApart = 30, kLongestSkip = 150;

}  // namespace

Course::Course(const Level& level, const RoadMap& map)
    : map_(&map), closed_(level.route.points.empty() || level.route.closed) {
  if (level.checkpoints.size() >= 2) {
    for (const Checkpoint& gate : level.checkpoints)
      add_gate(gate, map.distance_along(gate.position));
    return;
  }
  if (map.route_length() == 0) return;
  const float first = closed_ ? 0 : std::min(kStageRunOff, map.route_length() / 4);
  const float span = map.route_length() - 2 * first;
  const int gaps = std::max(static_cast<int>(span / kGateSpacing), 4);
  for (int i = 0; i < (closed_ ? gaps : gaps + 1); ++i) {
    const float along = first + span * static_cast<float>(i) / static_cast<float>(gaps);
    const Spawn middle = map.place(along);
    const float half_road = pileup::length(map.place(along, 1).position - middle.position);
    add_gate({middle.position, middle.heading, 2 * (half_road + kGateVerge)}, along);
  }
}

void Course::add_gate(const Checkpoint& checkpoint, float along) {
  gates_.push_back(
      {checkpoint.position, heading_direction(checkpoint.heading), checkpoint.width / 2, along});
}

float Course::length() const {
  if (map_->route_length() > 0) return map_->route_length();
  float total = 0;
  for (std::uint32_t i = 0; i < count(); ++i) {
    total += pileup::length(gates_[i].position - before(i).position);
  }
  return total;
}

std::optional<float> Course::crossing(std::uint32_t gate, Position from, Position to) const {
  const auto& [position, forward, half_width, along] = gates_[gate];
  const float past = dot(to - position, forward);
  if (past < 0) return {};
  const float short_of = -dot(from - position, forward);
  if (short_of <= 0) return {};
  const float share = short_of / (short_of + past);
  const Vec3 offset = lerp(from, to, share) - position;
  const float aside = std::abs(offset.x * forward.z - offset.z * forward.x);
  const float leeway = 4 + aside / 2;  // For the sides of a banked road.
  if (aside > half_width || offset.y - 1 < -leeway) return {};
  if (offset.y - 1 <= leeway || map_->route_length() == 0) return share;
  // Higher up, a car is in the air unless another stretch of the road passes there.
  const float nearest = map_->distance_along(to);
  const bool on_bridge = std::abs(limits_.ahead(along, nearest)) > kBridgeApart &&
                         std::abs(map_->place(nearest).position.y - to.y) < 4;
  return on_bridge ? std::nullopt : std::optional(share);
}

bool Course::cuts(LapProgress& progress, Position from, Position to) const {
  if (!progress.lap_began_s || map_->route_length() == 0) return false;
  if (!progress.road) progress.road = RoadContact{earned_distance(progress, to), to};
  const bool at_gate = crossing(progress.next_gate, from, to).has_value();
  return limits_.cut(*progress.road, to, gates_[progress.next_gate].along, at_gate);
}

void Course::skip_to(LapProgress& progress, float along) const {
  if (!progress.lap_began_s) return;
  for (const std::uint32_t finish = closed_ ? 0 : count() - 1; progress.next_gate != finish;
       ++progress.gates_passed) {
    const float beyond = limits_.ahead(gates_[progress.next_gate].along, along);
    if (beyond < -1 || beyond > kLongestSkip) return;
    progress.next_gate = (progress.next_gate + 1) % count();
  }
}

Passage Course::follow(LapProgress& progress, Position position, double now_s, bool strict,
                       bool limits) const {
  const std::optional<Position> from = progress.last;
  const double from_s = progress.last_s;
  progress.last = position;
  progress.last_s = now_s;
  Passage passage{progress.next_gate};
  if (!from) progress.road.reset();
  if (!from || empty()) return passage;
  if (limits && cuts(progress, *from, position)) {
    if (!strict) progress = {position, now_s, 0, progress.gates_passed};
    return {.cut = true};
  }

  const auto time_at = [&](float share) { return from_s + (now_s - from_s) * share; };
  const std::uint32_t finish = closed_ ? 0 : count() - 1;
  for (std::uint32_t passed = 0; passed + 1 < count(); ++passed) {
    const std::uint32_t gate = progress.next_gate;
    const auto share = crossing(gate, *from, position);
    if (!share) break;
    if (gate == finish && progress.lap_began_s) {
      passage.at_s = time_at(*share);
      passage.lap_s = passage.at_s - *progress.lap_began_s;
      progress.lap_began_s.reset();
    }
    if (gate == 0) {
      progress.lap_began_s = time_at(*share);
      progress.road.reset();
    }
    progress.next_gate = gate + 1 < count() ? gate + 1 : 0;
    ++progress.gates_passed;
    ++passage.gates;
    if (!crossing(progress.next_gate, *from, position)) return passage;
  }

  if (progress.next_gate != 0 && !strict) {
    if (const auto share = crossing(0, *from, position)) {
      progress.lap_began_s = time_at(*share);
      progress.road.reset();
      progress.next_gate = 1;
      if (passage.gates == 0) passage = {.first_gate = 0, .gates = 1};
      return passage;
    }
  }
  const std::uint32_t after = progress.next_gate + 1 < count() ? progress.next_gate + 1 : 0;
  passage.missed_gate =
      (strict || progress.lap_began_s) && count() > 2 && crossing(after, *from, position);
  return passage;
}

double Course::advance(const LapProgress& progress) const {
  if (empty() || !progress.last) return progress.gates_passed;
  const double left = distance(*progress.last, gates_[progress.next_gate].position);
  return progress.gates_passed + kGateSpacing / (kGateSpacing + left + 1);
}

float Course::earned_distance(const LapProgress& progress, Position position) const {
  const float start = before(progress.next_gate).along;
  float end = gates_[progress.next_gate].along;
  if (end <= start) end = closed_ ? end + map_->route_length() : start;
  const int steps = std::clamp(static_cast<int>((end - start) / 2), 1, 256);
  float best = start;
  double least = 1e30;
  for (int i = 0; i < steps; ++i) {
    const float along = start + (end - start) * static_cast<float>(i) / static_cast<float>(steps);
    const double away = distance(map_->place(along).position, position);
    if (away < least) best = along, least = away;
  }
  const std::optional<RoadContact>& road = progress.road;
  return road && road->strayed > 0 ? best + std::min(limits_.ahead(best, road->along), 0.0F) : best;
}

Spawn Course::last_gate(const LapProgress& progress) const {
  const TimingGate& gate = before(progress.next_gate);
  return {gate.position, heading_of(gate.forward)};
}

}  // namespace pileup::game
