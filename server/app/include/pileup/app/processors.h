#pragma once

#include <filesystem>
#include <optional>

namespace pileup::app {

/// The tightest CPU quota on this process, in cores, under cgroups 1 or 2. `root` stands for "/".
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

/// How many threads can run at once without being throttled; at least 1.
int usable_processors();

}  // namespace pileup::app
