#pragma once

#include <vector>

#include "draft.h"

namespace pileup::import {

/// Staggered rows from `start` metres along the route backward: all the way round a loop, or to the
/// start of a stage and then onward from its line.
std::vector<Spawn> starting_grid(const Route& route, double start);

/// Gives a level with no spawns of its own the first of these that there is: those that its meshes
/// mark, a grid on its route, or level and clear places on its ground.
void choose_spawns(const std::shared_ptr<const Ground>& ground, Draft& draft);

}  // namespace pileup::import
