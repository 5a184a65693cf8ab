#include "pileup/app/processors.h"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace pileup::app {
namespace {

std::optional<double> quota_of_group(const std::filesystem::path& group) {
  // No limit is "max" or -1.
  double quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const std::filesystem::path& root) {
  std::optional<double> tightest;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool version_1 = ("," + controllers + ",").find(",cpu,") != std::string::npos;
    if (!version_1 && !controllers.empty()) continue;
    // A limit may be on any group above ours, and a container sees its own group as the top.
    const std::filesystem::path top = root / (version_1 ? "sys/fs/cgroup/cpu" : "sys/fs/cgroup");
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      const std::optional<double> quota = quota_of_group(top / group);
      if (quota && (!tightest || *quota < *tightest)) tightest = quota;
      if (group.empty()) break;
    }
  }
  return tightest;
}

int usable_processors() {
  cpu_set_t allowed;
  const double count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  // Rounding up would spend the quota early, and the tick would be paused for the rest of a period.
  return std::max(1, static_cast<int>(std::min(count, cpu_quota().value_or(count))));
}

}  // namespace pileup::app
