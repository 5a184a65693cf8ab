// Tables of latitude and longitude. A logger adds dozens of other columns, which are passed over.
#include <algorithm>

#include "circuit/columns.h"
#include "circuit/geo_lines.h"
#include "pileup/physics/error.h"

namespace pileup::import {
namespace {

constexpr double kLargestAcceleration = 60;  // From end to end of its range, in m/s^2.

using ColumnValues = std::vector<std::optional<double>>;

struct GeoColumns {
  std::optional<std::size_t> latitude, longitude, height;
};

/// Loggers also shorten "lateral" and "longitudinal", as in "LatAcc".
bool is_place_column(const ColumnName& name) {
  return !name.has({"acc", "accel", "acceleration", "g", "force", "speed", "velocity", "vel",
                    "accuracy", "error", "std", "ref"});
}

/// `side` is "left" or "right" for an edge, and empty for the centre line.
GeoColumns geo_columns(const std::vector<std::string>& header, std::string_view side) {
  GeoColumns columns;
  for (std::size_t i = header.size(); i-- > 0;) {
    const ColumnName name(header[i]);
    if (!is_place_column(name) || (side.empty() ? name.has({"left", "right"}) : !name.has({side})))
      continue;
    if (name.has({"lat", "latitude"})) columns.latitude = i;
    if (name.has({"lon", "lng", "long", "longitude"})) columns.longitude = i;
    if (name.has({"ele", "elev", "elevation", "alt", "altitude", "height"})) columns.height = i;
  }
  for (std::size_t i = 0; i < header.size() && !columns.height; ++i) {
    const ColumnName name(header[i]);
    if (side.empty() && name.is("z")) columns.height = i;
  }
  return columns;
}

class GeoTableReader {
 public:
  GeoTableReader(const CsvTable& table, const std::vector<std::string>& header)
      : table_(table), header_(header), unnamed_(unnamed_columns(table, header)) {}

  void add_line(std::string_view name, const GeoColumns& columns) {
    const ColumnValues latitudes = values(columns.latitude, "the latitude", 1 / kDegree);
    const ColumnValues longitudes = values(columns.longitude, "the longitude", 1 / kDegree);
    const ColumnValues heights = values(columns.height, "the height");
    const ColumnValues full = width(kFullWidth), left = width(kLeftWidth),
                       right = width(kRightWidth);
    lines_.begin_line(name);
    for (std::size_t row = 0; row < table_.row_count(); ++row) {
      // A logger's other sensors have rows of their own, with no place in them.
      if (!latitudes[row] && !longitudes[row]) continue;
      try {
        if (!latitudes[row] || !longitudes[row])
          refuse("it has only one of latitude and longitude");
        const double half = full[row].value_or(0) / 2;
        const GeoPoint point{*latitudes[row], *longitudes[row], heights[row],
                             left[row].value_or(half), right[row].value_or(half)};
        if (point.left < 0 || point.right < 0) refuse("a width is negative");
        lines_.add(point);
      } catch (const InputError& error) {
        refuse("{}:{}: {}", table_.file(), table_.line(row), error.what());
      }
    }
  }

  std::vector<GeoLine> take() { return lines_.take(table_.file(), "two rows or more"); }

 private:
  /// `per_radian` is set for an angle, which is in degrees unless its name says otherwise.
  ColumnValues values(std::optional<std::size_t> column, std::string_view what,
                      double per_radian = 0) const {
    ColumnValues found(table_.row_count());
    if (!column || *column + unnamed_ >= table_.column_count()) return found;
    const ColumnName name(header_[*column]);
    const double unit = per_radian == 0                ? name.unit().value_or(1)
                        : name.has({"rad", "radians"}) ? per_radian
                                                       : 1;
    for (std::size_t row = 0; row < found.size(); ++row) {
      // Loggers write NaN while they have no fix.
      const std::string_view text = table_.text(row, *column + unnamed_);
      if (!text.empty() && text != "NaN" && text != "nan")
        found[row] = table_.number(row, *column + unnamed_, what) * unit;
    }
    return found;
  }

  ColumnValues width(Column wanted) const {
    for (std::size_t i = 0; i < header_.size(); ++i) {
      const ColumnName name(header_[i]);
      if (name.column() == wanted && name.has({"w", "width", "wr", "wl"}))
        return values(i, "the width");
    }
    return values(std::nullopt, "");
  }

  const CsvTable& table_;
  const std::vector<std::string>& header_;
  std::size_t unnamed_;
  GeoLineList lines_;
};

/// The box round two columns; empty unless both are all numbers.
std::optional<Bounds> box_round(const CsvTable& table, std::size_t x, std::size_t y) {
  if (!table.is_numeric(x) || !table.is_numeric(y)) return std::nullopt;
  Bounds box = kNoBounds;
  for (std::size_t row = 0; row < table.row_count(); ++row)
    grow(box, {table.number(row, x, "x"), table.number(row, y, "y"), 0});
  return box;
}

/// Whether they are too small for a road in metres, and fit one in degrees.
bool look_like_degrees(const std::optional<Bounds>& box, double scale) {
  const double across = box ? length(size_of(*box)) : 0;
  return across > 1e-5 && across * std::max(scale, 1.0) < 0.5 &&
         std::max({-box->min.x, box->max.x, -box->min.y, box->max.y}) <= 180;
}

}  // namespace

std::vector<GeoLine> read_geo_table(const CsvTable& table, double scale, Draft& draft) {
  const auto is_whole = [](const GeoColumns& columns) {
    return columns.latitude && columns.longitude && columns.latitude != columns.longitude;
  };
  for (const std::vector<std::string>& header : table.headings()) {
    GeoColumns centre = geo_columns(header, "");
    const GeoColumns left = geo_columns(header, "left"), right = geo_columns(header, "right");
    std::optional<std::size_t> x, y;
    for (std::size_t i = 0; i < header.size(); ++i) {
      const ColumnName name(header[i]);
      if (name.is("x")) x = i;
      if (name.is("y")) y = i;
    }
    if (is_whole(left) && is_whole(right)) {
      GeoTableReader reader(table, header);
      reader.add_line("left", left);
      reader.add_line("right", right);
      return reader.take();
    }
    const std::size_t skipped = x && y ? unnamed_columns(table, header) : 0;
    const auto box = x && y ? box_round(table, *x + skipped, *y + skipped) : std::nullopt;
    if (x && y && is_whole(centre)) {
      // With both, x and y are either the same points in metres or an accelerometer's axes.
      if (box && length(size_of(*box)) > kLargestAcceleration) return {};
    } else if (x && y) {
      if (!look_like_degrees(box, scale)) return {};
      draft.warn(
          "{}: x and y are in degrees, and were taken as longitude and latitude; name them lon "
          "and lat, or the other way round if that is wrong",
          table.file());
      centre.longitude = x;
      centre.latitude = y;
    }
    if (centre.latitude && !centre.longitude && header.size() > 1 && !has_known_header(table))
      refuse("{}: the header has {} but no longitude; name that column lon", table.file(),
             in_quotes(header[*centre.latitude]));
    if (!is_whole(centre)) continue;
    GeoTableReader reader(table, header);
    reader.add_line("", centre);
    return reader.take();
  }
  if (!has_known_header(table) && look_like_degrees(box_round(table, 0, 1), scale)) {
    refuse("{}: its first two columns seem to be in degrees; add the header lat,lon or lon,lat",
           table.file());
  }
  return {};
}

}  // namespace pileup::import
