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
  bool held = false;     ///< On its brakes, by the mode.
  bool ranked = false;   ///< Has a row in the standings.
  bool boosted = false;  ///< Or tuned by a mode, so that its laps are no records.
  LapProgress progress;
  Standing standing;
  std::optional<Autopilot> pilot;

  RateLimiter resets;
  std::optional<Position> last_reset;  ///< Where the last reset put the car.
  std::optional<float> fell_at;        ///< Along the route, the gap that the car last fell into.
};

struct Player {
  Input input;
  RoundEntry entry;

  PlayerInfo info;
  std::string identity;
  Colour colour;             ///< The player's own; a mode may show another in `info`.
  std::string car;           ///< The spec that they chose; a round may allow only others.
  std::uint32_t idle_s = 0;  ///< Only the server acts on it, so journals leave it out.
  bool spectator = false;
  bool fills_seat = false;  ///< An autopilot that is there for one round only.
  RateLimiter chat;
  RateLimiter choices;
  RateLimiter votes;
};

}  // namespace pileup::game
