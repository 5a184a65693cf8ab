#pragma once

#include "art/mesh_parts.h"
#include "draw/camera_view.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// 200 m square about `centre`.
inline Mesh yard_mesh(Position centre = {}) {
  Mesh mesh = blank_mesh(Surface::kConcrete);
  add_face(mesh,
           {centre + Vec3{-100, 0, -100}, centre + Vec3{100, 0, -100}, centre + Vec3{100, 0, 100},
            centre + Vec3{-100, 0, 100}},
           {});
  return mesh;
}

inline Scene scene_on(Mesh mesh) {
  Scene scene;
  scene.ground = std::make_shared<const Ground>(mesh);
  scene.level = std::make_shared<const Level>(Level{.mesh = std::move(mesh)});
  scene.specs = scene.level->specs;
  return scene;
}

/// A default car that stands on `spot` and faces +Z.
inline SceneCar& park_car(Scene& scene, Position spot) {
  SceneCar& car = scene.cars.emplace_back();
  car.id = {static_cast<std::uint32_t>(scene.cars.size() - 1), 1};
  car.points = rest_points(scene.specs[0]);
  car.pose.position = spot + Vec3{0, scene.specs[0].wheel_radius - car.points[0].y, 0};
  return car;
}

inline SceneProp& place_prop(Scene& scene, Position at, const Shape& shape, Motion motion) {
  SceneProp& prop = scene.props.emplace_back();
  prop.id = {static_cast<std::uint32_t>(scene.props.size() - 1), 1};
  prop.pose.position = at;
  prop.look = std::make_shared<const LevelProp>(
      LevelProp{{.shapes = {shape}, .motion = motion, .pose = prop.pose}, {}});
  return prop;
}

inline CameraView view_from(Position eye, Position target) {
  CameraView view{.eye = eye};
  view.look(target - eye, {0, 1, 0});
  return view;
}

}  // namespace pileup::viewer
