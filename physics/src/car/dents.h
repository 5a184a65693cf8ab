#pragma once

#include "car/fleet.h"

namespace pileup::car {

/// The nearest dents that this spec can have: inward, within its limit, and with the wheels level.
CarPoints bounded_dents(const CarParameters& params, const CarPoints& dents);

/// Dents of one depth all over that make this damage, from 0 to 1.
CarPoints even_dents(const CarParameters& params, float damage);

/// Squashes the cars in a hit and, if `impulse` was hard enough, dents them. Leaves their blocks
/// stale.
/// A squash has energy, which comes out of the joules that the hit has so far `absorbed`.
void leave_dents(Fleet& fleet, const Contact& hit, float impulse, float absorbed);

/// Gives the car its rest shape with these dents, where it is and at its present velocity.
void reshape(Fleet& fleet, std::uint32_t car, const CarPoints& dents);

}  // namespace pileup::car
