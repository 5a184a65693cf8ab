#pragma once

#include <span>

#include "autopilot/reference_line.h"

namespace pileup::autopilot {

/// Metres to the right of a reference point.
struct Corridor {
  float left = 0, right = 0;
  bool operator==(const Corridor&) const = default;
};

/// For each point of `line`, the part of the road that leads past the walls and fixed props that
/// stand on it. It narrows well before each, and is the whole road where there is no way past.
std::vector<Corridor> clear_corridors(const ReferenceLine& line, const Ground* ground,
                                      std::span<const LevelProp> props);

}  // namespace pileup::autopilot
