#include "draw/prop_instancer.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "pileup/physics/shape_mesh.h"

namespace pileup::viewer {
namespace {

/// Further hulls are drawn as their boxes.
constexpr std::size_t kMostHullModels = 4096;
/// Wrapping a hull takes up to milliseconds, so those past this wait their turn as boxes.
constexpr std::size_t kMostHullPointsInAFrame = 1024;
constexpr float kPropShadowRange = 25;
/// A prop is drawn within this many of its own radii.
constexpr float kPropRange = 900;

using Triangles = std::vector<ShapeVertex>;

ShapeGroup group_of(Triangles triangles) {
  return {std::make_shared<const Triangles>(std::move(triangles)), {}};
}

ShapeGroup group_of(Shape shape) {
  shape.position = {};
  shape.rotation = {};
  const ShapeMesh mesh = shape_mesh(shape);
  Triangles triangles;
  for (const auto& triangle : mesh.triangles) {
    for (const std::uint32_t i : triangle) triangles.push_back({mesh.vertices[i], mesh.normals[i]});
  }
  return group_of(std::move(triangles));
}

/// A surface of radius 1 about Y. `corner` takes a direction from the axis and a ring's number.
template <class BodyCorner>
ShapeGroup turned_group(int rings, BodyCorner corner) {
  constexpr int kSegments = 16;
  const auto at = [&](int segment, int ring) {
    const float angle = 2 * kPi * static_cast<float>(segment) / kSegments;
    return corner(Vec3{std::sin(angle), 0, std::cos(angle)}, static_cast<float>(ring));
  };
  Triangles triangles;
  for (int r = 0; r < rings; ++r) {
    for (int s = 0; s < kSegments; ++s) {
      triangles.insert(triangles.end(), {at(s, r), at(s + 1, r), at(s + 1, r + 1), at(s, r),
                                         at(s + 1, r + 1), at(s, r + 1)});
    }
  }
  return group_of(std::move(triangles));
}

std::vector<ShapeGroup> basic_groups() {
  const auto on_ball = [](Vec3 out, float ring) {
    const Vec3 at = out * std::cos(ring * kPi / 8) + Vec3{0, std::sin(ring * kPi / 8), 0};
    return ShapeVertex{at, at};
  };
  return {group_of(Shape{}),
          turned_group(8, [&](Vec3 out, float ring) { return on_ball(out, ring - 4); }),
          turned_group(1,
                       [](Vec3 out, float ring) {
                         return ShapeVertex{out + Vec3{0, ring - 0.5F, 0}, out};
                       }),
          turned_group(4, on_ball)};
}

/// False if the level has no such model.
bool add_model(const Level& level, const SceneProp& prop, float radius, bool highlighted,
               DrawList& list) {
  constexpr float kFineRange = 40;  // In its own radii.
  const Model* model = find_model(level, prop.look->model);
  if (model == nullptr) return false;
  CarGroup& group = list.models[static_cast<std::size_t>(model - level.models.data())];
  if (!group.art) group.art = std::make_shared<const CarArt>(prop_art(*model));
  const Vec3 offset = prop.pose.position - list.view.eye;
  CarInstance& instance =
      group.instances[length(offset) < radius * kFineRange ? 0 : 1].emplace_back();
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner{i & 1 ? 0.0F : 1.0F, i & 4 ? 1.0F : 0.0F, i & 2 ? 0.0F : 1.0F};
    instance.points[i] = offset + rotate(prop.pose.rotation, corner);
  }
  instance.sort = CarInstance::kProp;
  instance.highlight = highlighted ? 1 : 0;
  instance.colour = prop.look->colour;
  return true;
}

}  // namespace

void PropInstancer::add_instances(const Scene& scene, PropId highlighted, DrawList& list) {
  if (list.shapes.empty()) {
    list.shapes = basic_groups();
    group_of_hull_.clear();
  }
  points_wrapped_ = 0;
  for (ShapeGroup& group : list.shapes) group.instances.clear();
  list.models.resize(scene.level ? scene.level->models.size() : 0);
  for (CarGroup& group : list.models) {
    for (auto& instances : group.instances) instances.clear();
  }
  for (const SceneProp& prop : scene.props) {
    if (prop.origin) continue;  // It is drawn with its car.
    const Vec3 offset = prop.pose.position - list.view.eye;
    const float radius = bounding_radius(prop.look->def), range = length(offset);
    if (range > radius * kPropRange) continue;
    if (range > radius + kPropShadowRange && !list.view.sees(offset, radius * 2)) continue;
    if (!list.models.empty() && add_model(*scene.level, prop, radius, prop.id == highlighted, list))
      continue;
    for (const Shape& shape : prop.look->def.shapes) {
      add_shape(shape,
                {.centre = offset + rotate(prop.pose.rotation, shape.position),
                 .rotation = prop.pose.rotation * shape.rotation,
                 .colour = prop.look->colour,
                 .highlight = static_cast<std::uint8_t>(prop.id == highlighted ? 255 : 0)},
                list);
    }
  }
  for (const SceneCar& car : scene.cars) {
    for (const Cargo& cargo : car.effects.cargo) {
      list.shapes[cargo.round ? kBallModel : kBoxModel].instances.push_back(
          {.centre = car.pose.position - list.view.eye + rotate(car.pose.rotation, cargo.offset),
           .rotation = car.pose.rotation,
           .scale = cargo.round ? cargo.size / 2 : cargo.size,
           .colour = cargo.colour});
    }
  }
}

void PropInstancer::add_shape(const Shape& shape, ShapeInstance instance, DrawList& list) {
  const auto add = [&](std::size_t group, Vec3 scale) {
    instance.scale = scale;
    list.shapes[group].instances.push_back(instance);
  };
  const Vec3 round{shape.radius, shape.radius, shape.radius};
  switch (shape.type) {
    case ShapeType::kBox: return add(kBoxModel, shape.size);
    case ShapeType::kSphere: return add(kBallModel, round);
    case ShapeType::kCapsule: {
      const Vec3 along = rotate(instance.rotation, {0, shape.length, 0});
      add(kTubeModel, {shape.radius, shape.length, shape.radius});
      instance.centre += along / 2;
      add(kDomeModel, round);
      instance.centre -= along;
      instance.rotation = instance.rotation * Quat{1, 0, 0, 0};
      return add(kDomeModel, round);
    }
    case ShapeType::kHull: break;
  }
  const std::size_t hash = std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(shape.hull.data()), shape.hull.size() * sizeof(Vec3)});
  if (!group_of_hull_.contains(hash) && group_of_hull_.size() < kMostHullModels &&
      points_wrapped_ < kMostHullPointsInAFrame) {
    points_wrapped_ += shape.hull.size();
    group_of_hull_[hash] = list.shapes.size();
    list.shapes.push_back(group_of(shape));
  }
  if (const auto known = group_of_hull_.find(hash); known != group_of_hull_.end()) {
    return add(known->second, {1, 1, 1});
  }
  Vec3 low = shape.hull[0], high = low;
  for (const Vec3 point : shape.hull) {
    low = min(low, point);
    high = max(high, point);
  }
  instance.centre += rotate(instance.rotation, (low + high) / 2);
  add(kBoxModel, high - low);
}

}  // namespace pileup::viewer
