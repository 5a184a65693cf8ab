// Turning a replay's frames into a Scene.
#pragma once

#include "pileup/replay/replay_state.h"
#include "pileup/sdk/scene.h"

namespace pileup::sdk {

/// Sets specs, cars, props and joints, `share` of the way from `from`, which the state has taken
/// in, to `to`. A file can name anything, so what refers to something missing is left out.
void show_recorded_bodies(const replay::ReplayState& state, const replay::Frame& from,
                          const replay::Frame& to, float share, Scene& scene);

}  // namespace pileup::sdk
