#pragma once

#include "draft.h"

namespace pileup::import {

/// Warns of what will go wrong once the level runs: spawns that are buried or have no ground, props
/// inside each other or the ground, and a route that leaves the ground.
void inspect(const Ground& ground, Draft& draft);

}  // namespace pileup::import
