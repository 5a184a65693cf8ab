#pragma once

#include "circuit/centre_line.h"
#include "circuit/geo_lines.h"

namespace pileup::import {

/// One or two lines in metres from the first one's start, with the lowest point at height 0.
std::vector<Polyline> project_lines(const std::vector<GeoLine>& lines, double scale,
                                    const std::string& file);

/// The road along one traced or logged line, or between two. Throws InputError.
CentreLine traced_road(std::vector<Polyline> lines, const CircuitSource& source, Draft& draft);

/// The road between two edges whose points are exact, though they may be far apart.
CentreLine road_between(const Polyline& a, const Polyline& b, bool closed, double width,
                        const CircuitSource& source);

}  // namespace pileup::import
