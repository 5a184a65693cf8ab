#include "circuit/csv_table.h"

#include <algorithm>
#include <cmath>

#include "pileup/base/text.h"
#include "refuse.h"
#include "text_file.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxCsvColumns = 256;
constexpr std::size_t kMaxCsvCells = 12'000'000;
constexpr std::size_t kMaxHeadings = 16;

using Cells = std::vector<std::string_view>;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Word processors and some locales have their own spaces, minus signs and quotes.
std::string with_plain_signs(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kSigns[] = {
      {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "},  {"\u2212", "-"},  {"\u2013", "-"},
      {"\u2019", "'"}, {"\u200B", ""},  {"\u201C", "\""}, {"\u201D", "\""}, {"\uFEFF", ""}};
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    std::pair sign{text.substr(0, 1), text.substr(0, 1)};
    if (static_cast<unsigned char>(text[0]) >= 0x80) {
      for (const auto& known : kSigns) sign = text.starts_with(known.first) ? known : sign;
    }
    result += sign.second;
    text.remove_prefix(sign.first.size());
  }
  return result;
}

std::string_view unquoted(std::string_view cell) {
  cell = trimmed(cell);
  if (cell.starts_with("=\"")) cell.remove_prefix(1);  // How spreadsheets keep a cell as text.
  const bool quoted = cell.size() >= 2 && cell.front() == cell.back() &&
                      (cell.front() == '"' || cell.front() == '\'');
  if (quoted) cell = trimmed(cell.substr(1, cell.size() - 2));
  // Metres, as in "12.5 m", are the unit anyway.
  const std::string_view number = trimmed(cell.substr(0, cell.size() - cell.ends_with('m')));
  return !number.empty() && is_digit(number.back()) ? number : cell;
}

/// A space as the separator stands for any run of blanks. Empty cells at the end are dropped.
void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  bool in_quote = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= line.size() && cells.size() <= kMaxCsvColumns; ++at) {
    if (at < line.size()) {
      in_quote ^= line[at] == '"';
      if (in_quote || !(line[at] == separator || (separator == ' ' && line[at] == '\t'))) continue;
    }
    if (separator != ' ' || at > start) cells.push_back(unquoted(line.substr(start, at - start)));
    start = at + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

bool looks_numeric(std::string_view cell) {
  return cell.find_first_not_of("0123456789+-.,eE' ") == std::string_view::npos &&
         std::any_of(cell.begin(), cell.end(), is_digit);
}

std::size_t count_numeric(const Cells& cells) {
  return static_cast<std::size_t>(std::count_if(cells.begin(), cells.end(), looks_numeric));
}

/// Not a spreadsheet's error value, such as #DIV/0!, which starts a row that must not be skipped.
bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('"')) line.remove_prefix(1);
  const std::string_view first = line.substr(0, line.find_first_of(",;|\"\t "));
  const bool error_value =
      first == "#N/A" || first.ends_with('!') || first.ends_with('?') ||
      (first.starts_with("###") && first.size() < line.size() && line[first.size()] != ' ');
  return (line.starts_with('#') && !error_value) || line.starts_with('%') ||
         line.starts_with("//") || line.starts_with("```");
}

/// Whether the line is the rest of a row, of which a quoted value began on an earlier one.
bool ends_a_quote(std::string_view line, char separator) {
  if (std::ranges::count(line, '"') != 1 || is_comment(line)) return false;
  Cells rest;
  split_cells(line.substr(line.find('"') + 1), separator, rest);
  return count_numeric(rest) >= 2;
}

/// Commas and spaces also appear inside numbers, so they are tried last.
char find_separator(std::string_view text) {
  constexpr std::size_t kSampleBytes = 1 << 16;
  Cells cells;
  for (const char separator : {';', '\t', '|', ',', ' '}) {
    std::size_t lines = 0, split = 0;
    for (std::string_view rest = text.substr(0, kSampleBytes); !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (is_comment(line) || std::none_of(line.begin(), line.end(), is_digit)) continue;
      split_cells(line, separator, cells);
      // "1,5 2,5" has numbers on both sides of its commas too, but "5 2" is not one of them.
      const bool spaced = separator == ',' && std::any_of(cells.begin(), cells.end(), [](auto c) {
                            return looks_numeric(c) && c.find(' ') != std::string_view::npos;
                          });
      ++lines;
      if (count_numeric(cells) >= 2 && (!spaced || line.find('.') != std::string_view::npos))
        ++split;
    }
    if (split > 0 && 3 * split >= lines) return separator;
  }
  return ',';
}

/// Whether the mark at `at` could be the last that parts thousands, as in "12,345".
bool could_group(std::string_view cell, std::size_t at) {
  const std::string_view whole = cell.substr(0, at), rest = cell.substr(at + 1);
  const std::size_t first = whole.find_first_not_of("+-");
  return rest.size() == 3 && first != std::string_view::npos && whole[first] != '0' &&
         (whole.size() - first <= 3 || whole.find(cell[at]) != std::string_view::npos);
}

std::optional<double> parse_cell(std::string_view cell, char decimal_mark) {
  if (cell.starts_with('\'')) cell.remove_prefix(1);  // Typed to keep a cell as text.
  std::string plain;
  bool in_fraction = false;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const char c = cell[at];
    if (c == decimal_mark) {
      plain += '.';
      in_fraction = true;
    } else if (c == '.' || c == ',' || c == ' ' || c == '\'') {
      const std::size_t digits =
          std::min(cell.find_first_not_of("0123456789", at + 1), cell.size()) - at - 1;
      if (in_fraction || digits != 3 || at == 0 || !is_digit(cell[at - 1])) return std::nullopt;
    } else {
      plain += c;
    }
  }
  return parse_number(plain);
}

}  // namespace

CsvTable::CsvTable(std::string text, std::string file)
    : text_(with_plain_signs(text)), file_(std::move(file)), separator_(find_separator(text_)) {
  std::string_view rest = text_;
  Cells cells, doubtful;  // The last heading, if it may be a first row with a damaged value.
  int doubtful_line = 0;
  for (int number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    split_cells(line, separator_, cells);
    if (cells.empty()) continue;
    if (cells.size() > kMaxCsvColumns)
      refuse("{}:{}: over the limit of {} columns", file_, number, kMaxCsvColumns);

    if (ends_a_quote(line, separator_))
      refuse("{}:{}: a quoted value has a line break in it; keep each row on one line", file_,
             number);

    if (lines_.empty() && (is_comment(line) || count_numeric(cells) < 2)) {
      const bool fits = !headings_.empty() && headings_[0].size() == cells.size();
      doubtful = fits && !is_comment(line) && count_numeric(cells) == 1 ? cells : Cells{};
      doubtful_line = number;
      if (headings_.size() == kMaxHeadings) headings_.pop_back();
      if (cells.size() > 1 && cells[0] == "#" && separator_ == ' ') cells.erase(cells.begin());
      headings_.emplace(headings_.begin(), cells.begin(), cells.end());
      continue;
    }
    const auto repeats = [&](const std::vector<std::string>& heading) {
      return std::equal(cells.begin(), cells.end(), heading.begin(), heading.end());
    };
    if (is_comment(line)) continue;
    if (lines_.empty() && doubtful.size() == cells.size()) {
      headings_.erase(headings_.begin());
      add_row(doubtful, doubtful_line);
    }
    if (std::none_of(headings_.begin(), headings_.end(), repeats)) add_row(cells, number);
  }
  if (lines_.empty())
    refuse("{}: no rows of numbers; a circuit has a row of x,y,w_right,w_left for each point",
           file_);
  choose_decimal_mark();
}

void CsvTable::add_row(const Cells& cells, int line) {
  if (lines_.empty()) {
    // A last column of notes may be empty in the first row.
    columns_ = std::max(cells.size(), headings_.empty() ? 0 : headings_[0].size());
  }
  if (cells.size() > columns_) {
    refuse("{}:{}: {} values, where the rows above have {}{}", file_, line, cells.size(), columns_,
           separator_ == ',' ? "; with decimal commas, separate values by semicolons" : "");
  }
  if (cells_.size() + columns_ > kMaxCsvCells)
    refuse("{}:{}: over the limit of {} values", file_, line, kMaxCsvCells);
  cells_.insert(cells_.end(), cells.begin(), cells.end());
  cells_.resize(cells_.size() + columns_ - cells.size());
  lines_.push_back(line);
}

// "1,234" alone could be either, so the cells that leave no doubt decide. If none does, the mark
// is the decimal one: no road is thousands of metres wide.
void CsvTable::choose_decimal_mark() {
  std::ptrdiff_t sure_of_comma = 0, unsure_of_comma = 0;
  for (const std::string_view cell : cells_) {
    const std::size_t last = cell.find_last_of(".,");
    if (last == std::string_view::npos || !looks_numeric(cell)) continue;
    if (cell.find(cell[last]) != last) continue;  // Twice in a cell: thousands, or a date.
    const bool sure = !could_group(cell, last) || cell.find_first_of(".,") != last;
    (sure ? sure_of_comma : unsure_of_comma) += cell[last] == ',' ? 1 : -1;
  }
  decimal_mark_ = (sure_of_comma != 0 ? sure_of_comma : unsure_of_comma) > 0 ? ',' : '.';
}

bool CsvTable::is_empty(std::size_t column) const {
  for (std::size_t row = 0; row < row_count(); ++row) {
    if (!cells_[row * columns_ + column].empty()) return false;
  }
  return true;
}

bool CsvTable::starts_with_number(std::size_t column) const {
  return looks_numeric(cells_[column]);
}

bool CsvTable::is_numeric(std::size_t column) const {
  for (std::size_t row = 0; row < row_count(); ++row) {
    if (!parse_cell(text(row, column), decimal_mark_)) return false;
  }
  return true;
}

std::string_view CsvTable::text(std::size_t row, std::size_t column) const {
  return column < columns_ ? cells_[row * columns_ + column] : "";
}

double CsvTable::number(std::size_t row, std::size_t column, std::string_view name) const {
  const std::string_view cell = text(row, column);
  if (cell.empty()) refuse("{}:{}: {} has no value", file_, lines_[row], name);
  const std::optional<double> value = parse_cell(cell, decimal_mark_);
  if (!value || std::abs(*value) > 1e15) {
    refuse("{}:{}: {} is {}, which is not a number like 12{}5", file_, lines_[row], name,
           in_quotes(cell), decimal_mark_);
  }
  return *value;
}

std::vector<double> CsvTable::numbers(std::size_t column, std::string_view name) const {
  std::vector<double> values;
  for (std::size_t row = 0; row < row_count(); ++row) values.push_back(number(row, column, name));
  return values;
}

}  // namespace pileup::import
