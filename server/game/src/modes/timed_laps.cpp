#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "modes/contest.h"
#include "modes/grid.h"
#include "modes/modes.h"
#include "pileup/game/results.h"

namespace pileup::game {
namespace {

constexpr double kSessionS = 300;
/// When time is up, a lap that has begun has this many times the best lap to end in.
constexpr double kLastLapShare = 1.5;

/// Practice and qualifying: anyone may come and go, and the best lap wins.
class TimedLaps final : public Contest {
 public:
  explicit TimedLaps(bool qualifying) : Contest(1), qualifying_(qualifying) {}

  RankKey rank_key(const Match& match, PlayerId player) override {
    const Standing& standing = match.standing(player);
    return {standing.laps > 0 ? 1.0 : 0.0, -standing.best_lap_s};
  }

  void lap_ended(Match& match, PlayerId player, const Lap& lap) override {
    best_s_ = std::min(lap.seconds, best_s_.value_or(lap.seconds));
    const Standing& standing = match.standing(player);
    if (!flagged_ && standing.laps < match.plan().laps.value_or(UINT32_MAX)) return;
    match.set_finished(player, standing.best_lap_s);
    match.set_ghost(match.car(player), true);
    someone_done_ = true;
  }

 private:
  RoundPolicy opening_policy(const Match& /*match*/) const override {
    return {.live_ranks = false};
  }
  bool admits_latecomers() const override { return !flagged_; }
  void order(const Match& match, std::vector<PlayerId>& field) override {
    grid_.sort(match, field);
  }

  double begin(Match& /*match*/, RoundPolicy& policy) override {
    policy.time_laps = policy.ghost_joiners = true;
    policy.change_cars = !qualifying_;
    return kSessionS;
  }

  void run(Match& match) override {
    if ((flagged_ || someone_done_) && !anyone_awaited(match)) return match.finish();
    if (!time_is_up(match)) return;
    if (!std::exchange(flagged_, true)) {
      match.show({"banner", "Time is up: finish your lap", 4});
      return match.end_phase_in(best_s_ ? kLastLapShare * *best_s_ : match.rules().finish_s + 1e-3);
    }
    for (const PlayerId id : match.players()) {
      if (match.standing(id).laps == 0) match.set_dnf(id, 0);
    }
  }

  void quit(Match& match, PlayerId id) override {
    grid_.note_leaver(match, id);
    if (match.standing(id).laps == 0) match.set_dnf(id, 0);
  }

  void conclude(Match& match, const Standing& first, const std::string& winner) override {
    grid_.remember(match, qualifying_);
    match.say(first.laps > 0
                  ? fmt::format("{} is fastest, with {}.", winner, lap_time_text(first.best_lap_s))
                  : "Nobody set a time.");
  }

  const bool qualifying_;
  Grid grid_;
  std::optional<double> best_s_;
  bool flagged_ = false, someone_done_ = false;
};

}  // namespace

CustomMode practice_mode() {
  return {"practice", [] { return std::make_unique<TimedLaps>(false); }, require_course};
}

CustomMode qualifying_mode() {
  return {"qualifying", [] { return std::make_unique<TimedLaps>(true); }, require_course};
}

}  // namespace pileup::game
