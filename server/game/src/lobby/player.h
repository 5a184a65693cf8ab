#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "pileup/base/match.h"
#include "pileup/physics/autopilot.h"
#include "pileup/physics/detail/prefetch.h"
#include "round/course.h"

namespace pileup::game {

/// Lets something happen once an interval, with a few in hand for a burst.
struct Allowance {
  std::uint64_t full_at_tick = 0;

  bool take(std::uint64_t now, std::uint64_t interval, std::uint64_t burst = 1) {
    if (full_at_tick > now + (burst - 1) * interval) return false;
    full_at_tick = (full_at_tick > now ? full_at_tick : now) + interval;
    return true;
  }
};

/// A player's part in one round.
struct Entry {
  CarId car;
  bool parked = false;  ///< Held on its brakes for the rest of the round.
  bool ranked = false;  ///< Has a row in the standings.
  LapProgress progress;
  Standing standing;
  std::optional<Autopilot> pilot;

  Allowance resets;
  std::optional<Position> last_reset;  ///< Where the last reset put the car.
};

struct Player {
  /// Starts to fetch from memory what every tick reads, which comes first.
  void prefetch() const { prefetch_between(this, &entry.pilot); }

  Input input;
  Entry entry;

  PlayerInfo info;
  std::string identity;
  Colour colour;  ///< The player's own; a mode may show another in `info`.
  bool spectator = false;
  bool fills_seat = false;  ///< An autopilot that is there for one round only.
  Allowance chat;
  Allowance choices;
  Allowance votes;
};

}  // namespace pileup::game
