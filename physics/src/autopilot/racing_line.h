#pragma once

#include <vector>

#include "autopilot/reference_line.h"

namespace pileup::autopilot {

/// For each point of `line`, the metres to its right of the way round that spreads each bend over
/// the whole road. It keeps off drops, steps and banks.
std::vector<float> racing_offsets(const ReferenceLine& line, const Ground* ground);

/// Of the circle through three points, seen from above. Positive for a turn to the right.
float curvature_through(Position a, Position b, Position c);

}  // namespace pileup::autopilot
