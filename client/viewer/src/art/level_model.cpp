#include "art/level_model.h"

#include <algorithm>
#include <cmath>

#include "art/landscape.h"
#include "art/mesh_parts.h"

namespace pileup::viewer {
namespace {

constexpr Colour kChequerWhite{245, 245, 240}, kChequerBlack{38, 38, 42};
constexpr Vec3 kUpward{0, 1, 0};
constexpr std::size_t kMarkedGridPlaces = 24;
constexpr float kWidestStartLine = 60;

/// Paints a rectangle, unless part of it has no road under it.
void add_marking(Mesh& marks, const Level& level, const Ground& ground, Position centre,
                 Vec3 across, Vec3 along, Colour colour) {
  std::array corners{centre - across - along, centre + across - along, centre + across + along,
                     centre - across + along};
  for (Position& corner : corners) {
    const auto hit = ground.cast_ray(corner + kUpward * 2, -kUpward, 4);
    if (!hit || level.mesh.materials[hit->material].surface != Surface::kRoad) return;
    corner = hit->position + kUpward * 0.004F;
  }
  add_face(marks, corners, colour);
}

Mesh start_markings(const Level& level, const Ground& ground) {
  Mesh marks = blank_mesh(Surface::kPlain);
  const Checkpoint& line = level.checkpoints[0];
  const Vec3 along = heading_direction(line.heading) * 0.25F, across = cross(kUpward, along);
  const int squares = static_cast<int>(std::min(line.width, kWidestStartLine));
  for (int row = -2; row < 2; ++row) {
    for (int i = -squares; i < squares; ++i) {
      add_marking(marks, level, ground,
                  line.position + across * (2.0F * i + 1) + along * (2.0F * row + 1), across, along,
                  (i + row) % 2 == 0 ? kChequerWhite : kChequerBlack);
    }
  }
  for (std::size_t i = 0; i < std::min(level.spawns.size(), kMarkedGridPlaces); ++i) {
    const Vec3 ahead = heading_direction(level.spawns[i].heading), left = cross(kUpward, ahead);
    const Position front = level.spawns[i].position + ahead * 2.6F;
    add_marking(marks, level, ground, front, left * 1.3F, ahead * 0.08F, kChequerWhite);
    for (const float side : {-1.23F, 1.23F}) {
      add_marking(marks, level, ground, front + left * side - ahead * 0.6F, left * 0.07F,
                  ahead * 0.6F, kChequerWhite);
    }
  }
  return marks;
}

Mesh start_gantry(const Checkpoint& line) {
  Mesh gantry = blank_mesh(Surface::kPlain);
  const Vec3 along = heading_direction(line.heading), across = cross(kUpward, along);
  const float reach = std::clamp(line.width, 8.0F, kWidestStartLine) / 2 + 1;
  const Position beam = line.position + kUpward * 7.5F;
  const Colour frame{235, 84, 32};
  for (const float side : {-1.0F, 1.0F}) {
    add_cuboid(gantry, line.position + across * (side * reach) + kUpward * 3, across * 0.35F,
               kUpward * 5.6F, along * 0.45F, frame);
    add_cuboid(gantry, beam + kUpward * (side * 0.87F), across * reach, kUpward * 0.12F,
               along * 0.3F, frame);
  }
  const int squares = static_cast<int>(reach * 2);
  const Vec3 u = across * (reach / static_cast<float>(squares)), v = kUpward * 0.5F;
  for (int row = 0; row < 3; ++row) {
    for (int i = -squares; i < squares; ++i) {
      const Position corner = beam + u * (1.0F * i) + v * (row - 1.5F);
      add_face(gantry, {corner, corner + u, corner + u + v, corner + v},
               (i + row) % 2 == 0 ? kChequerWhite : kChequerBlack);
    }
  }
  return gantry;
}

}  // namespace

Bounds level_bounds(const Level& level) {
  Mesh extremes;
  if (!level.mesh.vertices.empty()) {
    const Bounds box = bounds_of(level.mesh);
    extremes.vertices = {box.min, box.max};
  }
  for (const LevelProp& prop : level.props) extremes.vertices.push_back(prop.def.pose.position);
  return bounds_of(extremes);
}

GroundBatches level_model(const Level& level, const Ground& ground) {
  GroundBatches model;
  add_batches(level.mesh, model);
  if (!level.checkpoints.empty()) {
    add_batches(start_gantry(level.checkpoints[0]), model);
    add_batches(start_markings(level, ground), model, GroundPaint::kDecal);
  }
  // Where a car can drive off the edge, water says so more honestly than a field.
  const bool enclosed = !level.route.points.empty() || level.mode == "derby";
  if (const auto country = enclosed ? landscape_around(level.mesh) : std::nullopt) {
    add_batches(country->trees, model);
    add_batches(country->hills, model);
  } else {
    const Bounds box = level_bounds(level);
    Position centre = lerp(box.min, box.max, 0.5);
    centre.y = box.min.y - 4;
    add_batches(sea_around(centre, distance(box.min, box.max) / 2), model, GroundPaint::kWater);
  }
  return model;
}

Bounds map_bounds(const Level& level, const Ground& ground) {
  constexpr double kMarginM = 100;
  const Bounds all = ground.triangle_count() > 0 ? ground.bounds() : level_bounds(level);
  if (level.spawns.empty()) return all;
  Bounds used{level.spawns[0].position, level.spawns[0].position};
  const auto add = [&](Position place) {
    used.min = {std::min(used.min.x, place.x - kMarginM), all.min.y,
                std::min(used.min.z, place.z - kMarginM)};
    used.max = {std::max(used.max.x, place.x + kMarginM), all.max.y,
                std::max(used.max.z, place.z + kMarginM)};
  };
  // The first spawns are where the level's interest is; the rest only make room for a crowd.
  for (std::size_t i = 0; i < std::min<std::size_t>(level.spawns.size(), 8); ++i)
    add(level.spawns[i].position);
  for (const RoutePoint& point : level.route.points) add(point.position);
  for (const LevelProp& prop : level.props) add(prop.def.pose.position);
  const auto side = [](const Bounds& box) {
    return std::max(box.max.x - box.min.x, box.max.z - box.min.z);
  };
  return side(all) > 3 * side(used) ? used : all;
}

}  // namespace pileup::viewer
