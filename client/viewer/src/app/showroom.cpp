#include "app/showroom.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "draw/car_instancer.h"

namespace pileup::viewer {
namespace {

constexpr float kShowSpeed = 14, kLaneWidth = 4, kRowSpacing = 8;

Position on_ring(double radius, double angle, double height = 0) {
  return {radius * std::sin(angle), height, radius * std::cos(angle)};
}

void add_ring(Mesh& mesh, Surface surface, float radius, float inner, float outer) {
  constexpr std::uint32_t kSegments = 180;
  const auto material = static_cast<std::uint32_t>(mesh.materials.size());
  mesh.materials.push_back({.surface = surface});
  for (std::uint32_t i = 0; i <= kSegments; ++i) {
    const double angle = 2.0 * kPi * i / kSegments;
    const auto next = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(),
                         {on_ring(radius + inner, angle), on_ring(radius + outer, angle)});
    mesh.uvs.push_back({0, static_cast<float>(angle * radius)});
    mesh.uvs.push_back({1, static_cast<float>(angle * radius)});
    if (i == 0) continue;
    mesh.triangles.push_back({{next - 2, next - 1, next + 1}, material});
    mesh.triangles.push_back({{next - 2, next + 1, next}, material});
  }
}

std::shared_ptr<const Level> ring_road(float radius, float width) {
  auto level = std::make_shared<Level>();
  const float edge = width / 2;
  add_ring(level->mesh, Surface::kRoad, radius, -edge, edge);
  add_ring(level->mesh, Surface::kKerb, radius, -edge - 1, -edge);
  add_ring(level->mesh, Surface::kKerb, radius, edge, edge + 1);
  add_ring(level->mesh, Surface::kGrass, radius, -edge - 5, -edge - 1);
  add_ring(level->mesh, Surface::kGrass, radius, edge + 1, edge + 5);
  for (int i = 0; i < 90; ++i) {
    level->route.points.push_back({on_ring(radius, 2.0 * kPi * i / 90), edge, edge});
  }
  return level;
}

}  // namespace

Showroom::Showroom(Use use, std::size_t cars)
    : use_(use),
      radius_(use == Use::kMenu ? 120 : 1500),
      width_(use == Use::kMenu ? 12 : 48),
      lanes_(static_cast<std::size_t>(width_ / kLaneWidth)) {
  scene_.level = ring_road(radius_, width_);
  scene_.ground = std::make_shared<const Ground>(scene_.level->mesh);
  scene_.specs = scene_.level->specs;
  scene_.round.mode = "race";
  for (std::uint32_t i = 0; i < cars; ++i) {
    SceneCar& car = scene_.cars.emplace_back();
    car.id = {i, 1};
    car.spec = i % static_cast<std::uint32_t>(scene_.specs.size());
    car.controls = {.throttle = 0.4F, .steer = -0.3F};
    scene_.players.push_back({i + 1, fmt::format("Driver {}", i + 1), car_colour(scene_, car)});
    scene_.standings.push_back({.player = i + 1, .place = i + 1});
    car.owner = i + 1;
  }
  scene_.own_player = 1;
  scene_.own_car = scene_.cars.at(0).id;
}

void Showroom::show_own_car(std::string_view spec_name, Colour colour) {
  scene_.cars[0].spec = find_spec(scene_.specs, spec_name).value_or(0);
  scene_.players[0].colour = colour;
}

const Scene& Showroom::advance(float seconds) {
  time_ += seconds;
  scene_.tick = time_ * scene_.tick_rate;
  for (std::size_t i = 0; i < scene_.cars.size(); ++i) {
    SceneCar& car = scene_.cars[i];
    const CarSpec& spec = scene_.specs[car.spec];
    const std::size_t lane = (i + lanes_ / 2) % lanes_, row = (i + lanes_ - 1) / lanes_;
    const double lead = use_ == Use::kMenu ? -1.2 * kRowSpacing * i : 1.0 * kRowSpacing * row;
    const double angle = (time_ * kShowSpeed + lead) / radius_;
    const double across = (static_cast<double>(lane) + 0.5) * kLaneWidth - width_ / 2;
    const CarPoints rest = rest_points(spec);
    car.pose = {on_ring(radius_ + across, angle, spec.wheel_radius - rest[0].y),
                rotation_about({0, 1, 0}, static_cast<float>(angle + kPi / 2))};
    car.velocity = rotate(car.pose.rotation, {0, 0, kShowSpeed});
    for (int point = 0; point < 8; ++point)
      car.points[point] = rotate(car.pose.rotation, rest[point]);
  }
  return scene_;
}

CameraView Showroom::portrait(float aspect) const {
  const SceneCar& car = scene_.cars[0];
  const float range = length(scene_.specs[car.spec].size) * 1.75F;
  const auto bearing = static_cast<float>(0.65 + 0.2 * std::sin(time_ / 5));
  CameraView view{.half_height = 0.34F, .aspect = aspect};
  view.eye = car.pose.position + Vec3{0, 0.9F, 0} +
             rotate(car.pose.rotation, heading_direction(bearing)) * range;
  view.look(car.pose.position - view.eye, {0, 1, 0});
  view.look(view.ray({-0.38F, 0.16F}), {0, 1, 0});
  return view;
}

}  // namespace pileup::viewer
