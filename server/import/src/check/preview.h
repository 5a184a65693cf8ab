#pragma once

#include <string>

#include "pileup/physics/level.h"

namespace pileup::import {

/// A PNG of the level from above, with +X to the right and +Z down.
std::string preview_png(const Level& level);

}  // namespace pileup::import
