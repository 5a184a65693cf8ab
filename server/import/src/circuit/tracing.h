// Makes a drivable curve of a line that was clicked on a map, logged by GPS or marked with cones.
#pragma once

#include "circuit/polyline.h"

namespace pileup::import {

/// Drops the points at which the line doubles back for less than `metres`.
void drop_tangles(Polyline& points, double metres);

/// Takes out a GPS log's wild fixes, its jitter and the tangles where it stood still. A line that
/// was drawn by hand loses only its slips.
void remove_gps_noise(Polyline& points, double width);

/// An evenly and closely spaced curve through the points. Long gaps between them stay straight,
/// and the corners where such straights meet are rounded.
Polyline curve_along(const Polyline& points, bool closed, double width);

/// Smooths the heights of a curve_along() until no crest would throw a car. Heights from GPS or
/// from a map are noisy, or come in steps.
void smooth_heights(Polyline& curve, bool closed);

/// Smooths the slope between two paired edges, and levels it if it is mostly the heights' noise.
void smooth_cross_slopes(Polyline& middle, bool closed);

}  // namespace pileup::import
