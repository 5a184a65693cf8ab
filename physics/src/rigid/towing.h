#pragma once

#include "rigid/scene.h"

namespace pileup::rigid {

/// After a car is reset, puts all that is joined to it back as it was when joined. A joint that
/// would be left stretched is cut: one tied to something fixed, or with a wall in its way.
/// Returns the other cars that were moved, each of which counts a reset.
std::vector<CarId> bring_towed(RigidScene& scene, car::Fleet& fleet, std::uint32_t car_body);

}  // namespace pileup::rigid
