#include "modes/contest.h"

#include <algorithm>
#include <utility>

namespace pileup::game {
namespace {

/// Each joiner starts the countdown again, but not beyond this many countdowns in all.
constexpr double kMaxCountdowns = 4;

}  // namespace

void Contest::start(Match& match) {
  match.set_phase(Phase::kWaiting);
  match_.state().policy.ghost_joiners = false;
}

bool Contest::gathering() const {
  const Phase phase = match_.round().phase;
  return phase == Phase::kWaiting || phase == Phase::kCountdown;
}

void Contest::join(Match& match, PlayerId id) {
  if (!gathering()) return match.say("A round is under way. You will be in the next.", id);
  match.spawn(id);
  field_changed_ = true;
  const double countdown_s = match_.state().lobby.rules.countdown_s;
  if (match.round().phase == Phase::kCountdown &&
      match.seconds() - countdown_from_s_ < (kMaxCountdowns - 1) * countdown_s) {
    match_.end_phase_in(countdown_s);
  }
}

std::size_t Contest::field() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      match_.state().lobby.roster.all(), [](const auto& player) { return player->entry.ranked; }));
}

bool Contest::deserted() const {
  return std::ranges::none_of(match_.state().lobby.roster.all(), [](const auto& player) {
    return player->entry.ranked && !player->fills_seat;
  });
}

// Seats are filled only for people, so an empty server stays idle.
void Contest::fill_seats() {
  Lobby& lobby = match_.state().lobby;
  const bool people = std::ranges::any_of(
      lobby.roster.people(), [](const Player* player) { return player->entry.ranked; });
  const std::size_t seats = people ? lobby.rules.seats : 0;
  std::size_t taken = field();
  for (std::size_t i = lobby.roster.all().size(); i-- > 0 && taken > seats;) {
    Player& player = *lobby.roster.all()[i];
    if (!player.fills_seat) continue;
    match_.dismiss(player);
    --taken;
  }
  for (; taken < seats; ++taken) {
    Player& player = lobby.add_autopilot();
    player.fills_seat = true;
    match_.spawn(player.info.id);
  }
}

void Contest::gather() {
  Lobby& lobby = match_.state().lobby;
  const bool waited = match_.round().phase == Phase::kWaiting;
  const bool drove_about = last_field_ > 0;
  fill_seats();
  last_field_ = field();
  if (last_field_ < least_field_) {
    if (!waited) match_.set_phase(Phase::kWaiting);
    return;
  }
  if (!waited) return;
  countdown_from_s_ = match_.seconds();
  match_.set_phase(Phase::kCountdown, std::max(lobby.rules.countdown_s, 1e-3F));
  if (!drove_about) return;
  // Those who drove about while they waited go back to the grid, in new cars.
  for (const auto& player : lobby.roster.all()) match_.cars().remove(*player);
  for (const auto& player : lobby.roster.all()) {
    if (player->entry.ranked) match_.spawn(player->info.id);
  }
}

void Contest::tick(Match& match) {
  if (gathering()) {
    if (std::exchange(field_changed_, false) || field() != last_field_) gather();
    return;
  }
  if (running()) return deserted() ? match_.abandon() : run();
  if (match.round().phase == Phase::kResults && !std::exchange(announced_, true)) {
    const auto rows = match_.scoreboard().rows();
    if (rows.empty() || rows.front().place != 1) return;
    if (const Player* winner = match_.state().lobby.roster.find(rows.front().player))
      announce(*winner);
  }
}

void Contest::green_light() {
  began_s_ = match_.seconds();
  const double limit_s = begin();
  if (match_.state().lobby.rules.round_s <= 0) match_.end_phase_in(limit_s);
}

}  // namespace pileup::game
