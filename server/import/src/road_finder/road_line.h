// From the cells of a road to a line that can be raced.
#pragma once

#include "circuit/polyline.h"
#include "pileup/physics/car.h"
#include "road_finder/road_grid.h"

namespace pileup::import {

/// A smooth line through the cells, with the road's widths. Empty if it is very short, or if much
/// of it crosses open ground, which is no road.
Polyline line_through(const std::vector<int>& cells, bool closed, const RoadGrid& grid);

/// Whether the line runs against the level's `own` first spawn or, for a stage with none, ends at a
/// better place for a grid than it starts.
bool is_backward(const Polyline& line, bool closed, const std::optional<Spawn>& own);

/// Makes a loop start beside the level's `own` first spawn, or else where a grid has the most
/// straight, level and wide road.
void start_at_best_line(Polyline& loop, const std::optional<Spawn>& own);

}  // namespace pileup::import
