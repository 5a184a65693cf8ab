#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pileup/base/match.h"
#include "pileup/base/rate_limiter.h"
#include "pileup/physics/autopilot.h"
#include "round/course.h"

namespace pileup::game {

/// A player's part in one round.
struct RoundEntry {
  CarId car;
  bool held = false;    ///< On its brakes, by the mode.
  bool ranked = false;  ///< Has a row in the standings.
  bool boosted = false;
  LapProgress progress;
  Standing standing;
  std::optional<Autopilot> pilot;

  RateLimiter resets;
  std::optional<Position> last_reset;  ///< Where the last reset put the car.
};

struct Player {
  Input input;
  RoundEntry entry;

  PlayerInfo info;
  std::string identity;
  Colour colour;  ///< The player's own; a mode may show another in `info`.
  bool spectator = false;
  bool fills_seat = false;  ///< An autopilot that is there for one round only.
  RateLimiter chat;
  RateLimiter choices;
  RateLimiter votes;
};

}  // namespace pileup::game
