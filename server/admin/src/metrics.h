#pragma once

#include <string>

#include "pileup/admin/server_handle.h"

namespace pileup::admin {

/// In Prometheus' text format. Anyone may read it, so it holds no secret and nothing of a player.
std::string metrics_text(const Status& status);

}  // namespace pileup::admin
