// Tables of numbers as spreadsheets and scripts write them, in any locale.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pileup::import {

class CsvTable {
 public:
  /// Finds the separator, the header and the rows among titles, comments and blank lines.
  /// `text` is from decode_text(). Throws InputError.
  CsvTable(std::string text, std::string file);
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  const std::string& file() const { return file_; }
  /// The rows of text above the numbers, nearest first: any of them may be the header.
  const std::vector<std::vector<std::string>>& headings() const { return headings_; }
  std::size_t column_count() const { return columns_; }
  std::size_t row_count() const { return lines_.size(); }
  int line(std::size_t row) const { return lines_[row]; }
  bool is_empty(std::size_t column) const;
  bool starts_with_number(std::size_t column) const;
  /// Whether there is such a column, with a number in every row.
  bool is_numeric(std::size_t column) const;
  /// Empty past the last column.
  std::string_view text(std::size_t row, std::size_t column) const;
  /// Both throw InputError for a cell that is no number. `name` is the column's, for the message.
  double number(std::size_t row, std::size_t column, std::string_view name) const;
  std::vector<double> numbers(std::size_t column, std::string_view name) const;

 private:
  void add_row(const std::vector<std::string_view>& cells, int line);
  void choose_decimal_mark();

  std::string text_, file_;
  char separator_ = ',';
  char decimal_mark_ = '.';
  std::vector<std::vector<std::string>> headings_;
  std::size_t columns_ = 0;
  std::vector<std::string_view> cells_;  ///< Row after row.
  std::vector<int> lines_;
};

}  // namespace pileup::import
