#include "map.h"

#include <fmt/format.h>

#include <cmath>

#include "pileup/server/game_of.h"

namespace pileup::admin {
namespace {

constexpr std::size_t kMaxMapTriangles = 20'000;
constexpr std::size_t kMaxMapRoutePoints = 4000;
constexpr std::size_t kMaxMapCars = 5000;

double to_decimetre(double metres) { return std::round(metres * 10) / 10; }

struct MapOutline {
  void add(Json& numbers, Position point) {
    bounds = {std::min(bounds[0], point.x), std::min(bounds[1], point.z),
              std::max(bounds[2], point.x), std::max(bounds[3], point.z)};
    numbers.push_back(to_decimetre(point.x));
    numbers.push_back(to_decimetre(point.z));
  }

  std::array<double, 4> bounds{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  Json route = Json::array();
  Json triangles = Json::array();
};

void outline_route(const Route& route, MapOutline& outline) {
  const std::size_t stride = route.points.size() / kMaxMapRoutePoints + 1;
  for (std::size_t i = 0; i < route.points.size(); i += stride) {
    outline.add(outline.route, route.points[i].position);
  }
  outline.add(outline.route, (route.closed ? route.points.front() : route.points.back()).position);
}

void outline_mesh(const Mesh& mesh, MapOutline& outline) {
  struct MapTriangle {
    double area, height;
    const Triangle* triangle;
  };
  std::vector<MapTriangle> faces;
  for (const Triangle& triangle : mesh.triangles) {
    if (!mesh.materials[triangle.material].collides) continue;
    const auto [a, b, c] = triangle.vertices;
    const Position &p = mesh.vertices[a], &q = mesh.vertices[b], &r = mesh.vertices[c];
    faces.push_back({std::abs((q.x - p.x) * (r.z - p.z) - (r.x - p.x) * (q.z - p.z)),
                     (p.y + q.y + r.y) / 3, &triangle});
  }
  if (faces.size() > kMaxMapTriangles) {
    std::ranges::nth_element(faces, faces.begin() + kMaxMapTriangles, std::greater(),
                             &MapTriangle::area);
    faces.resize(kMaxMapTriangles);
  }
  std::ranges::sort(faces, std::less(), &MapTriangle::height);

  for (const MapTriangle& face : faces) {
    Json numbers = Json::array();
    for (const std::uint32_t vertex : face.triangle->vertices) {
      outline.add(numbers, mesh.vertices[vertex]);
    }
    // Dark, so that cars stand out, and lighter with height.
    const double rise = face.height - faces.front().height;
    const double light = 0.35 + 0.35 * rise / (rise + 3);
    const auto shade = [&](std::uint8_t channel) { return static_cast<int>(channel * light); };
    const Colour colour = mesh.materials[face.triangle->material].colour;
    numbers.push_back(
        fmt::format("#{:02x}{:02x}{:02x}", shade(colour.r), shade(colour.g), shade(colour.b)));
    outline.triangles.push_back(std::move(numbers));
  }
}

}  // namespace

Json map_json(ServerHandle& handle) {
  const auto [level, serial] = handle.call([&](Server& server) {
    return std::pair(game_of(server).venue().level, handle.level_serial());
  });
  MapOutline outline;
  double road_width = 0;
  if (level->route.points.empty()) {
    outline_mesh(level->mesh, outline);
  } else {
    outline_route(level->route, outline);
    road_width = level->route.points.front().left + level->route.points.front().right;
  }
  if (outline.bounds[0] > outline.bounds[2]) outline.bounds = {};
  return {{"level_serial", serial},
          {"bounds", outline.bounds},
          {"route", std::move(outline.route)},
          {"road_width", road_width},
          {"triangles", std::move(outline.triangles)}};
}

Json cars_json(ServerHandle& handle) {
  std::vector<std::pair<Position, PlayerId>> spots;
  spots.reserve(kMaxMapCars);
  const std::uint64_t serial = handle.call([&](Server& server) {
    const Cars& cars = server.world().cars();
    const std::span<const CarId> all = cars.all();
    for (std::size_t i = 0; i < all.size(); i += (all.size() - 1) / kMaxMapCars + 1) {
      spots.emplace_back(cars.motion(all[i]).position, game_of(server).owner(all[i]));
    }
    return handle.level_serial();
  });
  Json cars = Json::array();
  for (const auto& [position, player] : spots) {
    cars.push_back({to_decimetre(position.x), to_decimetre(position.z), player});
  }
  return {{"level_serial", serial}, {"cars", std::move(cars)}};
}

}  // namespace pileup::admin
