#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pileup {

/// A host's settings for the game.
struct Rules {
  std::string mode;        ///< Empty: the level's own, or else "sandbox".
  std::uint32_t cars = 0;  ///< Autopilot cars that are always there.
  /// In any game but a sandbox, more autopilot cars make up the field to this many.
  std::uint32_t seats = 6;
  std::uint32_t laps = 3;  ///< Of a race; 1 to 1000.

  float countdown_s = 5;
  float results_s = 10;
  float finish_s = 60;  ///< How long a race goes on after its winner finishes.
  /// The longest that a round runs. 0: a sandbox never ends, a derby ends after 5 minutes, and a
  /// race a minute after 5 m/s would have finished it.
  float round_s = 0;

  float ghost_s = 2;           ///< After a spawn or reset, a car passes through others this long.
  float reset_interval_s = 3;  ///< The least time between one player's resets.
  float shot_interval_s = 0.25F;
  float chat_interval_s = 1;  ///< Between one player's lines, after a burst of 5.
  bool vote_kick = true;

  /// "join", "random", "results", "reverse" (of the last result) or "best-lap".
  std::string grid = "reverse";
  float damage = 1;  ///< Multiplies crash damage; 0 to 10.
  float idle_s = 0;  ///< One who does nothing for this long is moved to watching. 0: never.

  /// Of autopilots: one of kSkillNames, "mixed", or "auto", which mixes only those that fill seats.
  std::string skill = "auto";

  bool operator==(const Rules&) const = default;
};

/// How one round differs from what the host has set.
struct RoundPlan {
  std::string title;  ///< For Round::title.
  std::string level;  ///< The Level::name of one in the rotation. Empty: the same again.
  std::string mode;   ///< Empty: that of its entry in the rotation, or else the same again.
  /// Each that is set takes the place of the Rules' own.
  std::optional<std::uint32_t> laps, seats;
  std::optional<float> round_s, damage, idle_s;
  std::optional<std::string> grid;
  bool contact = true;            ///< Off, players' cars pass through each other.
  std::vector<std::string> cars;  ///< The specs that players may drive. Empty: any.

  bool operator==(const RoundPlan&) const = default;
};

Rules planned(Rules rules, const RoundPlan& plan);

/// Each throws InputError, whose message starts with the key and a colon. Server checks `mode`.
void validate(const Rules& rules);
void validate(const RoundPlan& plan);

}  // namespace pileup
