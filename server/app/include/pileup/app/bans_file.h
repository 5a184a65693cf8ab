#pragma once

#include <filesystem>
#include <vector>

#include "pileup/store/bans.h"

namespace pileup::app {

/// Reads [[ban]] tables with a target, and perhaps a reason, a name and a date `until`.
/// Throws InputError with the file and line.
std::vector<store::Ban> read_bans_file(const std::filesystem::path& file);

}  // namespace pileup::app
