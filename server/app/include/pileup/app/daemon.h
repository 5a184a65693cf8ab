#pragma once

#include <vector>

#include "pileup/game/mode.h"

namespace pileup {

/// All of pileup-server, with `modes` beside the built-in ones: its commands, settings, admin port
/// and storage. Call it from main(), before any thread starts, and return what it gives. It takes
/// over the process's signals and log.
int run_daemon(int argc, char** argv, std::vector<CustomMode> modes = {});

}  // namespace pileup
