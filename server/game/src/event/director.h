#pragma once

#include "pileup/game/event.h"

namespace pileup::game {

/// Runs one round of an event, beside that round's mode, and plans the next. It uses nothing of the
/// game's but Match.
std::unique_ptr<Mode> make_event_director(Event event);

}  // namespace pileup::game
