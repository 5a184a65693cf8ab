// Turning a replay's frames into a Scene.
#pragma once

#include "pileup/replay/ledger.h"
#include "pileup/sdk/scene.h"

namespace pileup::replay {

/// Sets what changes only with an event: kinds of car, players, standings and the round.
void show_standing_state(const Ledger& ledger, Scene& scene);

/// Sets cars, props and joints, `share` of the way from `from`, which the ledger has taken in, to
/// `to`. A file can name anything, so what refers to something missing is left out.
void show_bodies(const Ledger& ledger, const Frame& from, const Frame& to, float share,
                 Scene& scene);

}  // namespace pileup::replay
