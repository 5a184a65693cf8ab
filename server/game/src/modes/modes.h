// The built-in modes. They include nothing of the game's but pileup/game/mode.h.
#pragma once

#include "pileup/game/mode.h"

namespace pileup::game {

CustomMode sandbox_mode();
CustomMode race_mode();
CustomMode derby_mode();

}  // namespace pileup::game
