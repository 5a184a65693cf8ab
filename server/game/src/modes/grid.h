#pragma once

#include <map>

#include "pileup/game/mode.h"

namespace pileup::game {

/// Finding a car its place takes about 10 microseconds, so a crowd is placed over several ticks.
inline constexpr std::size_t kPeoplePlacedPerTick = 256;

/// Orders a field as Rules::grid says. It remembers the last result and the last best laps in
/// stored values, by key or by an autopilot's name, so a grid is right after a restart too.
class Grid {
 public:
  /// Those of whom nothing is remembered come last, as they were.
  void sort(const Match& match, std::vector<PlayerId>& field);
  void note_leaver(const Match& match, PlayerId player);
  /// With the results. A practice gives only best laps.
  void remember(Match& match, bool result) const;

 private:
  std::map<PlayerId, std::string> leavers_;
  std::optional<std::uint64_t> draw_;
};

}  // namespace pileup::game
