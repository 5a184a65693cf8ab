#pragma once

#include "car/fleet.h"

namespace pileup::car {

/// The nearest dents that this spec can have: inward, within its limit, and with the wheels level.
CarPoints bounded_dents(const CarParameters& params, const CarPoints& dents);

/// Squashes the car and, if the hit was hard enough, dents it. `normal` points into the car, and
/// `speed` is the change in its velocity. Leaves the block stale.
void dent(Fleet& fleet, std::uint32_t car, Position where, Vec3 normal, float speed);

/// Gives the car its rest shape with these dents, where it is and at its present velocity.
void reshape(Fleet& fleet, std::uint32_t car, const CarPoints& dents);

}  // namespace pileup::car
