#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "modes/contest.h"
#include "modes/modes.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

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
  Race() : Contest(1) {}

  RankKey rank_key(const Match& match, PlayerId player) override {
    const Standing& standing = match.standing(player);
    return standing.finished ? RankKey{1, -standing.finish_s} : RankKey{0, match.progress(player)};
  }

  void lap_ended(Match& match, PlayerId player, const Lap& lap) override {
    if (match.standing(player).laps < match.round().laps) return;
    const double finish_s = since_start(lap.ended_s);
    match.set_finished(player, finish_s);
    // Those who are done must not decide the race for those who are not.
    match.set_ghost(match.car(player), true);
    match.hold(player, !match.course().closed);
    if (!match.player(player).autopilot)
      match.show({"banner", "Finished in " + lap_time_text(finish_s), 5}, player);

    const auto left = static_cast<double>(match.round().phase_end_tick - match.tick());
    const double grace_s = match.rules().finish_s;
    if (!std::exchange(won_, true) && std::round(grace_s * match.world().tick_rate()) < left)
      match.end_phase_in(std::max(grace_s, 1e-3));
  }

 private:
  RoundPolicy opening_policy(const Match& match) const override {
    return {.resets = ResetRule::kEarned, .laps = match.course().closed ? match.rules().laps : 1};
  }

  double begin(Match& match, RoundPolicy& policy) override {
    policy.time_laps = true;
    return 60 + match.course().length * static_cast<double>(policy.laps) / kSlowestRacer;
  }

  // Nobody waits for cars that are only there to fill seats.
  void run(Match& match) override {
    if (won_ && std::ranges::none_of(match.players(), [&](PlayerId id) {
          return match.car(id) && !match.standing(id).finished && !match.fills_seat(id);
        })) {
      match.finish();
    }
  }

  void announce(Match& match, PlayerId winner) override {
    const Standing& standing = match.standing(winner);
    if (!standing.finished) return match.say("Time is up, and nobody finished.");
    match.say(fmt::format("{} wins the race in {}.", match.player(winner).name,
                          lap_time_text(standing.finish_s)));
  }

  bool won_ = false;
};

void require_course(const Level& level) {
  const std::vector<RoutePoint>& points = level.route.points;
  const auto elsewhere = [&](const RoutePoint& p) { return p.position != points[0].position; };
  if (std::ranges::any_of(points, elsewhere) || level.checkpoints.size() >= 2) return;
  throw InputError(fmt::format("a race needs a route or checkpoints, and \"{}\" has none",
                               plain_text(level.name, 64)));
}

}  // namespace

CustomMode race_mode() {
  return {"race", [] { return std::make_unique<Race>(); }, require_course};
}

}  // namespace pileup::game
