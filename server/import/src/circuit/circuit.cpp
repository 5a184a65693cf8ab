#include "circuit/circuit.h"

#include <algorithm>

#include "circuit/road.h"
#include "spawns.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxCircuitBytes = std::size_t{128} << 20;
constexpr std::size_t kStationsPerRoutePoint = 4;
constexpr double kCheckpointSpacing = 50;

/// Through the stations from `first` to `last`, both included unless the road is a loop.
Route route_along(const Road& road, std::size_t first, std::size_t last,
                  const Transform& placement) {
  Route route{.closed = road.closed};
  const std::size_t pieces = std::max<std::size_t>(4, (last - first) / kStationsPerRoutePoint);
  for (std::size_t i = 0; i < pieces + (road.closed ? 0 : 1); ++i) {
    const Station& station = road.stations[first + (last - first) * i / pieces];
    route.points.push_back({placement(to_position(station.centre)),
                            static_cast<float>(station.sides[0].edge),
                            static_cast<float>(station.sides[1].edge)});
  }
  return route;
}

std::vector<Checkpoint> checkpoints_along(const Road& road, std::size_t first, std::size_t last,
                                          const Transform& placement) {
  const double metres = road.step * static_cast<double>(last - first);
  const auto pieces = std::clamp<std::size_t>(static_cast<std::size_t>(metres / kCheckpointSpacing),
                                              4, kMaxCheckpoints - 1);
  std::vector<Checkpoint> gates;
  for (std::size_t i = 0; i < pieces + (road.closed ? 0 : 1); ++i) {
    const Station& station = road.stations[first + (last - first) * i / pieces];
    const double left = station.sides[0].verge, right = station.sides[1].verge;
    gates.push_back({placement(to_position(station.at(0, (left - right) / 2))),
                     heading_of(to_vec3(placement.direction(station.forward))),
                     static_cast<float>(left + right)});
  }
  return gates;
}

RaceLayout course_along(const Road& road, const Transform& placement) {
  const std::size_t last = road.closed ? road.stations.size() : road.finish;
  const double run_up = road.step * static_cast<double>(road.start);
  return {.route = route_along(road, road.start, last, placement),
          .checkpoints = checkpoints_along(road, road.start, last, placement),
          .grid = starting_grid(route_along(road, 0, last, placement), run_up)};
}

/// Map grids such as UTM put a circuit thousands of kilometres out.
void bring_into_world(const CentreLine& line, const std::string& file, Transform& placement,
                      Draft& draft) {
  const Position start = placement(to_position(line.points[0].position));
  if (in_world(start)) return;
  placement.origin = placement.origin - from_above(to_vector(start));
  draft.warn(
      "{}: it starts {:.0f} km from the origin, past the limit of {:g}, and was moved "
      "there; set position to choose another place",
      file, length(to_vector(start)) / 1000, kWorldLimit / 1000);
}

}  // namespace

void add_circuit(const std::filesystem::path& path, ImportSettings settings,
                 const CircuitStyle& style, Draft& draft) {
  const std::string file = path.string();
  const CentreLine line =
      read_centre_line(CsvTable(draft.sources.read_text(path, kMaxCircuitBytes), file), settings,
                       style.closed, draft);
  bring_into_world(line, file, settings.placement, draft);

  Road road = smooth_road(line);
  fit_roadsides(road, style.verge.value_or(std::min(6.0, 0.6 * line.width)), file, draft);
  Mesh mesh = road_mesh(road, style.walls);
  mesh.materials[0] = style.road;
  draft.add_ground(std::move(mesh), settings.placement, file);
  if (!style.walls) draft.add_surroundings(land_mesh(road), settings.placement, file);

  if (draft.course) return;
  draft.course = course_along(road, settings.placement);
  draft.course->length = line.length;
}

}  // namespace pileup::import
