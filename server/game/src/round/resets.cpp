#include "round/resets.h"

namespace pileup::game {
namespace {

// In metres.
constexpr float kResetSetback = 6, kFarFromLap = 150;
constexpr float kRunUp = 200, kGapSight = 60, kGapStep = 3, kPastGap = 15;

}  // namespace

std::optional<float> Resets::along_for(const Player& player) const {
  const LapProgress& progress = player.entry.progress;
  if (state_.map.route_length() == 0 || (!progress.lap_began_s && !state_.course.closed()))
    return {};
  const Position position = state_.world.cars().motion(player.entry.car).position;
  return progress.lap_began_s && !gives_up_lap(player)
             ? state_.course.earned_distance(progress, position)
             : state_.map.distance_along(position);
}

bool Resets::gives_up_lap(const Player& player) const {
  const LapProgress& progress = player.entry.progress;
  if (state_.policy.resets == ResetRule::kEarned || !progress.lap_began_s ||
      state_.map.route_length() == 0)
    return false;
  const Position position = state_.world.cars().motion(player.entry.car).position;
  const float behind = state_.course.earned_distance(progress, position);
  return distance(state_.map.place(behind).position, position) >= kFarFromLap;
}

std::optional<Resets::Gap> Resets::gap_at(float along, Position car) const {
  const auto paved = [&](float at) {
    const Position above = state_.map.place(at).position + Vec3{0, 10, 0};
    return state_.world.ground().cast_ray(above, {0, -1, 0}, 13).has_value();
  };
  const bool fell = car.y < state_.map.place(along).position.y - 3;
  Gap gap{.begin = fell ? along - kGapSight : along, .fell_in = fell};
  while (gap.begin < along + kGapSight && paved(gap.begin)) gap.begin += kGapStep;
  gap.end = gap.begin;
  while (gap.end < gap.begin + 2 * kGapSight && !paved(gap.end)) gap.end += kGapStep;
  if (gap.begin >= along + kGapSight || !paved(gap.end)) return {};
  return gap;
}

bool Resets::fell_twice(const Player& player, const Gap& gap) {
  const std::optional<float>& before = player.entry.fell_at;
  return gap.fell_in && before && std::abs(*before - gap.end) < kGapSight;
}

std::optional<Spawn> Resets::spot_for(const Player& player) {
  const CarId car = player.entry.car;
  const std::uint32_t spec = state_.world.cars().spec_index(car);
  const CarMotion motion = state_.world.cars().motion(car);
  const LapProgress& progress = player.entry.progress;
  const bool earned = state_.policy.resets == ResetRule::kEarned;

  if (const std::optional<float> along = along_for(player)) {
    float start = *along - kResetSetback;
    // A car that could not clear a gap with a run-up may be too slow ever to.
    if (const std::optional<Gap> gap = gap_at(*along, motion.position))
      start = fell_twice(player, *gap) ? gap->end + kPastGap : gap->begin - kRunUp;
    if (const auto spot = spawns_.free_on_route(start, spec, car)) return spot;
  } else if (state_.map.route_length() > 0) {
    return spawns_.front_free(spec, car);
  }
  if (earned && progress.lap_began_s) {
    return state_.world.cars().free_spot(state_.course.last_gate(progress), spec, car);
  }

  // A second reset in the same place means that the place itself is the trap.
  const auto& last = player.entry.last_reset;
  const bool trapped = !earned && last && distance(*last, motion.position) < 12;
  if (!trapped && !state_.off_the_world(motion.position)) {
    if (const auto below = state_.world.ground().cast_ray(motion.position, {0, -1, 0}, 10)) {
      const Spawn here{below->position, heading_of(motion.forward)};
      if (const auto spot = state_.world.cars().free_spot(here, spec, car)) return spot;
    }
  }
  return spawns_.front_free(spec, car);
}

bool Resets::ask(Player& player) {
  if (!player.entry.car || state_.policy.resets == ResetRule::kNone || state_.held(player) ||
      !state_.lobby.allow(player.entry.resets, state_.lobby.rules.reset_interval_s)) {
    return false;
  }
  std::optional<Spawn> spot = spot_for(player);
  if (spot) spot = review_(player, *spot);
  if (!spot) return false;
  const std::optional<float> along = along_for(player);
  const std::optional<Gap> gap =
      along ? gap_at(*along, state_.world.cars().motion(player.entry.car).position) : std::nullopt;
  if (gives_up_lap(player))
    player.entry.progress = {.gates_passed = player.entry.progress.gates_passed};
  if (gap && fell_twice(player, *gap))
    state_.course.skip_to(player.entry.progress, gap->end + kPastGap);
  if (gap && gap->fell_in) player.entry.fell_at = gap->end;
  cars_.move(player, *spot);
  player.entry.last_reset = spot->position;
  return true;
}

void Resets::put_back(Player& player) {
  if (const std::optional<Spawn> spot = spot_for(player)) cars_.move(player, *spot);
}

}  // namespace pileup::game
