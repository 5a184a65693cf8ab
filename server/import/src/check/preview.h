#pragma once

#include <string>

#include "pileup/physics/level.h"

namespace pileup::importing {

/// A PNG of the level from above, with +X to the right and +Z down.
std::string preview_png(const Level& level);

}  // namespace pileup::importing
