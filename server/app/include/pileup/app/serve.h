#pragma once

#include "pileup/app/settings.h"

namespace pileup::app {

/// Runs the server, its admin port and its storage until a signal, a drain or Agones stops it.
/// Takes over the process's signals and log.
void serve(const SettingSources& sources);

}  // namespace pileup::app
