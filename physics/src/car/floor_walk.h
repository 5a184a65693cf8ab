// Each wheel remembers the triangle under it, and walks to the next when it crosses an edge.
#pragma once

#include "car/block.h"
#include "ground/ground_index.h"

namespace pileup::car {

/// Puts the wheel on this triangle, or on none if it is too steep to walk.
void set_floor(const GroundIndex& ground, CarBlock& block, unsigned lane, int wheel,
               std::uint32_t triangle);

/// The wheel is over no known triangle, so its car must search the ground.
void lose_floor(CarBlock& block, unsigned lane, int wheel);

/// Walks the given lanes of each wheel to where they will be at the end of the tick.
void walk_floors(const GroundIndex& ground, CarBlock& block,
                 const std::array<LaneSet, 4>& crossing);

}  // namespace pileup::car
