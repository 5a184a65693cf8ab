// Handles, refusals, sleep, queries and triggers.
#include <gmock/gmock.h>

#include <limits>

#include "pileup/physics/shape_mesh.h"
#include "yard.h"

namespace pileup::yard {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::StartsWith;
using testing::UnorderedElementsAre;

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

TEST(Handles, GoStaleAndNamesAreFreed) {
  World world = world_on({});
  PropDef def = box({1, 1, 1}, {});
  def.name = "crate";
  const PropId first = world.props().add(def);
  const JointId joint = world.joints().add({.name = "pin"}, {}, first);
  EXPECT_EQ(world.props().find("crate"), first);
  EXPECT_EQ(world.joints().find("pin"), joint);
  EXPECT_THAT(refusal([&] { world.props().add(def); }), StartsWith("name:"));
  world.step();
  world.props().remove(first);
  const PropId second = world.props().add(def);
  EXPECT_EQ(second.index, first.index);
  EXPECT_FALSE(world.props().contains(first) || world.joints().contains(joint) ||
               world.joints().find("pin"));
  EXPECT_THAT(refusal([&] { world.props().state(first); }), StartsWith("prop:"));
  EXPECT_THAT(refusal([&] { world.joints().cut(joint); }), StartsWith("joint:"));
  EXPECT_THAT(refusal([&] { world.joints().add({}, first, second); }), StartsWith("a:"));
  EXPECT_THAT(refusal([&] { world.joints().add({}, second, second); }), StartsWith("b:"));
}

TEST(Refusals, NameTheKey) {
  const auto of_prop = [](const PropDef& def) { return refusal([&] { validate(def); }); };
  EXPECT_THAT(of_prop({}), StartsWith("shapes:"));
  EXPECT_THAT(of_prop(box({1, 0, 1}, {})), StartsWith("box:"));
  EXPECT_THAT(of_prop(sphere(kNan, {})), StartsWith("sphere:"));
  EXPECT_THAT(of_prop(capsule(1, -1, {})), StartsWith("capsule:"));
  EXPECT_THAT(of_prop(hull({{}, kX, kZ, kX + kZ}, {})), StartsWith("hull: is flat"));
  EXPECT_THAT(of_prop(hull({kX, kX, kX, kX}, {})), StartsWith("hull: is flat"));
  EXPECT_THAT(of_prop(sphere(1, {1e7, 0, 0})), StartsWith("position:"));
  EXPECT_THAT(of_prop(sphere(1, {}, 0)), StartsWith("mass:"));
  EXPECT_THAT(of_prop(thrown(sphere(1, {}), kX * 1e9F)), StartsWith("velocity:"));

  const auto of_joint = [](const JointDef& def) { return refusal([&] { validate(def); }); };
  EXPECT_THAT(of_joint({.axis = {}}), StartsWith("axis: is zero"));
  EXPECT_THAT(of_joint({.type = JointType::kHinge, .limits = {{1, -1}}}),
              StartsWith("limits: are reversed"));
  EXPECT_THAT(of_joint({.type = JointType::kSlider, .limits = {{kNan, 1}}}), StartsWith("limits:"));
  EXPECT_THAT(of_joint({.swing = 1}), StartsWith("swing:"));
  EXPECT_THAT(of_joint({.motor = JointMotor{}}), StartsWith("motor:"));
  EXPECT_THAT(of_joint({.break_force = -1}), StartsWith("break_force:"));

  World world = world_on({});
  const PropId prop = world.props().add(sphere(1, {}));
  const std::uint64_t before = world.hash();
  EXPECT_THAT(refusal([&] { world.props().apply_impulse(prop, kX * kNan); }),
              StartsWith("impulse:"));
  EXPECT_THAT(refusal([&] { world.props().set_state(prop, {.spin = kX * kNan}); }),
              StartsWith("spin:"));
  EXPECT_THAT(refusal([&] { world.cast_ray({}, {}, 1); }), StartsWith("direction:"));
  EXPECT_THAT(refusal([&] { world_on({}, {.tick_rate = 0}); }), StartsWith("tick rate:"));
  EXPECT_EQ(world.hash(), before);
}

TEST(Sleep, IslandsSleepAndWakeAsOne) {
  World world = world_on(plane());
  Props& props = world.props();
  const PropId low = props.add(box({1, 1, 1}, {0, 0.5, 0})),
               high = props.add(box({1, 1, 1}, {0, 1.5, 0}));
  const PropId apart = props.add(box({1, 1, 1}, {5, 0.5, 0}));
  run(world, 1.5);
  EXPECT_THAT(props.moved(), IsEmpty());
  const Pose resting = props.pose(apart);

  props.apply_impulse(high, kX);
  world.step();
  EXPECT_THAT(props.moved(), UnorderedElementsAre(low, high));
  run(world, 1.5);
  EXPECT_TRUE(props.asleep(high));
  props.remove(low);
  run(world, 2);
  EXPECT_NEAR(where(world, high).y, 0.5, 0.002);
  EXPECT_EQ(props.pose(apart), resting);

  props.add(thrown(sphere(0.2F, {8, 0.6, 0}, 5), kX * -20));
  run(world, 0.3);
  EXPECT_LT(where(world, apart).x, 4.8);
}

TEST(Sleep, WhatRestsOnAPropFallsWhenThatIsMovedOrLetGo) {
  for (const bool let_go : {false, true}) {
    World world = world_on(plane());
    const PropId shelf = world.props().add(fixed(box({2, 0.2F, 2}, {0, 3, 0})));
    const PropId crate = world.props().add(box({1, 1, 1}, {0, 3.6, 0}));
    run(world, 1);
    ASSERT_TRUE(world.props().asleep(crate));
    if (let_go) {
      world.props().set_motion(shelf, Motion::kMoving);
    } else {
      world.props().set_state(shelf, {{{9, 3, 0}}});
    }
    run(world, 2);
    EXPECT_NEAR(where(world, crate).y, let_go ? 0.7 : 0.5, 0.005);
  }
}

TEST(Queries, RaysFindTheNearestOfGroundPropsAndCars) {
  World world = world_on(plane());
  for (const PropDef& def : every_shape({10, 5, 0})) {
    const PropId prop = world.props().add(def);
    const auto hit = world.cast_ray({10, 100, 0}, kY * -3, 1000);
    ASSERT_TRUE(hit);
    EXPECT_EQ(hit->body, BodyId(prop));
    EXPECT_NEAR(hit->position.y,
                5 + std::ranges::max(shape_mesh(def.shapes[0]).vertices, {}, &Vec3::y).y, 1e-3);
    EXPECT_GT(hit->normal.y, 0.1);
    EXPECT_FALSE(world.cast_ray({10, 100, 0}, -kY, 90));
    EXPECT_FALSE(world.cast_ray({10, 100, 0}, -kY, 1000, {.ignored = prop})->body);
    EXPECT_FALSE(world.cast_ray({10, 5, 0}, kY, 1000));
    world.props().remove(prop);
  }
  const CarId car = world.cars().add({.filter = {2, 2}});
  const auto hit = world.cast_ray({0, 1, -500}, kZ, std::numeric_limits<float>::infinity());
  ASSERT_TRUE(hit);
  EXPECT_EQ(hit->body, BodyId(car));
  EXPECT_NEAR(hit->distance, 498, 0.01);
  EXPECT_FALSE(world.cast_ray({0, 1, -500}, kZ, 1000, {.target = 1}));
}

TEST(Queries, OverlapsAreExactAndListEachBodyOnce) {
  World world = world_on(plane());
  const PropId table = world.props().add(every_shape({0, 1, 4}).back());
  const PropId post = world.props().add(fixed(box({1, 1, 1}, {3, 3, 0})));
  const CarId car = world.cars().add({});
  std::vector<BodyId> found;
  const auto within = [&](float radius, Position at, const QueryFilter& filter = {}) {
    world.overlap({.type = ShapeType::kSphere, .radius = radius}, {at}, found, filter);
    return found;
  };
  EXPECT_THAT(within(10, {0, 1, 0}), UnorderedElementsAre(BodyId{}, table, post, car));
  EXPECT_THAT(within(10, {0, 1, 0}, {.ground = false, .fixed_props = false, .cars = false}),
              ElementsAre(table));
  EXPECT_THAT(within(0.86F, {4, 4, 1}), IsEmpty());
  EXPECT_THAT(within(0.87F, {4, 4, 1}), ElementsAre(post));
  std::vector<PropId> near;
  world.props().near({0, 1, 4}, 1, near);
  EXPECT_THAT(near, ElementsAre(table));
  EXPECT_FALSE(world.cars().has_room({{0, 0, 4}}, 0, car));
}

TEST(Triggers, ReportWhatEntersABoxAndAJointsPosition) {
  World world = world_on(plane());
  const CarId car = world.cars().add({.velocity = kZ * 20});
  const PropId lift = world.props().add(box({1, 1, 1}, {9, 30, 0}));
  world.joints().add({.name = "rail", .type = JointType::kSlider, .limits = {{-20, 0}}}, {}, lift);
  world.add_trigger({.pose = {{0, 1, 10}}, .size = {5, 2, 1}});
  world.add_trigger({.joint = "rail", .range = {-20, -19.9F}});
  EXPECT_THAT(refusal([&] { world.add_trigger({.joint = "none"}); }), StartsWith("joint:"));
  std::vector<std::tuple<std::uint32_t, bool, BodyId>> events;
  run(world, 4, [&] {
    for (const TriggerEvent& event : world.trigger_events())
      events.emplace_back(event.trigger, event.on, event.body);
  });
  EXPECT_EQ(events, (decltype(events){{0, true, car}, {0, false, {}}, {1, true, {}}}));
  EXPECT_TRUE(world.trigger_on(1));
}

TEST(ShapeMeshes, AreClosedAndFaceOutward) {
  const auto volume_of = [](const Shape& shape) {
    const ShapeMesh mesh = shape_mesh(shape);
    float volume = 0;
    // Seen from far outside, a missing or reversed triangle spoils the sum.
    const auto at = [&](std::uint32_t i) { return mesh.vertices[i] + Vec3{3, 4, 5}; };
    for (const auto& [a, b, c] : mesh.triangles) volume += dot(at(a), cross(at(b), at(c))) / 6;
    return volume;
  };
  EXPECT_NEAR(volume_of({.size = {1, 2, 3}}), 6, 1e-3);
  EXPECT_NEAR(volume_of({.type = ShapeType::kSphere, .radius = 1}), 4.19, 0.15);
  EXPECT_NEAR(volume_of({.type = ShapeType::kCapsule, .radius = 1, .length = 2}), 10.47, 0.25);
  Dice dice(4);
  for (int round = 0; round < 20; ++round) {
    // The corners of a cube, and many more points on its faces and edges, some of them twice.
    Shape cube{.type = ShapeType::kHull};
    const Quat turn = round == 0 ? Quat{} : dice.rotation();
    for (int i = 0; i < 128; ++i) {
      const Vec3 corner{i & 1 ? 1.0F : -1.0F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.0F : -1.0F};
      cube.hull.push_back(
          rotate(turn, i < 112 ? min(max(dice.vector(2), {-1, -1, -1}), {1, 1, 1}) : corner));
    }
    EXPECT_NEAR(volume_of(cube), 8, 0.01) << round;
  }
}

}  // namespace
}  // namespace pileup::yard
