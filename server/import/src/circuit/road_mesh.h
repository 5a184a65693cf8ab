#pragma once

#include "circuit/road.h"

namespace pileup::importing {

/// The road, its kerbs, verges and walls as one welded surface. Material 0 is the road's.
Mesh road_mesh(const Road& road, bool walls);

/// Grass just under the road, and for a long way around it.
Mesh land_mesh(const Road& road);

}  // namespace pileup::importing
