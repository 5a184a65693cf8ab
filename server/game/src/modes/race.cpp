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
  explicit Race(Session& session) : Contest(session, 1) {}

  void start(Match& match) override {
    Contest::start(match);
    const Course& course = session_.course();
    session_.set_laps(course.closed() ? session_.lobby().rules.laps : 1);
    session_.drivers().policy.resets = Resets::kEarned;
    session_.scoreboard().rank_by(
        [&course](const Player& player) {
          const Standing& standing = player.entry.standing;
          return standing.finished ? Merit{1, -standing.finish_s}
                                   : Merit{0, course.advance(player.entry.progress)};
        },
        true);
  }

  void lap(Player& player, double ended_s) override {
    if (player.entry.standing.laps < session_.round().laps) return;
    Standing& standing = session_.scoreboard().edit(player);
    standing.finished = true;
    standing.finish_s = since_start(ended_s);
    // Those who are done must not decide the race for those who are not.
    session_.drivers().make_ghost(player);
    player.entry.parked = !session_.course().closed();
    if (!player.info.autopilot) {
      session_.show({"banner", "Finished in " + lap_time_text(standing.finish_s), 5},
                    player.info.id);
    }
    const Lobby& lobby = session_.lobby();
    const std::uint64_t left = session_.round().phase_end_tick - lobby.tick;
    if (!std::exchange(won_, true) && lobby.ticks_in(lobby.rules.finish_s) < left) {
      session_.end_phase_in(std::max(lobby.rules.finish_s, 1e-3F));
    }
  }

 private:
  double begin() override {
    session_.drivers().policy.timed = true;
    return 60 +
           session_.course().length() * static_cast<double>(session_.round().laps) / kSlowestRacer;
  }

  // Nobody waits for cars that are only there to fill seats.
  void run() override {
    if (won_ && std::ranges::none_of(session_.lobby().roster.all(), [](const auto& player) {
          return player->entry.car && !player->entry.standing.finished && !player->fills_seat;
        })) {
      session_.finish();
    }
  }

  void announce(const Player& winner) override {
    if (!winner.entry.standing.finished) return session_.say("Time is up, and nobody finished.");
    session_.say(fmt::format("{} wins the race in {}.", winner.info.name,
                             lap_time_text(winner.entry.standing.finish_s)));
  }

  bool won_ = false;
};

}  // namespace

std::unique_ptr<Mode> make_race(Session& session) { return std::make_unique<Race>(session); }

}  // namespace pileup::game
