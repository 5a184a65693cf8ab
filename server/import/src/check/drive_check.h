#pragma once

#include "pileup/import/load_level.h"

namespace pileup::import {

/// Tries a short drive on the level, and returns a warning for each thing that went wrong.
std::vector<std::string> drive_warnings(const LoadedLevel& loaded);

}  // namespace pileup::import
