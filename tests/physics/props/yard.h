// Short ways to set up the scenes of these tests.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "../cars/dice.h"
#include "../cars/grounds.h"
#include "pileup/physics/error.h"
#include "pileup/physics/world.h"

namespace pileup::yard {

inline constexpr Vec3 kX{1, 0, 0}, kY{0, 1, 0}, kZ{0, 0, 1};

/// As proving::terrain_mesh(), but wound the other way, which the pinned hash depends on.
template <class Height>
Mesh terrain(int cells, double cell, const Height& height) {
  Mesh mesh = proving::terrain_mesh(cells, cell, height);
  for (std::size_t quad = 0; quad < mesh.vertices.size(); quad += 4)
    std::swap(mesh.vertices[quad + 1], mesh.vertices[quad + 3]);
  return mesh;
}

inline Mesh plane(int cells = 1, double cell = 2000) {
  return terrain(cells, cell, [](double, double) { return 0.0; });
}

inline World world_on(const Mesh& mesh, const WorldOptions& options = {}) {
  return World(std::make_shared<const Ground>(mesh), options);
}

inline PropDef box(Vec3 size, Position at, float mass = 10) {
  return {.shapes = {{.size = size}}, .pose = {at}, .mass = mass};
}
inline PropDef sphere(float radius, Position at, float mass = 1) {
  return {.shapes = {{.type = ShapeType::kSphere, .radius = radius}}, .pose = {at}, .mass = mass};
}
inline PropDef capsule(float radius, float length, Position at, float mass = 1) {
  return {.shapes = {{.type = ShapeType::kCapsule, .radius = radius, .length = length}},
          .pose = {at},
          .mass = mass};
}
inline PropDef hull(const std::vector<Vec3>& points, Position at, float mass = 10) {
  return {.shapes = {{.type = ShapeType::kHull, .hull = points}}, .pose = {at}, .mass = mass};
}
inline PropDef fixed(PropDef def) {
  def.motion = Motion::kFixed;
  return def;
}
inline PropDef turned(PropDef def, Vec3 axis, float angle) {
  def.pose.rotation = rotation_about(normalised(axis), angle);
  return def;
}
inline PropDef thrown(PropDef def, Vec3 velocity, Vec3 spin = {}) {
  def.velocity = velocity;
  def.spin = spin;
  return def;
}

/// One of each kind of shape, about half a metre across, and a compound.
inline std::vector<PropDef> every_shape(Position at) {
  PropDef table = box({0.6F, 0.1F, 0.6F}, at);
  table.shapes.push_back(
      {.type = ShapeType::kCapsule, .radius = 0.05F, .length = 0.3F, .position = {0.2F, -0.2F, 0}});
  table.shapes.push_back({.size = {0.1F, 0.4F, 0.5F}, .position = {-0.2F, -0.2F, 0}});
  return {box({0.5F, 0.3F, 0.4F}, at), sphere(0.25F, at, 5), capsule(0.12F, 0.4F, at, 5),
          hull({{-0.3F, -0.2F, -0.3F},
                {0.3F, -0.2F, -0.2F},
                {0, -0.2F, 0.3F},
                {0, 0.3F, 0},
                {0.2F, 0.1F, 0.2F}},
               at),
          table};
}

/// Steps for `seconds`, and calls `each` after every step.
template <class Each>
void run(World& world, double seconds, const Each& each) {
  for (long i = std::lround(seconds * world.tick_rate()); i > 0; --i) {
    world.step();
    each();
    if (::testing::Test::HasFatalFailure()) return;
  }
}
inline void run(World& world, double seconds) {
  run(world, seconds, [] {});
}

inline Position where(const World& world, PropId prop) { return world.props().pose(prop).position; }
inline float speed_of(const World& world, PropId prop) {
  return length(world.props().state(prop).velocity);
}

inline float widest_gap(const World& world) {
  double widest = 0;
  for (const JointId joint : world.joints().all()) {
    const auto [a, b] = world.joints().frames(joint);
    const double gap = distance(a.position, b.position);
    if (!world.joints().broken(joint) && !(gap <= widest)) widest = gap;
  }
  return static_cast<float>(widest);
}

/// A line of half-metre, 1 kg links from `from` along +X, hung from the world.
inline PropId add_chain(World& world, Position from, int links, float end_mass) {
  PropId last;
  for (int i = 0; i < links; ++i) {
    const Position start = from + kX * (0.5F * static_cast<float>(i));
    const PropDef link = capsule(0.05F, 0.4F, start + kX * 0.25F, i == links - 1 ? end_mass : 1);
    const PropId next = world.props().add(turned(link, kZ, kPi / 2));
    world.joints().add({.anchor = start}, last, next);
    last = next;
  }
  return last;
}

/// Of 1 m cubes, on the ground round the origin. Returns the top one.
inline PropId add_pyramid(World& world, int layers) {
  PropId last;
  for (int side = layers; side > 0; --side) {
    const auto across = [&](int i) { return 1.1 * (i - (side - 1) / 2.0); };
    for (int i = 0; i < side * side; ++i)
      last = world.props().add(
          box({1, 1, 1}, {across(i % side), layers - side + 0.5, across(i / side)}));
  }
  return last;
}

using proving::Dice;

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace pileup::yard
