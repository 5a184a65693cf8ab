#include "overload.h"

#include <algorithm>
#include <cmath>

#include "pileup/base/log.h"

namespace pileup::core {
namespace {

/// Of a tick's period: what a whole tick may take, and what the game stage gets at the least.
constexpr double kFullestTick = 0.85, kLeastGameShare = 0.4;
/// The budget stays within this factor of the usual one, and ignores changes under this share.
constexpr double kBudgetRange = 8, kLeastBudgetChange = 0.15;
/// How much of a new measurement is believed. A rise in cost must be met before a tick is late, and
/// remembered until frozen props next take turns: those that thaw cost double for a tick.
constexpr double kRiseWeight = 0.5, kFallWeight = 0.02, kOtherStagesWeight = 0.05;
constexpr int kWarningIntervalS = 60, kCalmS = 5;

IslandCost cost_of(const World& world, const CostlyIsland& island, std::uint32_t budget) {
  const bool named = world.props().contains(island.prop);
  return {island.centre, island.bodies, static_cast<double>(island.work) / budget,
          named ? world.props().def(island.prop).name : ""};
}

}  // namespace

OverloadGuard::OverloadGuard(game::Game& game)
    : game_(game),
      period_s_(1.0 / game.world().tick_rate()),
      usual_budget_(usual_work_budget(game.world().tick_rate())),
      seconds_per_work_(1.0 / kWorkPerSecond) {
  game_.set_work_budget(static_cast<std::uint32_t>(usual_budget_));
}

void OverloadGuard::review(double game_s, double other_s) {
  log_changes();
  other_s_ += kOtherStagesWeight * (std::min(other_s, period_s_) - other_s_);
  if (game_.events().new_world) {  // Its time went on building the world.
    seconds_per_work_ = 1.0 / kWorkPerSecond;
    return game_.set_work_budget(static_cast<std::uint32_t>(usual_budget_));
  }
  const double work = game_.island_work().total, budget = game_.work_budget();
  if (work < budget / 4 && game_.island_work().frozen == 0) return;
  if (work >= budget / 4) {
    // One long stall is not overload.
    const double measured = std::min(game_s / work, 3 * seconds_per_work_);
    const double weight = measured > seconds_per_work_ ? kRiseWeight : kFallWeight;
    seconds_per_work_ += weight * (measured - seconds_per_work_);
  } else if (game_s < kLeastGameShare * period_s_) {
    // Props are frozen with time to spare, so they must be too many for the budget in one piece.
    seconds_per_work_ = std::min(seconds_per_work_, 1.0 / kWorkPerSecond);
  }
  seconds_per_work_ = std::max(seconds_per_work_, 1 / (kBudgetRange * kWorkPerSecond));
  const double allowed_s =
      std::max(kFullestTick * period_s_ - other_s_, kLeastGameShare * period_s_);
  const double wanted = std::clamp(allowed_s / seconds_per_work_, usual_budget_ / kBudgetRange,
                                   usual_budget_ * kBudgetRange);
  if (std::abs(wanted - budget) > kLeastBudgetChange * budget)
    game_.set_work_budget(static_cast<std::uint32_t>(wanted));
}

double OverloadGuard::sheddable_s(double game_s) const {
  const double budget = game_.work_budget(), least = usual_budget_ / kBudgetRange;
  const bool can_shed =
      game_.island_work().total >= budget / 4 && budget > least / (1 - kLeastBudgetChange);
  return can_shed ? std::max(0.0, game_s - kLeastGameShare * period_s_) : 0;
}

void OverloadGuard::log_changes() {
  const IslandWork& work = game_.island_work();
  const World& world = game_.world();
  const int second = world.tick_rate();
  frozen_ticks_ += work.frozen > 0 ? 1 : 0;
  ticks_frozen_in_a_row_ = work.frozen > 0 ? std::min(ticks_frozen_in_a_row_ + 1, second) : 0;
  ticks_free_in_a_row_ = work.frozen > 0 ? 0 : std::min(ticks_free_in_a_row_ + 1, kCalmS * second);
  if (ticks_free_in_a_row_ == kCalmS * second && std::exchange(next_warning_, 0) != 0)
    log::info("physics fits the tick again");
  if (ticks_frozen_in_a_row_ < second || game_.tick() < next_warning_) return;
  next_warning_ = game_.tick() + static_cast<std::uint64_t>(kWarningIntervalS * second);

  std::string where;
  if (world.props().contains(work.first_frozen)) {
    const Position at = world.props().pose(work.first_frozen).position;
    where = fmt::format(", one at ({:.0f}, {:.0f}, {:.0f})", at.x, at.y, at.z);
  }
  if (work.costliest[0].work > 0) {
    const IslandCost worst = cost_of(world, work.costliest[0], game_.work_budget());
    where += fmt::format("; the costliest island has {} bodies round ({:.0f}, {:.0f}, {:.0f})",
                         worst.bodies, worst.centre.x, worst.centre.y, worst.centre.z);
  }
  log::warn("physics does not fit the tick: {} props are frozen{}", work.frozen, where);
}

void OverloadGuard::report(ServerStats& stats) const {
  const IslandWork& work = game_.island_work();
  stats.island_load = static_cast<double>(work.total) / game_.work_budget();
  stats.frozen_props = work.frozen;
  stats.frozen_ticks = frozen_ticks_;
  if (game_.world().props().contains(work.first_frozen))
    stats.frozen_at = game_.world().props().pose(work.first_frozen).position;
  for (const CostlyIsland& island : work.costliest) {
    if (island.work > 0)
      stats.costliest_islands.push_back(cost_of(game_.world(), island, game_.work_budget()));
  }
}

}  // namespace pileup::core
