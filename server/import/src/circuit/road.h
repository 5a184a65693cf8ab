// A road as close, evenly spaced cross-sections, from which its mesh and its course are made.
#pragma once

#include <array>
#include <vector>

#include "circuit/centre_line.h"

namespace pileup::import {

/// Roads that differ in height by more than this pass over each other.
inline constexpr double kHeadroom = 3.5;

/// Index 0 is the left side and 1 the right.
inline constexpr std::array<double, 2> kSideSign{1, -1};

/// Each distance is from the centre line, seen from above.
struct RoadSide {
  double width = 0;  ///< As the file has it.
  double edge = 0;   ///< Less than `width` inside a turn so tight that the edge would fold.
  double kerb = 0;   ///< To its outer edge, as is `verge`.
  double verge = 0;
  bool walled = true;  ///< False where a wall would stand on the road.
};

struct Station {
  Vector centre;
  Vector forward;  ///< Level, with unit length.
  double cross_slope = 0;
  double curvature = 0;  ///< Positive to the left, in 1/m.
  std::array<RoadSide, 2> sides;

  Vector at(std::size_t side, double offset) const {
    return centre + (left_of(forward) + Vector{0, cross_slope, 0}) * (kSideSign[side] * offset);
  }
};

struct Road {
  std::vector<Station> stations;
  bool closed = true;
  double step = 1;    ///< Between stations, seen from above.
  double width = 10;  ///< The median. Sizes follow from it, so that a scale model keeps its shape.
  /// The stations of the start and the finish. A stage has a run-up before and a run-off after.
  std::size_t start = 0, finish = 0;
};

/// A smooth road through the points, with no verges yet.
Road smooth_road(const CentreLine& line);

/// Levels crossings, and gives each side its kerb, its wall and as much of `verge` as has room.
void fit_roadsides(Road& road, double verge, const std::string& file, Draft& draft);

/// The road, its kerbs, verges and walls as one welded surface. Material 0 is the road's.
Mesh road_mesh(const Road& road, bool walls);

/// Grass just under the road, and for a long way around it.
Mesh land_mesh(const Road& road);

}  // namespace pileup::import
