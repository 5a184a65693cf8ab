#pragma once

#include "draft.h"

namespace pileup::import {

/// Looks for a loop of road on the draft's meshes or, failing that, a long road with two ends. If
/// an autopilot can drive it, it becomes the level's route, for races only.
void find_route(const std::shared_ptr<const Ground>& ground, Draft& draft);

}  // namespace pileup::import
