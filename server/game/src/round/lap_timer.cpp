#include "round/lap_timer.h"

#include <algorithm>

namespace pileup::game {

Passage LapTimer::follow(Player& player, Position position) const {
  if (!state_.policy.time_laps || state_.course.empty()) return {};
  const bool strict = state_.policy.resets == ResetRule::kEarned;
  // Autopilots keep to the road by themselves.
  const bool limits = !player.entry.pilot && !player.entry.standing.finished;
  return state_.course.follow(player.entry.progress, position, state_.seconds(), strict, limits);
}

bool LapTimer::count(Player& player, double lap_s) {
  if (state_.round.phase != Phase::kRunning || player.entry.standing.finished || !player.entry.car)
    return false;
  Standing& standing = scoreboard_.edit(player);
  ++standing.laps;
  standing.last_lap_s = lap_s;
  if (standing.best_lap_s == 0 || lap_s < standing.best_lap_s) {
    standing.best_lap_s = lap_s;
    // A retuned or boosted car is no longer the spec that the records are kept for.
    const std::uint32_t spec = state_.world.cars().spec_index(player.entry.car);
    if (!player.info.autopilot && spec < state_.level.specs.size() &&
        state_.world.cars().specs()[spec] == state_.level.specs[spec] && !player.entry.boosted) {
      state_.events.best_laps.push_back({state_.level.name, state_.level.specs[spec].name,
                                         player.info.name, player.identity, lap_s});
    }
  }
  return true;
}

void LapTimer::time_gap(Player& player) {
  const std::uint32_t passed = player.entry.progress.gates_passed;
  Standing& standing = player.entry.standing;
  if (state_.round.phase != Phase::kRunning || state_.round.laps == 0 || standing.finished ||
      passed == 0)
    return;
  if (passed > first_passed_s_.size()) first_passed_s_.resize(passed, state_.seconds());
  // It changes no place, so it goes out with the next live ranking.
  standing.gap_s = static_cast<float>(state_.seconds() - first_passed_s_[passed - 1]);
}

void LapTimer::widen_gaps() {
  if (first_passed_s_.empty() || state_.round.phase != Phase::kRunning ||
      state_.world.tick() % std::max(1, state_.lobby.tick_rate / 2) != 0)
    return;
  for (const auto& player : state_.lobby.roster.all()) {
    Standing& standing = player->entry.standing;
    const std::uint32_t passed = player->entry.progress.gates_passed;
    if (!player->entry.car || standing.finished || passed >= first_passed_s_.size()) continue;
    standing.gap_s =
        std::max(standing.gap_s, static_cast<float>(state_.seconds() - first_passed_s_[passed]));
  }
}

void LapTimer::publish_progress() {
  if (!state_.policy.time_laps || state_.round.phase != Phase::kRunning) return;
  const auto first_tick = static_cast<double>(state_.lobby.tick - state_.world.tick());
  for (Player* player : state_.lobby.roster.people()) {
    Standing& standing = player->entry.standing;
    const LapProgress& progress = player->entry.progress;
    const bool racing = player->entry.car && !standing.finished;
    const double lap_start_tick = racing && progress.lap_began_s
                                      ? first_tick + *progress.lap_began_s * state_.lobby.tick_rate
                                      : 0;
    const std::int32_t next = racing && state_.level.checkpoints.size() >= 2
                                  ? static_cast<std::int32_t>(progress.next_gate)
                                  : -1;
    if (standing.lap_start_tick == lap_start_tick && standing.next_checkpoint == next) continue;
    // Neither changes a place, so the scoreboard need not be sorted for it.
    standing.lap_start_tick = lap_start_tick;
    standing.next_checkpoint = next;
    state_.events.scores.push_back(player->info.id);
  }
}

}  // namespace pileup::game
