#pragma once

#include <filesystem>

#include "levels.h"
#include "pileup/game/event.h"

namespace pileup::app {

/// Its levels are as the command line would name them. Throws InputError, with the file and line.
Event read_event_file(const std::filesystem::path& file);

/// Makes the event's levels and modes the rotation, so that they are loaded and checked.
void take_levels_from(const Event& event, DaemonSettings& settings);

/// The event with each level under its Level::name, as a server takes it. Throws InputError.
Event with_level_titles(Event event, const std::vector<LevelSource>& playlist);

}  // namespace pileup::app
