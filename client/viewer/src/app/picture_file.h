#pragma once

#include <filesystem>

#include "pileup/physics/level.h"

namespace pileup::viewer {

/// As JPEG if the name ends in .jpg or .jpeg, and otherwise as PNG. Throws std::runtime_error.
void save_picture(const Texture& picture, const std::filesystem::path& file);

}  // namespace pileup::viewer
