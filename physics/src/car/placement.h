// Standing cars on the ground, and finding room for them.
#pragma once

#include <optional>

#include "car/fleet.h"

namespace pileup::car {

/// A car at rest on its springs, tilted to the ground if there is any at the spot.
CarState standing_state(const Fleet& fleet, const Spawn& spawn, std::uint32_t spec,
                        const CarPoints& dents, Vec3 velocity);

/// `ignored` may be kNoCar, here and below.
bool has_room(const Fleet& fleet, const Spawn& spawn, std::uint32_t spec, std::uint32_t ignored);
std::optional<Spawn> free_spot(Fleet& fleet, const Spawn& wanted, std::uint32_t spec,
                               std::uint32_t ignored);

/// `hull` is from `centre`.
bool overlaps_a_car(const Fleet& fleet, Position centre, const OrientedBox& hull,
                    std::uint32_t ignored);

void reset(Fleet& fleet, std::uint32_t car, const Spawn& spawn);

}  // namespace pileup::car
