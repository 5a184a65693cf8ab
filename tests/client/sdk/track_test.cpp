#include "track.h"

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

TEST(Track, ASpinningCarKeepsItsSize) {
  Track track;
  const CarPoints shape = rest_points({});
  for (int i = 0; i < 3; ++i) {
    track.add(
        {.time = i * 0.05, .pose = {{}, rotation_about({0, 1, 0}, i * 2.0F)}, .shape = shape});
  }
  const Keyframe drawn = track.draw(0.025);
  const Vec3 side = rotate(drawn.pose.rotation, drawn.shape[0] - drawn.shape[2]);
  EXPECT_NEAR(length(side), 4, 1e-4);
  EXPECT_NEAR(heading_of(side), 1, 1e-3);
}

TEST(Track, FollowsACurveBetweenAndBeyondSparseKeyframes) {
  Track track;
  track.add(cornering(0.5));
  track.add(cornering(0));
  EXPECT_LT(distance(track.at(0.25).pose.position, cornering(0.25).pose.position), 0.002);
  EXPECT_LT(distance(track.at(1).pose.position, cornering(1).pose.position), 0.2);
  EXPECT_GT(dot(track.at(1).pose.rotation, cornering(1).pose.rotation), 0.99999F);
}

TEST(Track, ExtrapolationIsBounded) {
  Track track;
  for (const double time : {0.0, 0.05}) {
    track.add({.time = time, .pose = {{0, 0, time * 10}}, .velocity = {0, 0, 10}});
  }
  EXPECT_NEAR(track.at(0.3).pose.position.z, 3, 1e-3);
  EXPECT_NEAR(track.at(60).pose.position.z, 20.5, 1e-3);
}

TEST(Track, RoundingAcrossAShortGapIsNotTakenForLastingAcceleration) {
  Track track;
  track.add({.time = 0, .velocity = {0, 0, 15.25F}});
  track.add({.time = 0.05, .pose = {{0, 0, 0.75}}, .velocity = {0, 0, 15}});
  EXPECT_NEAR(track.at(1.05).pose.position.z, 15.75, 0.75);
}

TEST(Track, BrakingIsNotExtrapolatedIntoReverse) {
  Track track;
  track.add({.time = 0, .velocity = {0, 0, 6}});
  track.add({.time = 0.5, .pose = {{0, 0, 2}}, .velocity = {0, 0, 2}});
  EXPECT_NEAR(track.at(2).pose.position.z, 2.25, 1e-3);
}

TEST(Track, ANewKeyframeCausesNoJump) {
  Track track;
  track.add({.time = 0, .velocity = {0, 0, 10}});
  const Position before = track.draw(0.4).pose.position;
  track.add({.time = 0.5, .pose = {{2, 0, 5}}, .velocity = {0, 0, 10}});
  EXPECT_LT(distance(track.draw(0.4).pose.position, before), 1e-4);
  EXPECT_NEAR(track.draw(1.5).pose.position.x, 2, 0.01);
}

TEST(Track, ABodyThatRestedDoesNotCreepTowardItsNextPlace) {
  Track track;
  track.add({.time = 0});
  track.add({.time = 10, .pose = {{0, 0, 0.5}}, .velocity = {0, 0, 10}});
  EXPECT_EQ(track.at(9.8).pose.position, Position{});
}

}  // namespace
}  // namespace pileup::sdk
