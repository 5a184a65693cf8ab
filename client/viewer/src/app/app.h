#pragma once

#include "app/options.h"

namespace pileup::viewer {

/// Opens the window, and returns when the player quits or the frames asked for are drawn. Throws
/// InputError for a bad address or replay, and std::runtime_error if there is no display or the
/// server named in `options` cannot be joined.
void run_viewer(const ViewerOptions& options);

}  // namespace pileup::viewer
