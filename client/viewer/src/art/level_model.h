#pragma once

#include "art/ground_batches.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup::viewer {

/// The level's mesh, with the country or sea around it and, for a race, a start line and grid.
GroundBatches level_model(const Level& level, const Ground& ground);

/// The box round a level's mesh and the origins of its props.
Bounds level_bounds(const Level& level);

/// What a map should show: all the ground or, if that is far larger, the part where play goes on.
Bounds map_bounds(const Level& level, const Ground& ground);

}  // namespace pileup::viewer
