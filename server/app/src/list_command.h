#pragma once

#include "pileup/app/settings.h"

namespace pileup::app {

/// Keeps a server list until SIGINT or SIGTERM. It takes `bind`, `port` and `proxies`.
void keep_list(const DaemonSettings& settings);

}  // namespace pileup::app
