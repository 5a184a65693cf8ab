// The built-in modes. They include nothing of the game's but its public headers.
#pragma once

#include "pileup/game/mode.h"

namespace pileup::game {

CustomMode sandbox_mode();
CustomMode race_mode();
CustomMode derby_mode();
CustomMode practice_mode();
CustomMode qualifying_mode();

}  // namespace pileup::game
