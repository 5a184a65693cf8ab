#pragma once

#include <vector>

#include "geometry.h"

namespace pileup::import {

/// One place along a road, with Y up.
struct CentrePoint {
  Vector position;
  double left = 0, right = 0;  ///< Metres of road on each side, seen from above.
  double cross_slope = 0;      ///< Metres of rise for each metre to the left.
  Vector to_left_edge;         ///< Only on a road that is given by its edges.
  int line = 0;                ///< In the file; 0 if that is not known.
};

/// A loop's last point does not repeat its first.
using Polyline = std::vector<CentrePoint>;

CentrePoint blend(const CentrePoint& a, const CentrePoint& b, double t);

inline Vector step_from_above(const CentrePoint& from, const CentrePoint& to) {
  return from_above(to.position - from.position);
}
inline double gap_between(const CentrePoint& a, const CentrePoint& b) {
  return length(step_from_above(a, b));
}

/// From the first point to each, seen from above. A loop has one more, for its whole length.
std::vector<double> distances_along(const Polyline& points, bool closed = false);

/// With its climbs and descents.
double length_of(const Polyline& points, bool closed);

/// Without the points that are nearer than `gap` to the last one kept.
Polyline thinned(const Polyline& points, double gap);

/// Both ends included. Adjusts `step` to divide the line's length.
Polyline evenly_spaced(const Polyline& points, double& step);

/// Appends the cubic Bézier curve from `from` up to `to`, in pieces about `step` long.
void append_curve(Polyline& curve, const CentrePoint& from, Vector leaving, Vector arriving,
                  const CentrePoint& to, double step);

/// Averages each value with those within `radius`, twice over.
void smooth(std::vector<double>& values, std::size_t radius, bool closed);

/// The upper of the two middle ones, if their number is even. There must be some.
double median(std::vector<double> values);

}  // namespace pileup::import
