#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "lobby/lobby.h"

namespace pileup::game {

/// Compared in order; the higher gets the better place, and a tie goes to the lower id.
using RankKey = std::array<double, 3>;

class Scoreboard {
 public:
  Scoreboard(const Roster& roster, TickEvents& events) : roster_(roster), events_(events) {}

  /// By score unless told. When `live`, rank changes as cars move and not only with standings.
  void rank_by(std::function<RankKey(const Player&)> rank, bool live);

  void enter(Player& player);
  /// One who has finished, or is out, keeps their place in the result.
  void withdraw(Player& player);
  /// To change a player's row.
  Standing& edit(Player& player);

  /// Sorts the rows, if anything may have changed.
  void refresh();
  std::span<const Standing> rows() const { return rows_; }
  std::vector<RoundResult::Row> result() const;

 private:
  struct Rival {
    RankKey rank;
    Standing* standing;
  };
  struct Retired {
    RankKey rank;
    RoundResult::Row row;
  };

  const Roster& roster_;
  TickEvents& events_;
  std::function<RankKey(const Player&)> rank_ = [](const Player& player) {
    return RankKey{static_cast<double>(player.entry.standing.score)};
  };
  bool live_ = false;
  bool stale_ = true;
  std::uint32_t entered_ = 0;
  std::vector<Retired> retired_;
  std::vector<Rival> rivals_;
  std::vector<Standing> rows_, old_rows_;
};

}  // namespace pileup::game
