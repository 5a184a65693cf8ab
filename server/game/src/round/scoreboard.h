#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "round/round_state.h"

namespace pileup::game {

/// Stops at the ends of the range.
inline std::int32_t score_plus(std::int32_t score, int points) {
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(std::int64_t{score} + points, INT32_MIN, INT32_MAX));
}

/// The standings of players and of teams.
class Scoreboard {
 public:
  Scoreboard(RoundState& state, std::function<RankKey(const Player&)> rank)
      : policy_(state.policy),
        roster_(state.lobby.roster),
        events_(state.events),
        rank_(std::move(rank)) {}

  void enter(Player& player);
  /// Takes the row away, unless the player has finished, is out or has quit.
  void withdraw(Player& player);
  /// Keeps the row, if there still is one, of a player who is about to be gone.
  void depart(Player& player);
  /// Null unless depart() kept one.
  const Standing* departed(PlayerId id) const;
  /// To change a player's row.
  Standing& edit(Player& player);

  /// Sorts the rows, if anything may have changed.
  void refresh();
  std::span<const Standing> rows() const { return rows_; }
  std::vector<RoundResult::Row> result() const;

  TeamId add_team(std::string name, Colour colour);
  /// Throws InputError if there is none.
  const Team& team(TeamId id) const;
  std::span<const Team> teams() const { return teams_; }
  void add_team_score(TeamId id, int points);

 private:
  void place_teams();

  struct Rival {
    RankKey rank;
    Standing* standing;
  };
  struct Retired {
    RankKey rank;
    RoundResult::Row row;
  };

  const RoundPolicy& policy_;
  const Roster& roster_;
  TickEvents& events_;
  std::function<RankKey(const Player&)> rank_;
  std::vector<Team> teams_;
  bool stale_ = true;
  std::uint32_t entered_ = 0;
  std::map<PlayerId, Retired> retired_;
  std::vector<Rival> rivals_;
  std::vector<Standing> rows_, old_rows_;
};

}  // namespace pileup::game
