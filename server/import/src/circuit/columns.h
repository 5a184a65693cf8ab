#pragma once

#include <array>
#include <vector>

#include "circuit/csv_table.h"
#include "draft.h"

namespace pileup::import {

/// What a column of a circuit file may mean.
enum Column : std::size_t {
  kX,
  kY,
  kZ,
  kRightX,
  kRightY,
  kRightZ,
  kLeftX,
  kLeftY,
  kLeftZ,
  kRightWidth,
  kLeftWidth,
  kFullWidth,
  kBanking,
  kColumnCount,
};

/// The values of each Column, in metres and radians; empty for those that the file lacks.
/// There is x and y for either the centre line or both edges.
using Columns = std::array<std::vector<double>, kColumnCount>;

/// By the names in the header or, if there are none that we know, by order. Throws InputError.
Columns read_columns(const CsvTable& table, Draft& draft);

}  // namespace pileup::import
