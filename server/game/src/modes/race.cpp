#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "modes/contest.h"
#include "modes/modes.h"

namespace pileup::game {
namespace {

/// A race is stopped when even this speed, in m/s, would have finished it.
constexpr double kSlowestRacer = 5;

/// As "1:23.456".
std::string lap_time_text(double seconds) {
  const long long ms = std::llround(seconds * 1000);
  return fmt::format("{}:{:02}.{:03}", ms / 60000, ms / 1000 % 60, ms % 1000);
}

class Race final : public Contest {
 public:
  explicit Race(LiveMatch& match) : Contest(match, 1) {}

  void start(Match& match) override {
    Contest::start(match);
    const Course& course = match_.state().course;
    match_.state().round.laps = course.closed() ? match_.state().lobby.rules.laps : 1;
    match_.state().policy.resets = ResetRule::kEarned;
    match_.scoreboard().rank_by(
        [&course](const Player& player) {
          const Standing& standing = player.entry.standing;
          return standing.finished ? RankKey{1, -standing.finish_s}
                                   : RankKey{0, course.advance(player.entry.progress)};
        },
        true);
  }

  void lap(Player& player, double ended_s) override {
    if (player.entry.standing.laps < match_.round().laps) return;
    Standing& standing = match_.scoreboard().edit(player);
    standing.finished = true;
    standing.finish_s = since_start(ended_s);
    // Those who are done must not decide the race for those who are not.
    match_.ghosts().forget(player.entry.car);
    match_.world().cars().set_ghost(player.entry.car, true);
    player.entry.held = !match_.state().course.closed();
    if (!player.info.autopilot) {
      match_.show({"banner", "Finished in " + lap_time_text(standing.finish_s), 5}, player.info.id);
    }
    const Lobby& lobby = match_.state().lobby;
    const std::uint64_t left = match_.round().phase_end_tick - lobby.tick;
    if (!std::exchange(won_, true) && lobby.ticks_in(lobby.rules.finish_s) < left) {
      match_.end_phase_in(std::max(lobby.rules.finish_s, 1e-3F));
    }
  }

 private:
  double begin() override {
    match_.state().policy.time_laps = true;
    return 60 + match_.state().course.length() * static_cast<double>(match_.round().laps) /
                    kSlowestRacer;
  }

  // Nobody waits for cars that are only there to fill seats.
  void run() override {
    if (won_ && std::ranges::none_of(match_.state().lobby.roster.all(), [](const auto& player) {
          return player->entry.car && !player->entry.standing.finished && !player->fills_seat;
        })) {
      match_.finish();
    }
  }

  void announce(const Player& winner) override {
    if (!winner.entry.standing.finished) return match_.say("Time is up, and nobody finished.");
    match_.say(fmt::format("{} wins the race in {}.", winner.info.name,
                           lap_time_text(winner.entry.standing.finish_s)));
  }

  bool won_ = false;
};

}  // namespace

std::unique_ptr<Mode> make_race(LiveMatch& match) { return std::make_unique<Race>(match); }

}  // namespace pileup::game
