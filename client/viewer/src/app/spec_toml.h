#pragma once

#include <string>

#include "pileup/physics/car_spec.h"

namespace pileup::viewer {

/// The [spec.NAME] table of a level file.
std::string spec_toml(const CarSpec& spec);

}  // namespace pileup::viewer
