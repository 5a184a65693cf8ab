// For Pileup's own programs and tests. It is not installed.
#pragma once

#include "pileup/game/game.h"
#include "pileup/server/server.h"

namespace pileup {

/// Only for the thread that runs the server.
const game::Game& game_of(const Server& server);

}  // namespace pileup
