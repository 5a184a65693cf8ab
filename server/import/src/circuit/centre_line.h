#pragma once

#include "circuit/csv_table.h"
#include "circuit/polyline.h"
#include "draft.h"

namespace pileup::import {

inline constexpr double kAssumedRoadWidth = 12;
inline constexpr double kMaxRoadWidth = 200;
inline constexpr double kMaxRoadLength = 200'000;

/// The file of a circuit, and what the level says of it that overrules the file.
struct CircuitSource {
  std::string file;
  std::optional<bool> closed;
  std::optional<double> width;
};

struct CentreLine {
  Polyline points;  ///< No two in a row are at one place.
  bool closed = true;
  double length = 0;  ///< Through the file's own points.
  double width = 0;   ///< The median.
};

/// The rows of a table in metres, with the settings' scale and up axis but not their placement.
/// Their widths are 0 if it gives none. Throws InputError.
Polyline table_points(const CsvTable& table, const ImportSettings& settings, Draft& draft);

/// The road through table_points(), which are taken to be exact. Throws InputError.
CentreLine surveyed_road(Polyline points, const CircuitSource& source, Draft& draft);

/// Finds the middle of a road that is given by its edges, and the width and length of any.
CentreLine measured_line(Polyline points, bool closed, const CircuitSource& source);

/// Fills in the widths that are 0, and returns the median.
double settle_widths(Polyline& points, const CircuitSource& source, Draft& draft);

/// Tells the user that a log of this many laps was cut down to one.
void note_laps(double laps, const std::string& file, Draft& draft);

/// Refuses a road that is past the limits.
void check_road_limits(const CentreLine& line, const std::string& file);

/// Warns of a road whose size or shape looks like a mistake.
void inspect_road(const CentreLine& line, double scale, const std::string& file, Draft& draft);

}  // namespace pileup::import
