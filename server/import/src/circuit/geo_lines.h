// Lines of latitude and longitude, as maps and GPS loggers save them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "circuit/csv_table.h"
#include "circuit/polyline.h"
#include "draft.h"

namespace pileup::import {

inline constexpr std::size_t kMaxGeoPoints = 1'000'000;  ///< In one file, as are the lines.
inline constexpr std::size_t kMaxGeoLines = 10'000;
inline constexpr std::size_t kMaxXmlBytes = std::size_t{64} << 20;

/// On WGS 84, in degrees and metres.
struct GeoPoint {
  double latitude = 0, longitude = 0;
  std::optional<double> height;
  double left = 0, right = 0;  ///< Of road on each side; both 0 if the file does not say.
};

struct GeoLine {
  std::string name;  ///< May be empty.
  std::vector<GeoPoint> points;
};

/// Collects the lines of one file, and checks their limits. Errors hold the cause alone.
class GeoLineList {
 public:
  void begin_line(std::string_view name);
  /// To the line begun last.
  void add(const GeoPoint& point);
  /// A marker by itself. In a file with no line, the markers make one.
  void add_marker(const GeoPoint& point);
  /// Those of two points or more. Throws InputError, naming `file`, if there is none; `wanted` is
  /// what the format calls a line.
  std::vector<GeoLine> take(const std::string& file, std::string_view wanted);

 private:
  void add_to(GeoLine& line, const GeoPoint& point);

  std::vector<GeoLine> lines_;
  GeoLine markers_;
  std::size_t points_ = 0;
};

// Each throws InputError, naming `file`, and returns one line or more. Text is from decode_text().
std::vector<GeoLine> read_geojson(std::string_view text, const std::string& file);
std::vector<GeoLine> read_gpx(std::string_view text, const std::string& file);
std::vector<GeoLine> read_kml(std::string_view text, const std::string& file);
std::vector<GeoLine> read_kmz(std::string_view bytes, const std::string& file);

/// Returns no line for a table that is not in degrees.
std::vector<GeoLine> read_geo_table(const CsvTable& table, double scale, Draft& draft);

/// The centre line or the two edges: those that `wanted` gives by name or number, or else the
/// likeliest, with a warning if there was a choice. Pieces that meet end to end are joined.
std::vector<GeoLine> choose_lines(std::vector<GeoLine> lines,
                                  const std::vector<std::string>& wanted, const std::string& file,
                                  Draft& draft);

/// In metres from `origin`, with east along +X and north along -Z. Heights that are missing come
/// from their neighbours.
Polyline projected(const GeoLine& line, const GeoPoint& origin);

/// In metres from the middle of the Earth, at sea level.
Vector geocentric(const GeoPoint& point);

}  // namespace pileup::import
