// The `check` command.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "pileup/import/load_level.h"

namespace pileup::import {

struct CheckOptions {
  std::string level;
  LoadOptions load;
  bool json = false;
  std::filesystem::path preview;  ///< Where to write a map as PNG; empty for none.
  /// Further checks of what was loaded, which may throw InputError.
  std::function<void(const LoadedLevel&)> also;
};

/// Returns what to print, with its last newline. Warnings are part of it and are no failure.
/// Throws InputError for a level that does not load.
std::string check_level(const CheckOptions& options);

}  // namespace pileup::import
