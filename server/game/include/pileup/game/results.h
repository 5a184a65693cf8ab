#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pileup/base/match.h"

namespace pileup {

/// A person's best lap so far in this round.
struct BestLap {
  std::string level;
  std::string car;
  std::string name;
  std::string identity;  ///< Their key, as in Visitor.
  double seconds = 0;
};

struct RoundResult {
  struct Row {
    PlayerInfo player;
    std::string identity;  ///< Their key; empty for an autopilot.
    Standing standing;
  };
  std::string level;
  std::string mode;
  std::uint32_t number = 0;
  double seconds = 0;
  std::vector<Row> rows;  ///< By place, as are the teams.
  std::vector<Team> teams;
};

namespace game {
/// As "1:23.456".
std::string lap_time_text(double seconds);
}  // namespace game

}  // namespace pileup
