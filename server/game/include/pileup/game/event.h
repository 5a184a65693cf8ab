// A night of rounds, each with its own level and rules, and the points that they give.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/game/mode.h"

namespace pileup {

inline constexpr std::size_t kMaxEventRounds = 64;
inline constexpr std::size_t kMaxEventNameBytes = 64;
inline constexpr std::size_t kMaxWelcomeLines = 4;
inline constexpr std::size_t kMaxScoringPlaces = 1000;

struct EventRound {
  /// With no level and no vote, it is played on the level of the round before.
  RoundPlan plan;
  std::vector<std::string> vote;      ///< The names of the levels that drivers choose from.
  std::vector<std::uint32_t> points;  ///< By place. With none, the round is not in the table.
  float ready_s = 0;                  ///< The longest wait for drivers to say that they are ready.
};

/// It runs beside each round's mode, and keeps all that it knows in stored values under its name.
/// Its levels must be in the server's rotation.
struct Event {
  std::string name;
  std::vector<std::string> welcome;  ///< Lines of chat for each who comes.
  float vote_s = 30;
  std::vector<EventRound> rounds;
};

/// Throws InputError, whose message starts with the key and a colon.
void validate(const EventRound& round);
void validate(const Event& event);

/// How one driver did in one round.
struct Placing {
  std::string key;  ///< Empty for an autopilot, which goes by its name.
  std::string name;
  std::uint32_t place = 0;  ///< 0 if they took no part.
  std::uint32_t points = 0;
  bool dnf = false;
  bool left = false;  ///< Before the results.
};

struct PointsRow {
  std::string key, name;  ///< As in the driver's last Placing.
  std::uint32_t points = 0;
  std::vector<Placing> rounds;  ///< One for each of Event::rounds.
};

using ValueReader = std::function<std::string(std::string_view key)>;

/// By points. A tie goes to the better best place, then the better second best, and so on.
std::vector<PointsRow> points_table(const Event& event, const ValueReader& stored);

}  // namespace pileup
