// Who the autopilots are.
#pragma once

#include <string>

#include "lobby/player.h"
#include "pileup/game/rules.h"

namespace pileup::game {

/// `index` counts autopilots from 0.
std::string autopilot_name(std::size_t index);

struct Opponent {
  std::string_view spec;  ///< Empty for the default car.
  Skill skill = Skill::kSteady;
};

/// It goes by the name, since an event's points know a rival by that from round to round.
Opponent opponent_of(const Player& autopilot, const Rules& rules);

}  // namespace pileup::game
