#include "modes/contest.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "modes/grid.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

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
  if (running(match) && admits_latecomers() && !match.standing(id).finished) return match.spawn(id);
  if (!gathering(match)) return match.say("A round is under way. You will be in the next.", id);
  match.spawn(id);
  placed_.push_back(id);
  field_changed_ = true;
  const double countdown_s = match.rules().countdown_s;
  if (match.round().phase == Phase::kCountdown && !match.fills_seat(id) &&
      match.seconds() - countdown_from_s_ < (kMaxCountdowns - 1) * countdown_s) {
    match.end_phase_in(countdown_s);
  }
}

void Contest::leave(Match& match, PlayerId id) {
  field_changed_ = true;
  if (!began_s_ || !match.competes(id)) return;
  quit(match, id);
  result_earned_ |= match.competes(id) && !match.standing(id).dnf;
}

void Contest::gather(Match& match) {
  if (!unplaced_.empty()) return place_some(match);
  const bool waiting = match.round().phase == Phase::kWaiting;
  const auto field = static_cast<std::size_t>(
      std::ranges::count_if(match.players(), [&](PlayerId id) { return match.competes(id); }));
  if (field < least_field_ || match.policy().hold_start) {
    drove_about_ = field > 0;
    if (!waiting) match.set_phase(Phase::kWaiting);
  } else if (waiting) {
    countdown_from_s_ = match.seconds();
    start_put_off_ = false;
    match.set_phase(Phase::kCountdown, std::max(match.rules().countdown_s, 1e-3F));
    line_up(match, std::exchange(drove_about_, false));
  } else if (field_changed_ && !start_put_off_ &&
             (time_is_up(match) || match.world().tick() % match.world().tick_rate() == 0)) {
    line_up(match, false);  // Not for each joiner, since a crowd may be coming.
  }
}

// Cars that have moved, or stand in the wrong order, are replaced by new ones on the grid.
void Contest::line_up(Match& match, bool moved) {
  field_changed_ = false;
  std::vector<PlayerId> field;
  for (const PlayerId id : match.players()) {
    if (match.competes(id)) field.push_back(id);
  }
  order(match, field);
  if (std::exchange(placed_, field) == field && !moved) return;
  for (const PlayerId id : field) match.watch(id);
  unplaced_.assign(field.rbegin(), field.rend());
  place_some(match);
}

void Contest::place_some(Match& match) {
  for (std::size_t people = 0; !unplaced_.empty() && people < kPeoplePlacedPerTick;) {
    const PlayerId id = unplaced_.back();
    unplaced_.pop_back();
    if (!match.has_player(id) || !match.competes(id) || match.car(id)) continue;
    people += match.player(id).autopilot ? 0 : 1;
    match.spawn(id);
  }
  if (unplaced_.empty() || !time_is_up(match)) return;
  start_put_off_ = true;
  match.end_phase_in(1.0 / match.world().tick_rate());
}

bool Contest::anyone_awaited(const Match& match) {
  return std::ranges::any_of(match.players(), [&](PlayerId id) {
    return match.car(id) && !match.standing(id).finished && !match.fills_seat(id);
  });
}

void Contest::tick(Match& match) {
  if (gathering(match)) return gather(match);
  if (!running(match)) return;
  if (!deserted(match)) return run(match);
  result_earned_ ? match.finish() : match.abandon();
}

void Contest::phase_began(Match& match, Phase phase) {
  if (phase == Phase::kRunning && !began_s_) {
    began_s_ = match.seconds();
    RoundPolicy policy = match.policy();
    policy.change_cars = policy.fill_seats = false;
    policy.keep_rows = true;
    const double limit_s = begin(match, policy);
    match.set_policy(policy);
    if (match.rules().round_s <= 0) match.end_phase_in(limit_s);
  }
  if (phase != Phase::kResults || match.standings().empty()) return;
  const Standing& first = match.standings().front();
  conclude(match, first,
           match.has_player(first.player) ? match.player(first.player).name : first.name);
}

void require_course(const Level& level) {
  const std::vector<RoutePoint>& points = level.route.points;
  const auto elsewhere = [&](const RoutePoint& p) { return p.position != points[0].position; };
  if (std::ranges::any_of(points, elsewhere) || level.checkpoints.size() >= 2) return;
  throw InputError(fmt::format("a race needs a route or checkpoints, and \"{}\" has none",
                               plain_text(level.name, 64)));
}

}  // namespace pileup::game
