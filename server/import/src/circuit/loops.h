// Whether a line is a loop, and which of its points make one lap of it.
#pragma once

#include "circuit/polyline.h"

namespace pileup::import {

/// Drops the points that repeat the first or run a little way past it. Returns whether there were
/// any.
bool trim_overrun(Polyline& points, double width);

/// Whether the last point leads into the first.
bool ends_meet(const Polyline& points, double width);

/// How closely one lap follows another, in metres.
struct LapTolerance {
  double sideways = 0;
  double height = 0;
  double least_overlap = 0;  ///< A line that repeats less of itself is left whole.
};

/// Cuts a line that goes round more than once down to one lap, without the way to the track or from
/// it. Returns how many times it went round, or 0 if it was left whole.
double keep_one_lap(Polyline& points, const LapTolerance& tolerance);

}  // namespace pileup::import
