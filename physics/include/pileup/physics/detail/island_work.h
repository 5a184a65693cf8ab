#pragma once

#include <array>
#include <cstdint>

#include "pileup/physics/handles.h"
#include "pileup/physics/math.h"

namespace pileup {

/// Work is counted from bodies, contacts and joints, and never timed. A core of today does about
/// this many units in a second.
inline constexpr std::uint32_t kWorkPerSecond = 10'000'000;

/// What a server starts with: 60% of a tick.
constexpr std::uint32_t usual_work_budget(int tick_rate) {
  return kWorkPerSecond / 10 * 6 / static_cast<std::uint32_t>(tick_rate);
}

struct CostlyIsland {
  std::uint32_t work = 0;  ///< 0 if there is no such island.
  std::uint32_t bodies = 0;
  Position centre;
  PropId prop;  ///< One of its props; null if it has only cars.
};

/// What the islands cost in one World::step_within().
struct IslandWork {
  std::uint32_t total = 0;
  std::uint32_t frozen = 0;  ///< Props that would have been simulated, but for the budget.
  PropId first_frozen;       ///< The one that has waited longest.
  std::array<CostlyIsland, 3> costliest;
};

}  // namespace pileup
