#pragma once

#include <cstdint>
#include <string>

namespace pileup {

/// A host's settings for the game.
struct Rules {
  std::string mode;        ///< Empty: the level's own, or else "sandbox".
  std::uint32_t cars = 0;  ///< Autopilot cars that are always there.
  /// In a race or derby, more autopilot cars make up the field to this many.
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

  bool operator==(const Rules&) const = default;
};

/// Throws InputError, whose message starts with the key and a colon. Server checks `mode`.
void validate(const Rules& rules);

}  // namespace pileup
