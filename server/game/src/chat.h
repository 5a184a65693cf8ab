#pragma once

#include "director.h"

namespace pileup::game {

/// Passes a line of chat on, or runs the chat command in it. A refusal is thrown as InputError.
void hear(Director& director, const command::Say& say);

}  // namespace pileup::game
