// Mutes and votes. A refusal is thrown as InputError.
#pragma once

#include "lobby/lobby.h"

namespace pileup::game {

bool is_muted(const Lobby& lobby, const Player& player);
/// 0 seconds ends a mute.
void mute(Lobby& lobby, const Player& player, double seconds);

/// Opens a vote to kick `target`, or adds to the one that is open on them.
void vote_against(Lobby& lobby, TickEvents& events, Player& voter, const Player& target);
/// Ends a vote that has passed, or has run out of time.
void count_vote(Lobby& lobby, TickEvents& events);

}  // namespace pileup::game
