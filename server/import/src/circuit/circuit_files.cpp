#include "circuit/circuit_files.h"

#include "circuit/traced_road.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxCircuitBytes = std::size_t{128} << 20;

/// What one file holds: one of these.
struct CircuitFile {
  std::vector<GeoLine> geo_lines;
  Polyline surveyed;
  std::optional<ConeMap> cones;
};

CircuitFile read_circuit_file(const std::filesystem::path& path, const ImportSettings& settings,
                              Draft& draft) {
  const std::string file = path.string(), extension = extension_of(path);
  if (extension == ".kmz") return {read_kmz(draft.sources.read(path, kMaxXmlBytes), file)};
  if (extension == ".kml") return {read_kml(draft.sources.read_text(path, kMaxXmlBytes), file)};
  if (extension == ".gpx") return {read_gpx(draft.sources.read_text(path, kMaxXmlBytes), file)};
  std::string text = draft.sources.read_text(path, kMaxCircuitBytes);
  if (extension.ends_with("json")) return {read_geojson(text, file)};

  const CsvTable table(std::move(text), file);
  CircuitFile found{.cones = read_cone_map(table, settings.scale)};
  if (!found.cones) found.geo_lines = read_geo_table(table, settings.scale, draft);
  if (!found.cones && found.geo_lines.empty())
    found.surveyed = table_points(table, settings, draft);
  return found;
}

CentreLine road_between_files(const std::vector<std::filesystem::path>& paths,
                              const ImportSettings& settings, const CircuitStyle& style,
                              const CircuitSource& source, Draft& draft) {
  std::vector<GeoLine> geo_lines;
  std::vector<Polyline> edges;
  for (std::size_t side = 0; side < 2; ++side) {
    const std::string file = paths[side].string();
    CircuitFile found = read_circuit_file(paths[side], settings, draft);
    if (found.cones) refuse("{}: a map of cones has both edges, so name it alone", file);
    if (found.geo_lines.empty()) {
      edges.push_back(std::move(found.surveyed));
      continue;
    }
    std::vector<std::string> wanted;
    if (!style.lines.empty()) wanted = {side == 0 ? style.lines.front() : style.lines.back()};
    const std::vector<GeoLine> chosen =
        choose_lines(std::move(found.geo_lines), wanted, file, draft);
    geo_lines.push_back(side == 0 ? chosen.front() : chosen.back());
  }
  if (edges.size() == 1) refuse("{}: one edge is in degrees and the other in metres", source.file);
  if (edges.empty()) edges = project_lines(geo_lines, settings.scale, source.file);
  return traced_road(std::move(edges), source, draft);
}

}  // namespace

const std::vector<std::string>& circuit_extensions() {
  static const std::vector<std::string> extensions{".csv",  ".tsv", ".txt", ".geojson",
                                                   ".json", ".kml", ".kmz", ".gpx"};
  return extensions;
}

CircuitPlan read_circuit(const std::vector<std::filesystem::path>& paths,
                         const ImportSettings& settings, const CircuitStyle& style, Draft& draft) {
  CircuitSource source{paths[0].string(), style.closed, style.width};
  if (paths.size() == 2) {
    source.file += " and " + paths[1].string();
    return {road_between_files(paths, settings, style, source, draft)};
  }
  CircuitFile found = read_circuit_file(paths[0], settings, draft);
  if (found.geo_lines.empty() && !style.lines.empty())
    refuse("{}: a table in metres has no lines to choose from; leave out line", source.file);
  if (found.cones) return {road_between_cones(*found.cones, source), std::move(found.cones)};
  if (found.geo_lines.empty()) return {surveyed_road(std::move(found.surveyed), source, draft)};
  const std::vector<GeoLine> chosen =
      choose_lines(std::move(found.geo_lines), style.lines, source.file, draft);
  return {traced_road(project_lines(chosen, settings.scale, source.file), source, draft)};
}

}  // namespace pileup::import
