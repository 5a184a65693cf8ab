#pragma once

#include "clients.h"

namespace pileup::core {

/// Moves people who have done nothing for Rules::idle_s to watching. If the server is full, it puts
/// out the player who has then been idle longest. Call it once a second.
void move_idle_players(ServerContext& context, Clients& clients);

}  // namespace pileup::core
