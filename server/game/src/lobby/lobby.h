#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lobby/roster.h"
#include "lobby/stored_values.h"
#include "pileup/game/event.h"
#include "pileup/game/tick_events.h"

namespace pileup::game {

struct Mute {
  std::string who;  ///< An identity, so that leaving and joining again does not end it.
  std::uint64_t until_tick = 0;
};

struct Vote {
  PlayerId target = 0;      ///< 0 when no vote is open.
  PlayerId last_voter = 0;  ///< Those who join after it opens have no say.
  std::uint64_t until_tick = 0;
  std::vector<PlayerId> ayes;
};

struct RoundScripts {
  std::optional<Script> mode;
  std::vector<Script> beside;
};

/// All that lasts from one round to the next. With the level, it decides how a round begins.
struct Lobby {
  Rules rules;  ///< As `plan` changes them.
  RoundPlan plan;
  std::optional<RoundPlan> next_plan;
  std::optional<Event> event;
  int tick_rate = 60;
  bool sleep = true;
  std::string mode;  ///< Of the round being played.
  std::uint32_t round_number = 0;
  std::uint64_t tick = 0;
  PlayerId last_id = 0;
  std::vector<CarSpec> specs;  ///< The level's, as retuned.
  std::vector<Mute> mutes;
  Vote vote;
  Roster roster;
  RoundScripts scripts;
  StoredValues stored;
  std::optional<std::vector<ScriptHalt>> recorded_halts;  ///< Set in a replay, for each tick.

  std::uint64_t ticks_in(double seconds) const {
    return static_cast<std::uint64_t>(std::llround(seconds * tick_rate));
  }
  /// Whether `limiter` has room now for one more of what may happen each `interval_s`.
  bool allow(RateLimiter& limiter, double interval_s, int burst = 1) const {
    return limiter.take({static_cast<std::int64_t>(ticks_in(interval_s)), burst},
                        static_cast<std::int64_t>(tick));
  }
  /// The default spec's, if none has that name.
  std::uint32_t spec_index(std::string_view name) const;
  bool has_spec(std::string_view name) const { return find_spec(specs, name).has_value(); }

  /// The names of those that players may drive in this round.
  std::vector<std::string> allowed_specs() const;
  /// `name` if it is one of those, or else the first.
  std::string allowed_spec(const std::string& name) const;

  /// Gives `player` an id, and a colour unless it has `colour`.
  Player& admit(Player player, std::optional<Colour> colour = {});
  Player& add_autopilot(bool fills_seat);
};

/// A line of chat from the server.
void tell(TickEvents& events, PlayerId to, std::string_view text);

}  // namespace pileup::game
