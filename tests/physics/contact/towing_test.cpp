// Ropes, distance joints, and joints between cars.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "playthrough.h"

namespace pileup::yard {
namespace {

float span_of(const World& world, JointId joint) {
  const auto [a, b] = world.joints().frames(joint);
  return static_cast<float>(distance(a.position, b.position));
}

TEST(TwoAnchors, ARopeIsSlackUpToItsLengthAndADistanceJointPushesToo) {
  for (const JointType type : {JointType::kRope, JointType::kDistance}) {
    World world = world_on(plane());
    const PropId weight = world.props().add(thrown(sphere(0.2F, {0, 5, 0}), kY * 6));
    const JointId joint = world.joints().add(
        {.type = type, .anchor = {0, 8, 0}, .anchor_b = Position{0, 5, 0}}, {}, weight);
    float shortest = 3, longest = 3;
    run(world, 3, [&] {
      shortest = std::min(shortest, span_of(world, joint));
      longest = std::max(longest, span_of(world, joint));
    });
    EXPECT_NEAR(shortest, type == JointType::kRope ? 3 - 36 / (2 * kGravity) : 3, 0.05);
    EXPECT_NEAR(longest, 3, 0.02);
    EXPECT_NEAR(world.joints().position(joint), 3, 0.005);
    EXPECT_NEAR(world.joints().load(joint).force, kGravity, 0.5);
  }
}

TEST(TwoAnchors, BadOnesAreRefusedByKey) {
  EXPECT_THAT(refusal([] { validate(JointDef{.type = JointType::kRope}); }),
              ::testing::StartsWith("length: "));
  EXPECT_THAT(refusal([] { validate(JointDef{.type = JointType::kRope, .length = -1}); }),
              ::testing::StartsWith("length: "));
  EXPECT_THAT(refusal([] { validate(JointDef{.anchor_b = Position{}}); }),
              ::testing::StartsWith("anchor_b: only for these joints: rope, distance"));
}

std::string two_cars(std::string_view joint) {
  return fmt::format(R"(
    [[ground]]
    plane = [900, 900]
    [[ground]]
    box = [40, 4, 1]
    position = [100, 2, -4]
    [[car]]
    name = "a"
    spec = "truck"
    position = [0, 0, 10]
    controls = [{{ at = 0, throttle = 0.6 }}, {{ at = 3, steer = 0.1 }}]
    [[car]]
    name = "b"
    [[joint]]
    a = "a"
    b = "b"
    {})",
                     joint);
}

constexpr const char* kRope =
    "type = 'rope'\nanchor = [0, 0.6, 7]\nanchor_b = [0, 0.6, 2]\nlength = 8";

TEST(Towing, EveryTypeOfJointTowsACar) {
  for (const JointTypeInfo& type : joint_types()) {
    Playthrough played(two_cars(fmt::format("type = '{}'\nanchor = [0, 0.6, 5]\n{}", type.name,
                                            type.two_anchors ? "anchor_b = [0, 0.6, 2]" : "")));
    played.play(360);
    EXPECT_GT(played.car("b").position.z, 12) << type.name;
    EXPECT_GT(played.car("b").up.y, 0.9) << type.name;
  }
}

TEST(Towing, AResetOfEitherCarBringsTheOther) {
  for (const char* joint : {kRope, "type = 'ball'\nanchor = [0, 0.6, 5]"}) {
    for (const char* name : {"a", "b"}) {
      Playthrough played(two_cars(joint));
      played.play(200);
      World& world = played.world;
      world.cars().reset(world.cars().find(name), {{-200, 0, 50}, 2});
      run(world, 1, [&] {
        ASSERT_LT(played.referee.widest_gap(), 0.02F);
        ASSERT_LT(length(played.car("b").velocity), 4);
      });
      EXPECT_FALSE(world.joints().broken(world.joints().all()[0]));
      EXPECT_LT(distance(played.car(name).position, {-200, 0, 50}), 3);
    }
  }
}

TEST(Towing, AResetCutsAJointWhoseOtherCarCannotFollow) {
  Playthrough played(two_cars(kRope));
  World& world = played.world;
  world.cars().reset(world.cars().find("a"), {{100, 0, 0}});
  run(world, 1);
  EXPECT_TRUE(world.joints().broken(world.joints().all()[0]));
  EXPECT_LT(length(played.car("b").velocity), 0.1);
}

TEST(Towing, CarsOnALightChainAreNeverFlung) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    World world = world_on(plane());
    const std::array cars{world.cars().add({}), world.cars().add({.spawn = {{0, 0, 7.4}}})};
    BodyId last = cars[0];
    for (int i = 0; i <= 6; ++i) {
      const Position knot{0, 0.6, 2.2 + 0.5 * i};
      const BodyId next = i == 6
                              ? BodyId(cars[1])
                              : world.props().add(box({0.1F, 0.1F, 0.45F}, knot + kZ * 0.25F, 3));
      world.joints().add({.anchor = knot}, std::exchange(last, next), next);
    }
    Dice dice(seed);
    run(world, 8, [&] {
      for (const CarId car : cars) {
        if (dice.chance(0.03F))
          world.cars().set_controls(car, {dice.between(-1, 2), dice.between(-1, 1)});
        ASSERT_LT(length(world.cars().motion(car).velocity), 32) << seed;
        ASSERT_LT(world.cars().motion(car).position.y, 2) << seed;
      }
    });
  }
}

}  // namespace
}  // namespace pileup::yard
