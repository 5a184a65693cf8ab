#pragma once

#include <functional>

#include "car/fleet.h"

namespace pileup::car {

/// Casts a ray at a prop that moves. Empty if the hit was with none.
using PropRay =
    std::function<std::optional<collision::ConvexHit>(Position from, Vec3 direction, float limit)>;

/// Squashes and scratches the cars in a hit and, if `impulse` was hard enough, crushes them. Leaves
/// their blocks stale.
/// A squash has energy, which comes out of the joules that the hit has so far `absorbed`.
void leave_dents(Fleet& fleet, const Contact& hit, float impulse, float absorbed,
                 const PropRay& cast_at_prop = {});

/// Gives the car this crush and its rest shape, where it is and at its present velocity.
void reshape(Fleet& fleet, std::uint32_t car, const Crush& crush, const CarPoints& dents);
inline void reshape(Fleet& fleet, std::uint32_t car) {
  reshape(fleet, car, fleet.records[car].crush, fleet.records[car].dents);
}

}  // namespace pileup::car
