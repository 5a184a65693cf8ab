#include "circuit/columns.h"

#include <algorithm>

#include "text_file.h"

namespace pileup::import {
namespace {

constexpr Column kIgnored = kColumnCount;
constexpr std::string_view kColumnNames[] = {"x",       "y",      "z",       "right_x", "right_y",
                                             "right_z", "left_x", "left_y",  "left_z",  "w_right",
                                             "w_left",  "width",  "banking", "index"};

bool names_coordinates(const std::vector<std::string>& row) {
  const auto names = [&](Column a, Column b) {
    return std::any_of(row.begin(), row.end(), [&](const std::string& text) {
      const Column column = ColumnName(text).column();
      return column == a || column == b;
    });
  };
  return names(kX, kRightX) && (names(kY, kRightY) || names(kZ, kRightZ));
}

void check_complete(const Columns& columns, const std::string& file) {
  const auto has = [&](Column column) { return !columns[column].empty(); };
  const auto need = [&](Column present, Column wanted) {
    if (has(present) && !has(wanted)) {
      refuse("{}: the header has {} but no {}", file, kColumnNames[present], kColumnNames[wanted]);
    }
  };
  if (!has(kX) && !has(kRightX)) refuse("{}: the column x has no values", file);
  need(kX, kY);
  for (const auto& [a, b] : {std::pair{kRightX, kRightY},
                             {kRightX, kLeftX},
                             {kLeftX, kLeftY},
                             {kRightZ, kLeftZ},
                             {kRightWidth, kLeftWidth}}) {
    need(a, b);
    need(b, a);
  }
}

/// `units` is the row under the header, if there is one.
Columns columns_by_name(const CsvTable& table, const std::vector<std::string>& header,
                        const std::vector<std::string>& units, Draft& draft) {
  const std::size_t unnamed = unnamed_columns(table, header);
  Columns columns;
  for (std::size_t i = 0; i < header.size() && i + unnamed < table.column_count(); ++i) {
    const ColumnName name(header[i]);
    const Column column = name.column();
    if (column == kIgnored && table.starts_with_number(i + unnamed) && !name.is_counter())
      draft.warn("{}: the column {} is not used", table.file(), in_quotes(header[i]));
    if (column == kIgnored || table.is_empty(i + unnamed)) continue;
    if (!columns[column].empty()) {
      refuse("{}: {} is a second column for {}; remove or rename one", table.file(),
             in_quotes(header[i]), kColumnNames[column]);
    }
    std::optional<double> unit = name.unit();
    if (!unit && i < units.size()) unit = ColumnName(units[i]).unit();
    columns[column] = table.numbers(i + unnamed, kColumnNames[column]);
    for (double& value : columns[column]) value *= unit.value_or(1);
  }
  check_complete(columns, table.file());
  return columns;
}

/// The distance along two columns taken as coordinates.
double path_length(const std::vector<double>& a, const std::vector<double>& b) {
  double total = 0;
  for (std::size_t i = 1; i < a.size(); ++i)
    total += length(Vector{a[i] - a[i - 1], b[i] - b[i - 1], 0});
  return total;
}

/// Whether the values could be a road if they meant what `columns` takes them for.
bool is_plausible(const Columns& columns) {
  const bool edges = columns[kX].empty();
  const double along = path_length(columns[edges ? kRightX : kX], columns[edges ? kRightY : kY]);
  const auto changes_slowly = [&](Column column) {
    return path_length(columns[column], columns[column]) < 0.5 * along;
  };
  const auto within = [&](Column column, double least, double most) {
    return std::all_of(columns[column].begin(), columns[column].end(),
                       [&](double value) { return value >= least && value <= most; });
  };
  for (const Column width : {kRightWidth, kLeftWidth, kFullWidth}) {
    if (!within(width, 1e-3, 100) || !changes_slowly(width)) return false;
  }
  if (edges) {
    const double other = path_length(columns[kLeftX], columns[kLeftY]);
    if (other < 0.5 * along || other > 2 * along) return false;
  }
  return within(kBanking, -1, 1) && changes_slowly(kZ) && changes_slowly(kRightZ) &&
         changes_slowly(kLeftZ);
}

std::string describe_order(const std::vector<Column>& order) {
  std::string text;
  for (const Column column : order)
    text += fmt::format("{}{}", text.empty() ? "" : ",", kColumnNames[column]);
  return text;
}

Columns columns_by_order(const CsvTable& table, Draft& draft) {
  static const std::vector<Column> kUsualOrder{kX, kY, kRightWidth, kLeftWidth};
  static const std::vector<std::vector<Column>> kOrders{
      {kX, kY},
      {kX, kY, kFullWidth},
      {kX, kY, kZ},
      kUsualOrder,
      {kRightX, kRightY, kLeftX, kLeftY},
      {kX, kY, kZ, kRightWidth, kLeftWidth},
      {kX, kY, kRightWidth, kLeftWidth, kZ},
      {kIgnored, kX, kY, kRightWidth, kLeftWidth},
      {kX, kY, kZ, kRightWidth, kLeftWidth, kBanking},
      {kX, kY, kRightWidth, kLeftWidth, kZ, kBanking},
      {kRightX, kRightY, kRightZ, kLeftX, kLeftY, kLeftZ}};

  std::vector<std::vector<double>> values;
  for (std::size_t i = 0; i < table.column_count(); ++i) {
    if (!table.is_empty(i)) values.push_back(table.numbers(i, fmt::format("column {}", i + 1)));
  }
  const auto take = [&](const std::vector<Column>& order) {
    Columns columns;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (order[i] != kIgnored) columns[order[i]] = values[i];
    }
    return columns;
  };
  const bool numbered =
      values[0].back() - values[0].front() == static_cast<double>(table.row_count() - 1);
  std::vector<std::vector<Column>> fitting;
  for (const std::vector<Column>& order : kOrders) {
    if (order.size() != values.size() || (order[0] == kIgnored && !numbered)) continue;
    if (is_plausible(take(order))) fitting.push_back(order);
  }
  // A wrong value in the usual order gets a better message later, with its line.
  if (fitting.empty() && values.size() == kUsualOrder.size()) fitting.push_back(kUsualOrder);
  if (fitting.size() > 1) {
    refuse("{}: its columns could be {} or {}; add a header row that says which", table.file(),
           describe_order(fitting[0]), describe_order(fitting[1]));
  }
  if (fitting.empty()) {
    refuse("{}: cannot tell what its {} columns mean; add a header row such as {}", table.file(),
           values.size(), describe_order(kUsualOrder));
  }
  const bool has_header = !table.headings().empty() && table.headings()[0].size() >= values.size();
  if (fitting[0] != kUsualOrder || has_header) {
    draft.warn(
        "{}: the columns were taken as {}; if that is wrong, add a header row with these "
        "names in the right order",
        table.file(), describe_order(fitting[0]));
  }
  return take(fitting[0]);
}

}  // namespace

ColumnName::ColumnName(std::string_view text) : text_(text), words_(words_of(text)) {}

bool ColumnName::has(std::initializer_list<std::string_view> any) const {
  return std::find_first_of(words_.begin(), words_.end(), any.begin(), any.end()) != words_.end();
}

bool ColumnName::is(std::string_view axis) const {
  return has({axis}) && std::ranges::all_of(words_, [&](const std::string& word) {
           return word == axis || word == "m" || word == "deg" || word == "pos" ||
                  word == "position" || word == "cone";
         });
}

bool ColumnName::is_counter() const {
  return words_.empty() || has({"s", "id", "index", "unnamed"});
}

Column ColumnName::column() const {
  if (has({"normvec", "normal", "nvec", "speed", "velocity", "vel", "mps", "accel"}))
    return kIgnored;
  const bool right = has({"right", "r", "rx", "ry", "rz", "xr", "yr", "zr", "wr"});
  const bool left = has({"left", "l", "lx", "ly", "lz", "xl", "yl", "zl", "wl"});
  const Column base = right ? kRightX : left ? kLeftX : kX;
  if (has({"x", "rx", "lx", "xr", "xl", "east", "easting"})) return base;
  if (has({"y", "ry", "ly", "yr", "yl", "north", "northing"})) return Column{base + 1};
  if (has({"z", "rz", "lz", "zr", "zl", "height", "elevation", "elev", "altitude", "alt"}))
    return Column{base + 2};
  if (has({"bank", "banking", "camber", "roll", "phi", "superelevation"})) return kBanking;
  const bool width = has({"w", "width", "wr", "wl"});
  if (!width && !has({"right", "left"})) return kIgnored;
  return right ? kRightWidth : left ? kLeftWidth : kFullWidth;
}

std::optional<double> ColumnName::unit() const {
  if (has({"deg", "degree", "degrees"}) || text_.find("°") != std::string::npos) return kDegree;
  if (has({"half"})) return column() == kFullWidth ? 2 : 1;
  if (has({"km"})) return 1000;
  if (has({"cm"})) return 0.01;
  if (has({"mm"})) return 0.001;
  if (has({"ft", "feet"})) return 0.3048;
  if (has({"m", "rad", "radians"})) return 1;
  return std::nullopt;
}

std::size_t unnamed_columns(const CsvTable& table, const std::vector<std::string>& header) {
  // R and pandas may leave the first column, of row numbers, without a cell in the header.
  const std::size_t unnamed = table.column_count() - std::min(table.column_count(), header.size());
  const auto counts_rows = [&] {
    const std::vector<double> first = table.numbers(0, "the first column");
    return first.back() - first.front() == static_cast<double>(first.size() - 1);
  };
  if (unnamed > 1 || (unnamed == 1 && !counts_rows())) {
    refuse(
        "{}:{}: {} values under {} column names; name every column and, with decimal commas, "
        "separate values by semicolons",
        table.file(), table.line(0), table.column_count(), header.size());
  }
  return unnamed;
}

bool has_known_header(const CsvTable& table) {
  return std::ranges::any_of(table.headings(), names_coordinates);
}

Columns read_columns(const CsvTable& table, Draft& draft) {
  const std::vector<std::vector<std::string>>& rows = table.headings();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].size() >= 2 && names_coordinates(rows[i]))
      return columns_by_name(table, rows[i], i > 0 ? rows[0] : std::vector<std::string>{}, draft);
  }
  return columns_by_order(table, draft);
}

}  // namespace pileup::import
