#include "modes/modes.h"

namespace pileup::game {
namespace {

/// Free driving and shooting, with laps timed where there is a course.
class Sandbox final : public BuiltInMode {
 public:
  using BuiltInMode::BuiltInMode;

  void start(Match& match) override {
    match.allow_shooting(true);
    match_.state().policy.time_laps = true;
    match_.scoreboard().rank_by(
        [](const Player& player) {
          const Standing& standing = player.entry.standing;
          return RankKey{standing.laps > 0 ? 1.0 : 0.0, -standing.best_lap_s};
        },
        false);
  }

  bool allows_car_change() const override { return true; }
};

}  // namespace

std::unique_ptr<Mode> make_sandbox(LiveMatch& match) { return std::make_unique<Sandbox>(match); }

}  // namespace pileup::game
