#include "circuit/circuit.h"

#include <algorithm>

#include "circuit/circuit_files.h"
#include "circuit/edges.h"
#include "circuit/road.h"
#include "spawns.h"

namespace pileup::import {
namespace {

constexpr std::size_t kStationsPerRoutePoint = 4;
constexpr double kCheckpointSpacing = 50;

/// The metres on one side of each station that racers use, which leaves out lay-bys and pit lanes.
std::vector<double> racing_widths(const Road& road, std::size_t side) {
  std::vector<double> widths, along;
  for (const Station& station : road.stations) widths.push_back(station.sides[side].width);
  for (std::size_t i = 0; i < widths.size() + (road.closed ? 1 : 0); ++i)
    along.push_back(road.step * static_cast<double>(i));
  widths = without_bulges(widths, along, road.width);
  for (std::size_t i = 0; i < widths.size(); ++i)
    widths[i] = std::min(widths[i], road.stations[i].sides[side].edge);
  return widths;
}

/// Through the stations from `first` to `last`, both included unless the road is a loop.
Route route_along(const Road& road, std::size_t first, std::size_t last,
                  const Transform& placement) {
  Route route{.closed = road.closed};
  const std::vector<double> left = racing_widths(road, 0), right = racing_widths(road, 1);
  const std::size_t pieces = std::max<std::size_t>(4, (last - first) / kStationsPerRoutePoint);
  for (std::size_t i = 0; i < pieces + (road.closed ? 0 : 1); ++i) {
    const std::size_t at = first + (last - first) * i / pieces;
    route.points.push_back({placement(to_position(road.stations[at].centre)),
                            static_cast<float>(left[at]), static_cast<float>(right[at])});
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
    // At a crossing, the verges narrow to less than the road.
    const auto reach = [](const auto& side) { return std::max(side.verge, side.width + 1); };
    const double left = reach(station.sides[0]), right = reach(station.sides[1]);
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
void bring_into_world(Vector first_point, const std::string& file, Transform& placement,
                      Draft& draft) {
  const Position start = placement(to_position(first_point));
  if (in_world(start)) return;
  placement.origin = placement.origin - from_above(to_vector(start));
  draft.warn(
      "{}: it starts {:.0f} km from the origin, past the limit of {:g}, and was moved "
      "there; set position to choose another place",
      file, length(to_vector(start)) / 1000, kWorldLimit / 1000);
}

/// Cones stand on an open apron, with no kerbs, grass or walls.
void add_road(const CentreLine& line, bool coned, const CircuitStyle& style,
              const Transform& placement, const std::string& file, Draft& draft) {
  const bool walls = style.walls.value_or(!coned);
  Road road = smooth_road(line);
  fit_roadsides(road, style.verge.value_or(std::min(6.0, 0.6 * line.width)), file, draft);
  Mesh mesh = road_mesh(road, walls);
  for (Material& material : mesh.materials) {
    if (coned && material.surface != Surface::kWall) material = material_for(Surface::kConcrete);
  }
  mesh.materials[0] = style.road;
  draft.add_ground(std::move(mesh), placement, file);
  if (!walls) {
    Mesh land = land_mesh(road);
    if (coned) land.materials[0] = material_for(Surface::kConcrete);
    draft.add_surroundings(std::move(land), placement, file);
  }
  if (draft.course) return;
  draft.course = course_along(road, placement);
  draft.course->length = line.length;
}

/// For cones that mark no single road.
void add_apron(const ConeMap& map, const Transform& placement, const std::string& file,
               Draft& draft) {
  constexpr double kMargin = 60;
  Bounds box = kNoBounds;
  for (const TrafficCone& cone : map.cones) grow(box, to_position(cone.position));
  Mesh mesh{.triangles = {{{0, 1, 3}}, {{0, 3, 2}}},
            .materials = {material_for(Surface::kConcrete)}};
  for (const double x : {box.min.x - kMargin, box.max.x + kMargin}) {
    for (const double z : {box.min.z - kMargin, box.max.z + kMargin})
      mesh.vertices.push_back({x, 0, z});
  }
  draft.add_ground(std::move(mesh), placement, file);
  draft.warn(
      "{}: its blue and yellow cones do not mark one road, so it is a place to drive with no "
      "race; for one, add a [route] in a level file",
      file);
}

}  // namespace

void add_circuit(const std::vector<std::filesystem::path>& paths, ImportSettings settings,
                 const CircuitStyle& style, Draft& draft) {
  const std::string file = paths[0].string();
  const auto [road, cones] = read_circuit(paths, settings, style, draft);
  if (road) check_road_limits(*road, file);
  if (road && !cones) inspect_road(*road, settings.scale, file, draft);
  bring_into_world(road ? road->points[0].position : cones->cones[0].position, file,
                   settings.placement, draft);
  if (road) add_road(*road, cones.has_value(), style, settings.placement, file, draft);
  if (!road) add_apron(*cones, settings.placement, file, draft);
  if (cones) add_cones(*cones, settings.placement, file, draft);
}

}  // namespace pileup::import
