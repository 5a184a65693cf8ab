#include "round/resets.h"

namespace pileup::game {
namespace {

constexpr float kResetSetback = 6;

}  // namespace

std::optional<Spawn> Resets::spot_for(const Player& player) {
  const CarId car = player.entry.car;
  const std::uint32_t spec = state_.world.cars().spec_index(car);
  const CarMotion motion = state_.world.cars().motion(car);
  const LapProgress& progress = player.entry.progress;
  const bool earned = state_.policy.resets == ResetRule::kEarned;

  if (state_.map.route_length() > 0) {
    float along = state_.map.distance_along(motion.position);
    if (progress.lap_began_s) {
      const float behind = state_.course.earned_distance(progress, motion.position);
      // Outside a race, a car that has left its lap far behind gives the lap up.
      if (earned || distance(state_.map.place(behind).position, motion.position) < 150)
        along = behind;
    } else if (!state_.course.closed()) {
      return spawns_.front_free(spec, car);
    }
    if (const auto spot = spawns_.free_on_route(along - kResetSetback, spec, car)) return spot;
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
  cars_.move(player, *spot);
  player.entry.last_reset = spot->position;
  return true;
}

}  // namespace pileup::game
