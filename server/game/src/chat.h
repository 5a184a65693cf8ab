#pragma once

#include "round/live_match.h"

namespace pileup::game {

/// Carries out a command, and throws its refusal.
using CommandRunner = std::function<void(const Command&)>;

/// Passes a line of chat on, or runs the chat command in it. A refusal is thrown as InputError.
void hear(LiveMatch& match, const SayCommand& say, const CommandRunner& run);

}  // namespace pileup::game
