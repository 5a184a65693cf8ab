#include "modes/modes.h"

namespace pileup::game {
namespace {

/// Free driving and shooting, with laps timed where there is a course.
class Sandbox final : public Mode {
 public:
  void start(Match& match) override {
    match.allow_shooting(true);
    match.set_policy({.time_laps = true, .change_cars = true, .live_ranks = false});
  }

  RankKey rank_key(const Match& match, PlayerId player) override {
    const Standing& standing = match.standing(player);
    return {standing.laps > 0 ? 1.0 : 0.0, -standing.best_lap_s};
  }
};

}  // namespace

CustomMode sandbox_mode() {
  return {"sandbox", [] { return std::make_unique<Sandbox>(); }};
}

}  // namespace pileup::game
