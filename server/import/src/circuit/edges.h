// Roads that are given by their two edges.
#pragma once

#include "circuit/polyline.h"

namespace pileup::import {

/// Whether two lines keep a road's width apart, and never change sides.
bool run_side_by_side(const Polyline& a, const Polyline& b);

/// The points midway between two closely spaced edges, each with its `to_left_edge`. They start and
/// run as `a` does; `b` may be on either side, run either way and, on a loop, start anywhere.
Polyline pair_edges(const Polyline& a, Polyline b, bool closed);

/// Sets the widths and cross slopes from `to_left_edge`. Where one edge swings out, as at a lay-by,
/// the centre line stays with the other.
void centre_between_edges(Polyline& points, bool closed, double width);

/// `widths` as the traffic uses them: cut back wherever they grow much faster than a car would
/// change lanes. `along` is from distances_along(), and `width` is the road's usual one.
std::vector<double> without_bulges(const std::vector<double>& widths,
                                   const std::vector<double>& along, double width);

}  // namespace pileup::import
