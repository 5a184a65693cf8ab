#include "circuit/geo_lines.h"

#include <GeographicLib/Geocentric.hpp>
#include <GeographicLib/LocalCartesian.hpp>
#include <algorithm>

#include "pileup/base/text.h"

namespace pileup::import {

void GeoLineList::begin_line(std::string_view name) {
  if (lines_.size() == kMaxGeoLines) refuse("over the limit of {} lines", kMaxGeoLines);
  lines_.push_back({plain_text(trimmed(name, " \t\n"), kMaxLevelNameBytes)});
}

void GeoLineList::add(const GeoPoint& point) { add_to(lines_.back(), point); }

void GeoLineList::add_marker(const GeoPoint& point) { add_to(markers_, point); }

void GeoLineList::add_to(GeoLine& line, const GeoPoint& point) {
  constexpr double kHighest = 20'000;
  if (++points_ > kMaxGeoPoints) refuse("over the limit of {} points", kMaxGeoPoints);
  if (std::abs(point.longitude) > 360 || std::abs(point.latitude) > 360) {
    refuse("{:.10g}, {:.10g} is not a longitude and latitude in degrees; export it in WGS 84",
           point.longitude, point.latitude);
  }
  if (std::abs(point.latitude) > 90)
    refuse("a latitude of {:.10g} is past the pole; is it the longitude?", point.latitude);
  line.points.push_back(point);
  // Loggers and maps write such numbers as -32768 where they have no height.
  if (point.height && (*point.height < -1000 || *point.height > kHighest))
    line.points.back().height.reset();
}

std::vector<GeoLine> GeoLineList::take(const std::string& file, std::string_view wanted) {
  const auto is_zero = [](const GeoPoint& p) { return p.latitude == 0 && p.longitude == 0; };
  const auto is_far = [](const GeoPoint& p) {
    return std::abs(p.latitude) + std::abs(p.longitude) > 2;
  };
  std::erase_if(lines_, [](const GeoLine& line) { return line.points.size() < 2; });
  if (lines_.empty() && markers_.points.size() >= 3) lines_.push_back(std::move(markers_));
  for (GeoLine& line : lines_) {
    // A logger with no fix yet writes zeros.
    if (std::ranges::count_if(line.points, is_far) >= 2) std::erase_if(line.points, is_zero);
  }
  if (lines_.empty()) refuse("{}: it has no line; a circuit needs {}", file, wanted);
  return std::move(lines_);
}

Polyline projected(const GeoLine& line, const GeoPoint& origin) {
  // The C library's last bits differ between machines, and a level should not.
  const auto to_millimetres = [](double metres) { return std::round(metres * 1000) / 1000; };
  const GeographicLib::LocalCartesian plane(origin.latitude, origin.longitude);
  Polyline points;
  std::optional<std::size_t> last_height;
  for (const GeoPoint& point : line.points) {
    double east = 0, north = 0, up = 0;
    plane.Forward(point.latitude, point.longitude, 0, east, north, up);
    const double height = point.height.value_or(points.empty() ? 0 : points.back().position.y);
    points.push_back(
        {{to_millimetres(east), height, -to_millimetres(north)}, point.left, point.right});
    if (!point.height) continue;
    const std::size_t here = points.size() - 1, from = last_height.value_or(0);
    const double before = last_height ? points[from].position.y : height;
    for (std::size_t i = from; i < here; ++i) {
      const double share = static_cast<double>(i - from) / static_cast<double>(here - from);
      points[i].position.y = before + (height - before) * share;
    }
    last_height = here;
  }
  return points;
}

Vector geocentric(const GeoPoint& point) {
  Vector place;
  GeographicLib::Geocentric::WGS84().Forward(point.latitude, point.longitude, 0, place.x, place.y,
                                             place.z);
  return place;
}

}  // namespace pileup::import
