#pragma once

#include "pileup/game/game.h"
#include "pileup/server/stats.h"

namespace pileup::core {

/// Sets how much work the islands may do in a tick, from what work has lately cost on this machine,
/// and logs where the cost is. The game records each new budget, so a replay needs no clock.
class OverloadGuard {
 public:
  explicit OverloadGuard(game::Game& game);

  /// Call it after each tick, with the seconds of its game stage and of all the others.
  void review(double game_s, double other_s);
  /// How much of a game stage that took `game_s` a lower budget could save.
  double sheddable_s(double game_s) const;
  void report(ServerStats& stats) const;

 private:
  void log_changes();

  game::Game& game_;
  double period_s_;
  double usual_budget_;
  double seconds_per_work_;
  double other_s_ = 0;
  std::uint64_t frozen_ticks_ = 0;
  int ticks_frozen_in_a_row_ = 0, ticks_free_in_a_row_ = 0;
  std::uint64_t next_warning_ = 0;  ///< A tick; 0 while none stands.
};

}  // namespace pileup::core
