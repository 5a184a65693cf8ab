#include "modes/contest.h"

#include <algorithm>
#include <utility>

namespace pileup::game {
namespace {

/// Each joiner starts the countdown again, but not beyond this many countdowns in all.
constexpr double kMaxCountdowns = 4;

bool gathering(const Match& match) {
  return match.round().phase == Phase::kWaiting || match.round().phase == Phase::kCountdown;
}

bool deserted(const Match& match) {
  return std::ranges::none_of(
      match.players(), [&](PlayerId id) { return match.competes(id) && !match.fills_seat(id); });
}

}  // namespace

void Contest::start(Match& match) {
  match.set_phase(Phase::kWaiting);
  RoundPolicy policy = opening_policy(match);
  policy.ghost_joiners = false;
  policy.change_cars = policy.fill_seats = true;
  match.set_policy(policy);
}

void Contest::join(Match& match, PlayerId id) {
  if (!gathering(match)) return match.say("A round is under way. You will be in the next.", id);
  match.spawn(id);
  const double countdown_s = match.rules().countdown_s;
  if (match.round().phase == Phase::kCountdown && !match.fills_seat(id) &&
      match.seconds() - countdown_from_s_ < (kMaxCountdowns - 1) * countdown_s) {
    match.end_phase_in(countdown_s);
  }
}

void Contest::gather(Match& match) {
  const bool waited = match.round().phase == Phase::kWaiting;
  const bool drove_about = last_field_ > 0;
  last_field_ = static_cast<std::size_t>(
      std::ranges::count_if(match.players(), [&](PlayerId id) { return match.competes(id); }));
  if (last_field_ < least_field_) {
    if (!waited) match.set_phase(Phase::kWaiting);
    return;
  }
  if (!waited) return;
  countdown_from_s_ = match.seconds();
  match.set_phase(Phase::kCountdown, std::max(match.rules().countdown_s, 1e-3F));
  if (!drove_about) return;
  // Those who drove about while they waited go back to the grid, in new cars.
  for (const PlayerId id : match.players()) match.watch(id);
  for (const PlayerId id : match.players()) {
    if (match.competes(id)) match.spawn(id);
  }
}

void Contest::tick(Match& match) {
  if (gathering(match)) return gather(match);
  if (running(match)) return deserted(match) ? match.abandon() : run(match);
}

void Contest::phase_began(Match& match, Phase phase) {
  if (phase == Phase::kRunning && !began_s_) {
    began_s_ = match.seconds();
    RoundPolicy policy = match.policy();
    policy.change_cars = policy.fill_seats = false;
    const double limit_s = begin(match, policy);
    match.set_policy(policy);
    if (match.rules().round_s <= 0) match.end_phase_in(limit_s);
  }
  const auto rows = match.standings();
  if (phase == Phase::kResults && !rows.empty() && rows.front().place == 1 &&
      match.has_player(rows.front().player)) {
    announce(match, rows.front().player);
  }
}

}  // namespace pileup::game
