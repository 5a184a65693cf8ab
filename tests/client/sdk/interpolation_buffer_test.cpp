#include "interpolation_buffer.h"

#include <gtest/gtest.h>

namespace pileup::sdk {
namespace {

/// On a circle of 50 m at 20 m/s.
Keyframe cornering(double time) {
  const auto angle = static_cast<float>(time * 0.4);
  return {.time = time,
          .pose = {Position{50, 0, 0} + heading_direction(angle - kPi / 2) * 50,
                   rotation_about({0, 1, 0}, angle)},
          .velocity = heading_direction(angle) * 20};
}

TEST(InterpolationBuffer, ASpinningCarKeepsItsSize) {
  InterpolationBuffer buffer;
  const CarPoints shape = rest_points({});
  for (int i = 0; i < 3; ++i) {
    buffer.add(
        {.time = i * 0.05, .pose = {{}, rotation_about({0, 1, 0}, i * 2.0F)}, .shape = shape});
  }
  const Keyframe drawn = buffer.sample(0.025);
  const Vec3 side = rotate(drawn.pose.rotation, drawn.shape[0] - drawn.shape[2]);
  EXPECT_NEAR(length(side), 4, 1e-4);
  EXPECT_NEAR(heading_of(side), 1, 1e-3);
}

TEST(InterpolationBuffer, FollowsACurveBetweenAndBeyondSparseKeyframes) {
  InterpolationBuffer buffer;
  buffer.add(cornering(0.5));
  buffer.add(cornering(0));
  EXPECT_LT(distance(buffer.at(0.25).pose.position, cornering(0.25).pose.position), 0.002);
  EXPECT_LT(distance(buffer.at(1).pose.position, cornering(1).pose.position), 0.2);
  EXPECT_GT(dot(buffer.at(1).pose.rotation, cornering(1).pose.rotation), 0.99999F);
}

TEST(InterpolationBuffer, ExtrapolationIsBounded) {
  InterpolationBuffer buffer;
  for (const double time : {0.0, 0.05}) {
    buffer.add({.time = time, .pose = {{0, 0, time * 10}}, .velocity = {0, 0, 10}});
  }
  EXPECT_NEAR(buffer.at(0.3).pose.position.z, 3, 1e-3);
  EXPECT_NEAR(buffer.at(60).pose.position.z, 20.5, 1e-3);
}

TEST(InterpolationBuffer, RoundingAcrossAShortGapIsNotTakenForLastingAcceleration) {
  InterpolationBuffer buffer;
  buffer.add({.time = 0, .velocity = {0, 0, 15.25F}});
  buffer.add({.time = 0.05, .pose = {{0, 0, 0.75}}, .velocity = {0, 0, 15}});
  EXPECT_NEAR(buffer.at(1.05).pose.position.z, 15.75, 0.75);
}

TEST(InterpolationBuffer, BrakingIsNotExtrapolatedIntoReverse) {
  InterpolationBuffer buffer;
  buffer.add({.time = 0, .velocity = {0, 0, 6}});
  buffer.add({.time = 0.5, .pose = {{0, 0, 2}}, .velocity = {0, 0, 2}});
  EXPECT_NEAR(buffer.at(2).pose.position.z, 2.25, 1e-3);
}

TEST(InterpolationBuffer, ANewKeyframeCausesNoJump) {
  InterpolationBuffer buffer;
  buffer.add({.time = 0, .velocity = {0, 0, 10}});
  const Position before = buffer.sample(0.4).pose.position;
  buffer.add({.time = 0.5, .pose = {{2, 0, 5}}, .velocity = {0, 0, 10}});
  EXPECT_LT(distance(buffer.sample(0.4).pose.position, before), 1e-4);
  EXPECT_NEAR(buffer.sample(1.5).pose.position.x, 2, 0.01);
}

TEST(InterpolationBuffer, ABodyThatRestedDoesNotCreepTowardItsNextPlace) {
  InterpolationBuffer buffer;
  buffer.add({.time = 0});
  buffer.add({.time = 10, .pose = {{0, 0, 0.5}}, .velocity = {0, 0, 10}});
  EXPECT_EQ(buffer.at(9.8).pose.position, Position{});
}

}  // namespace
}  // namespace pileup::sdk
