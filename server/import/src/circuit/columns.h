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

/// The words in a column's name, in any order and case.
class ColumnName {
 public:
  explicit ColumnName(std::string_view text);

  bool has(std::initializer_list<std::string_view> any) const;
  /// Whether it says `axis` and no more than a unit or "position", as "x_m" does and "std_x" not.
  bool is(std::string_view axis) const;
  /// Of rows, or of distance along the road.
  bool is_counter() const;
  /// kColumnCount for one that is not used.
  Column column() const;
  /// What turns its values into metres or radians; empty if it names no unit.
  std::optional<double> unit() const;

 private:
  std::string text_;
  std::vector<std::string> words_;
};

/// How many columns come before the one that `header` names first. Throws InputError if the rows
/// have other values that it does not name.
std::size_t unnamed_columns(const CsvTable& table, const std::vector<std::string>& header);

/// Whether a header names coordinates in metres.
bool has_known_header(const CsvTable& table);

/// The values of each Column, in metres and radians; empty for those that the file lacks.
/// There is x and y for either the centre line or both edges.
using Columns = std::array<std::vector<double>, kColumnCount>;

/// By the names in the header or, if there are none that we know, by order. Throws InputError.
Columns read_columns(const CsvTable& table, Draft& draft);

}  // namespace pileup::import
