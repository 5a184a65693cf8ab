#pragma once

#include <vector>

#include "round/round_state.h"
#include "round/scoreboard.h"

namespace pileup::game {

/// Turns cars' passages through the course into laps in the standings.
class LapTimer {
 public:
  LapTimer(RoundState& state, Scoreboard& scoreboard) : state_(state), scoreboard_(scoreboard) {}

  /// Changes only the player, so threads can share this work.
  Passage follow(Player& player, Position position) const;
  /// False if the lap does not count.
  bool count(Player& player, double lap_s);
  /// For one who has just passed a gate of a race: sets their gap to whoever passed it first.
  void time_gap(Player& player);
  /// Twice a second: widens the gaps of those who are late for their next gate.
  void widen_gaps();
  /// Tells people when their lap began, and which checkpoint is next.
  void publish_progress();

 private:
  RoundState& state_;
  Scoreboard& scoreboard_;
  std::vector<double> first_passed_s_;  ///< By the count of gates passed, less one.
};

}  // namespace pileup::game
