#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "car/block_stepper.h"
#include "car/pair_solver.h"
#include "car/placement.h"
#include "hasher.h"

namespace pileup {

/// Steps the cars of a world that need only their wheels and each other, and names the rest for the
/// islands. Cars go by CarId::index. `Cars` is its public face.
class CarSystem {
 public:
  /// All that decides later ticks.
  struct Saved {
    car::Fleet fleet;
    car::BroadPhase::Memory broad_phase;
  };

  /// Starts with no specs. Throws InputError if this machine cannot run `simd`.
  CarSystem(const Ground& ground, const car::PropView& props, Workers& workers, int tick_rate,
            std::string_view simd, float damage);

  /// Adds the hits between the cars that it steps to `contacts`.
  void step(std::vector<Contact>& contacts);
  /// Those that the last step left as they were, by rising index.
  std::span<const std::uint32_t> island_cars() const { return island_cars_; }

  Saved save() const { return {fleet_, broad_phase_.memory()}; }
  void restore(const Saved& saved);
  void hash(Hasher& hasher) const;

  car::Fleet& fleet() { return fleet_; }
  const car::Fleet& fleet() const { return fleet_; }
  car::SpotFinder& spots() { return spots_; }

 private:
  void attend(std::uint32_t block, const car::BlockSummary& summary);

  Workers& workers_;
  car::Fleet fleet_;
  car::SpotFinder spots_{fleet_};
  car::BroadPhase broad_phase_{fleet_, workers_};
  car::PairSolver pairs_{fleet_, workers_};
  std::vector<car::BlockStepper> steppers_;   ///< By thread.
  std::vector<car::BlockSummary> summaries_;  ///< By block.
  std::vector<std::uint32_t> island_cars_;
};

}  // namespace pileup
