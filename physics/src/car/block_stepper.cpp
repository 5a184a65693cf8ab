#include "car/block_stepper.h"

#include <utility>

#include "car/floor_walk.h"
#include "pileup/physics/detail/fastest.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::car {
namespace {

/// A car that has met an obstacle asks again within this many ticks.
constexpr std::uint32_t kWaryTicks = 4;

}  // namespace

BlockSummary BlockStepper::step(std::uint32_t index) {
  const Kernels& kernels = *fleet_.environment.kernels;
  CarBlock& block = fleet_.blocks[index];
  const LaneSet selected = std::exchange(fleet_.paired.bound_for_islands[index], 0);
  if (block.alive == 0) return {};
  const std::uint32_t first = index * kBlockCars;
  if (index + 1 < fleet_.blocks.size()) {
    for_each_lane(fleet_.paired.lanes[index + 1], [&](unsigned lane) {
      prefetch_whole(fleet_.paired.motions[first + kBlockCars + lane]);
    });
  }
  if (fleet_.paired.kicked[index] != 0) take_kicks(index);

  walk_floors(*fleet_.environment.index, block, kernels.find_crossings(block));
  const LaneSet stepped = block.alive & ~selected;
  if ((fleet_.tick + index) % kWaryTicks == 0) block.wary = 0;
  LaneSet needs_search = stepped & (kernels.stand_on_floors(block, contacts_) | block.tall |
                                    block.wary | std::exchange(block.uneven, 0));
  needs_search |= near_something(index, stepped & ~needs_search);
  block.in_island = selected;
  for_each_lane(needs_search, [&](unsigned lane) {
    if (!try_stand_on_wheels(first + lane)) block.in_island |= lane_bit(lane);
  });

  if (block.in_island != block.alive) {
    const LaneSet surprised = step_all_but(block, block.in_island);
    for_each_lane(surprised & ~block.in_island,
                  [&](unsigned lane) { keep_on_own_side(first + lane); });
  }
  BlockSummary summary = fleet_.summarise(index);
  summary.in_island = block.in_island;
  return summary;
}

void BlockStepper::take_kicks(std::uint32_t index) {
  KickRows kicks{std::exchange(fleet_.paired.kicked[index], 0)};
  for_each_lane(kicks.lanes, [&](unsigned lane) {
    const MotionCache& motion = fleet_.paired.motions[index * kBlockCars + lane];
    kicks.move.set(lane, motion.kick);
    kicks.spin.set(lane, motion.kick_spin);
    kicks.shift.set(lane, motion.shift);
    if (motion.shift == Vec3{}) return;
    for (int wheel = 0; wheel < 4; ++wheel)
      fleet_.blocks[index].note_shift(lane, wheel, motion.shift);
  });
  fleet_.environment.kernels->apply_kicks(fleet_.blocks[index], kicks);
}

LaneSet BlockStepper::near_something(std::uint32_t index, LaneSet lanes) {
  CarBlock& block = fleet_.blocks[index];
  const std::uint32_t first = index * kBlockCars;
  LaneSet near = 0;
  for_each_lane(lanes & (block.strayed | ~block.clear), [&](unsigned lane) {
    const auto meets = [&] {
      return surroundings_.meets_obstacle(CarSweep(fleet_, first + lane), contacts_.wheels);
    };
    if (fastest(meets)) near |= lane_bit(lane);
  });
  block.wary |= near;
  const PropView& props = *fleet_.environment.props;
  if (props.empty()) return near;
  for_each_lane(lanes & ~near & (block.strayed | ~block.open), [&](unsigned lane) {
    if (props.any_fixed_near(fleet_.reach_box(first + lane))) near |= lane_bit(lane);
  });
  for_each_lane(props.any_moving() ? lanes & ~near : 0, [&](unsigned lane) {
    if (props.any_moving_near(fleet_.reach_box(first + lane))) near |= lane_bit(lane);
  });
  return near;
}

bool BlockStepper::try_stand_on_wheels(std::uint32_t car) {
  CarBlock& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  const CarSweep sweep(fleet_, car);
  surroundings_.gather(sweep);
  if (surroundings_.hull_meets_anything(sweep)) return false;

  for (int i = 0; i < 4; ++i) {
    const WheelSurface surface = surroundings_.surface_under(sweep, i, block.heights[i][lane]);
    const float travel_left = surface.height_of(sweep.points[i]) - sweep.params.wheel.stop;
    // The bump stop would throw a wheel that is already past it, or is about to slam into it.
    if (travel_left < -kSkin / 4 ||
        -dot(surface.normal, sweep.moves[i]) >
            std::max(travel_left, kHardLandingSpeed * fleet_.environment.dt))
      return false;
    contacts_.wheels[i].set(lane, surface.normal, surface.offset, surface.grip);
    if (surface.eased) block.uneven |= lane_bit(lane);
    if (surface.triangle != ground::kNoTriangle) {
      set_floor(*fleet_.environment.index, block, lane, i, surface.triangle);
    } else {
      lose_floor(block, lane, i);
    }
  }
  return true;
}

/// The vector code steps every lane, so those that are kept are put back afterwards.
LaneSet BlockStepper::step_all_but(CarBlock& block, LaneSet kept) {
  if (kept == 0) return fleet_.environment.kernels->step(block, contacts_);
  const auto moves = block.moves;
  const auto heights = block.heights;
  const LaneFloats grounded = block.grounded;
  const LaneSet surprised = fleet_.environment.kernels->step(block, contacts_);
  for_each_lane(kept, [&](unsigned lane) {
    for (int i = 0; i < 8; ++i) {
      block.points[i].set(lane, contacts_.starts[i].get(lane));
      block.moves[i].set(lane, moves[i].get(lane));
    }
    for (int i = 0; i < 4; ++i) block.heights[i][lane] = heights[i][lane];
    block.grounded[lane] = grounded[lane];
  });
  return surprised;
}

/// The last word: whatever the lines did, no point has gone through a triangle.
void BlockStepper::keep_on_own_side(std::uint32_t car) {
  CarBlock& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  CarSweep sweep(fleet_, car);
  for (int i = 0; i < 8; ++i) {
    const Vec3 start = contacts_.starts[i].get(lane);
    sweep.moves[i] = sweep.points[i] - start;
    sweep.points[i] = start;
  }
  surroundings_.gather(sweep);
  for (int i = 0; i < 8; ++i) {
    const float share = surroundings_.free_share(sweep, i);
    if (share == 1) continue;
    block.moves[i].set(lane, sweep.moves[i] * share);
    block.points[i].set(lane, sweep.points[i] + sweep.moves[i] * share);
  }
}

}  // namespace pileup::car
