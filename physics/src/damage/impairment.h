#pragma once

#include "car/car_parameters.h"

namespace pileup::damage {

/// Weakens the engine, and bends and drops the wheels, in a lane that holds its spec's settings.
void impair(const car::CarParameters& params, const Crush& crush, car::CarBlock& block,
            unsigned lane);

}  // namespace pileup::damage
