#include "circuit/geo_lines.h"
#include "json_view.h"
#include "pileup/physics/error.h"

namespace pileup::import {
namespace {

constexpr int kMaxGeoJsonDepth = 16;

class GeoJsonReader {
 public:
  void read(const JsonView& object, std::string_view name, int depth) {
    if (depth > kMaxGeoJsonDepth)
      object.fail(fmt::format("nested more than {} deep", kMaxGeoJsonDepth));
    const std::string_view type = object["type"].text();
    if (type == "Feature") {
      if (object["geometry"]) read(object["geometry"], name_of(object["properties"]), depth + 1);
    } else if (type == "FeatureCollection" || type == "GeometryCollection") {
      const JsonView items = object[type == "FeatureCollection" ? "features" : "geometries"];
      for (std::size_t i = 0; i < items.size(); ++i) read(items[i], name, depth + 1);
    } else if (type == "Point" || type == "MultiPoint") {
      read_markers(object["coordinates"], type == "MultiPoint");
    } else if (type == "LineString") {
      read_lines(object["coordinates"], name, 0);
    } else if (type == "MultiLineString" || type == "Polygon" || type == "MultiPolygon") {
      read_lines(object["coordinates"], name, type == "MultiPolygon" ? 2 : 1);
    } else {
      object["type"].fail(fmt::format("{} is not a type of GeoJSON object", in_quotes(type)));
    }
  }

  GeoLineList lines;

 private:
  static std::string_view name_of(const JsonView& properties) {
    for (const char* key : {"name", "Name", "NAME", "title", "id"}) {
      if (properties.is_object() && properties[key].is_text()) return properties[key].text();
    }
    return "";
  }

  void add(const JsonView& position, bool marker) {
    if (!position[0] || !position[1]) position.fail("expected [longitude, latitude]");
    GeoPoint point{position[1].number_or(0), position[0].number_or(0)};
    if (position[2]) point.height = position[2].number_or(0);
    try {
      marker ? lines.add_marker(point) : lines.add(point);
    } catch (const InputError& error) {
      position.fail(error.what());
    }
  }

  void read_markers(const JsonView& coordinates, bool several) {
    if (!several && coordinates.size() > 0) add(coordinates, true);
    for (std::size_t i = 0; several && i < coordinates.size(); ++i) add(coordinates[i], true);
  }

  /// `nesting` is how many lists hold the lists of positions.
  void read_lines(const JsonView& list, std::string_view name, int nesting) {
    if (nesting == 0) lines.begin_line(name);
    for (std::size_t i = 0; i < list.size(); ++i)
      nesting == 0 ? add(list[i], false) : read_lines(list[i], name, nesting - 1);
  }
};

}  // namespace

std::vector<GeoLine> read_geojson(std::string_view text, const std::string& file) {
  GeoJsonReader reader;
  try {
    reader.read(JsonView::parse(text), "", 0);
  } catch (const InputError& error) {
    refuse("{}: {}", file, error.what());
  }
  return reader.lines.take(file, "a LineString or a Polygon");
}

}  // namespace pileup::import
