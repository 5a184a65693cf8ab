#pragma once

#include <string_view>

#include "car/block.h"

namespace pileup::car {

/// The vector code, for one instruction set. A lane's result depends on that lane alone, and only
/// on exactly rounded operations, so all sets give the same bits.
struct Kernels {
  std::string_view name;
  void (*apply_kicks)(CarBlock&, const KickRows&);
  /// For each wheel, the cars in which it is about to leave its triangle.
  std::array<LaneSet, 4> (*find_crossings)(const CarBlock&);
  /// Stands each wheel on its triangle. Returns the cars for which that is not the whole story,
  /// and adds to `strayed` those about to leave their swept bounds.
  LaneSet (*stand_on_floors)(CarBlock&, BlockContacts&);
  /// Integrates the points, then relaxes lines and tyres together.
  /// Returns the cars with a point that ended far from where it was heading.
  LaneSet (*step)(CarBlock&, BlockContacts&);
  /// For a car in an island. `on_hull` says that its hull lies on something.
  void (*find_forces)(const CarBlock&, const BlockContacts&, unsigned lane, bool on_hull,
                      ForceRows&);
  /// Moves each origin to its car, and works out what follows from the points. `limit` is the
  /// longest move that a point may make.
  BlockSummary (*summarise)(CarBlock&, float limit);
};

/// Throws InputError if this machine cannot run `simd`.
const Kernels& kernels_for(std::string_view simd);

}  // namespace pileup::car
