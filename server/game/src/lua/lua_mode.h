#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pileup/game/mode.h"
#include "pileup/game/tick_events.h"

namespace pileup::game {

/// `index` is 0 for the game, and counts on through the scripts beside it. In a replay,
/// `recorded_halts` holds those of each tick. It and `events` must outlive the mode.
std::unique_ptr<Mode> make_lua_mode(const Script& script, std::uint32_t index,
                                    const std::optional<std::vector<ScriptHalt>>& recorded_halts,
                                    TickEvents& events);

/// Throws InputError, with the file and line, unless it compiles and its top level runs.
void check_top_level(const Script& script);

}  // namespace pileup::game
