// GPX, KML, and KML in a zip file.
#include <zip.h>

#include <algorithm>
#include <memory>
#include <pugixml.hpp>

#include "circuit/geo_lines.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "text_file.h"

namespace pileup::import {
namespace {

constexpr std::string_view kXmlBlanks = " \t\n";

/// Without its namespace's prefix, which each program chooses for itself.
std::string_view tag_of(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

std::string_view child_text(pugi::xml_node parent, std::string_view tag) {
  const auto has_tag = [&](pugi::xml_node child) { return tag_of(child) == tag; };
  return trimmed(parent.find_child(has_tag).text().get(), kXmlBlanks);
}

double xml_number(std::string_view text, std::string_view what) {
  const std::optional<double> number = parse_number(trimmed(text, kXmlBlanks));
  if (!number) refuse("{} is {}, which is not a number like 12.5", what, in_quotes(text));
  return *number;
}

/// Calls `visit` for each element in the order written, and adds the file and line to its errors.
template <class Visit>
void for_each_element(std::string_view text, const std::string& file, Visit visit) {
  const auto fail = [&](std::ptrdiff_t offset, std::string_view cause) {
    const std::string_view before = text.substr(0, std::max<std::ptrdiff_t>(offset, 0));
    refuse("{}:{}: {}", file, 1 + std::ranges::count(before, '\n'), cause);
  };
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result)
    fail(result.offset, fmt::format("its XML is damaged or cut short: {}", result.description()));
  document.find_node([&](pugi::xml_node node) {
    try {
      if (node.type() == pugi::node_element) visit(node, tag_of(node));
    } catch (const InputError& error) {
      fail(node.offset_debug(), error.what());
    }
    return false;
  });
}

GeoPoint gpx_point(pugi::xml_node node) {
  GeoPoint point{xml_number(node.attribute("lat").value(), "lat"),
                 xml_number(node.attribute("lon").value(), "lon")};
  point.height = parse_number(child_text(node, "ele"));
  return point;
}

/// Takes one "longitude,latitude,height" from `text`. People type spaces after the commas, and
/// gx:coord has only spaces.
GeoPoint take_kml_point(std::string_view& text, bool commas) {
  std::vector<double> numbers;
  for (bool more = true; more && !text.empty();) {
    const std::string_view word = text.substr(0, text.find_first_of(", \t\n"));
    numbers.push_back(xml_number(word, "a coordinate"));
    text = trimmed(text.substr(word.size()), kXmlBlanks);
    more = numbers.size() < 3 && (!commas || text.starts_with(','));
    if (text.starts_with(',')) text = trimmed(text.substr(1), kXmlBlanks);
  }
  if (numbers.size() < 2) refuse("a point needs longitude,latitude");
  return {numbers[1], numbers[0], numbers.size() > 2 ? std::optional(numbers[2]) : std::nullopt};
}

}  // namespace

std::vector<GeoLine> read_gpx(std::string_view text, const std::string& file) {
  GeoLineList lines;
  bool begun = false;
  for_each_element(text, file, [&](pugi::xml_node node, std::string_view tag) {
    // A track's segments are one line: a logger begins another after each pause.
    if (tag == "trk" || tag == "rte") lines.begin_line(child_text(node, "name")), begun = true;
    if (begun && (tag == "trkpt" || tag == "rtept")) lines.add(gpx_point(node));
    if (tag == "wpt") lines.add_marker(gpx_point(node));
  });
  return lines.take(file, "a track (trk) or a route (rte)");
}

std::vector<GeoLine> read_kml(std::string_view text, const std::string& file) {
  GeoLineList lines;
  std::string name;
  for_each_element(text, file, [&](pugi::xml_node node, std::string_view tag) {
    if (tag == "Placemark") name = plain_text(child_text(node, "name"), kMaxLevelNameBytes);
    if (tag == "LineString" || tag == "LinearRing" || tag == "Track") lines.begin_line(name);
    if (tag != "coordinates" && tag != "coord") return;
    const std::string_view owner = tag_of(node.parent());
    for (std::string_view rest = trimmed(node.text().get(), kXmlBlanks); !rest.empty();) {
      const GeoPoint point = take_kml_point(rest, tag == "coordinates");
      if (owner == "Point") lines.add_marker(point);
      if (owner == "LineString" || owner == "LinearRing" || owner == "Track") lines.add(point);
    }
  });
  return lines.take(file, "a path or a polygon in the file itself, not a link to one");
}

std::vector<GeoLine> read_kmz(std::string_view bytes, const std::string& file) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, nullptr) : nullptr, zip_discard);
  if (!archive) {
    zip_source_free(source);
    refuse("{}: not a zip file, or cut short; save it again as KML", file);
  }
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), i, 0, &entry) != 0 || extension_of(entry.name) != ".kml" ||
        std::string_view(entry.name).starts_with("__MACOSX")) {
      continue;
    }
    if (entry.size > kMaxXmlBytes)
      refuse("{}: its KML is over the limit of {} MiB", file, kMaxXmlBytes >> 20);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> packed(
        zip_fopen_index(archive.get(), i, 0), zip_fclose);
    // Reading past its end makes the library check the sum.
    std::string text(entry.size, '\0');
    char extra = 0;
    if (!packed || zip_fread(packed.get(), text.data(), text.size()) != std::ssize(text) ||
        zip_fread(packed.get(), &extra, 1) != 0) {
      refuse("{}: {} in it is damaged or needs a password", file, in_quotes(entry.name));
    }
    return read_kml(decode_text(std::move(text), file), file);
  }
  refuse("{}: there is no .kml file in it", file);
}

}  // namespace pileup::import
