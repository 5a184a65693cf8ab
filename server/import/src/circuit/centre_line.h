#pragma once

#include <vector>

#include "circuit/csv_table.h"
#include "draft.h"

namespace pileup::import {

/// One place along a road, with Y up.
struct CentrePoint {
  Vector position;
  double left = 0, right = 0;  ///< Metres of road on each side, seen from above.
  double cross_slope = 0;      ///< Metres of rise for each metre to the left.
};

struct CentreLine {
  std::vector<CentrePoint> points;  ///< No two in a row are at one place.
  bool closed = true;
  double length = 0;  ///< Through the file's own rows.
  double width = 0;   ///< The median.
};

/// Applies the settings' scale and up axis, but not its placement. Whether the line is `closed` is
/// judged from its ends if that is empty. Throws InputError.
CentreLine read_centre_line(const CsvTable& table, const ImportSettings& settings,
                            std::optional<bool> closed, Draft& draft);

}  // namespace pileup::import
