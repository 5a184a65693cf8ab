#include "dead_reckoning.h"

#include <gtest/gtest.h>

namespace pileup::sdk {
namespace {

/// A floor at y = 0 that climbs one in five from x = 50, with a wall across z = 100.
const Ground& yard() {
  static const Ground ground([] {
    Mesh mesh;
    const auto quad = [&](Position p, Vec3 u, Vec3 v) {
      const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.insert(mesh.vertices.end(), {p, p + u, p + u + v, p + v});
      mesh.triangles.push_back({{first, first + 1, first + 2}});
      mesh.triangles.push_back({{first, first + 2, first + 3}});
    };
    quad({-150, 0, -200}, {200, 0, 0}, {0, 0, 400});
    quad({50, 0, -200}, {100, 20, 0}, {0, 0, 400});
    quad({-150, 0, 100}, {200, 0, 0}, {0, 5, 0});
    return mesh;
  }());
  return ground;
}

/// Where a car is `seconds` after it was at `place`. A quarter of a second before, it had `was`.
Keyframe reckon(Position place, Vec3 was, Vec3 velocity, double seconds) {
  InterpolationBuffer buffer;
  const CarPoints shape = rest_points({});
  buffer.add({.time = -0.25, .velocity = was, .shape = shape});
  buffer.add({.pose = {place}, .velocity = velocity, .shape = shape});
  return Trajectory(buffer, yard()).at(seconds, yard());
}

TEST(Trajectory, FollowsABend) {
  // 20 m/s round a circle of 40 m about (40, 0).
  const Keyframe car = reckon({0, 0.7, 0}, heading_direction(-0.125F) * 20, {0, 0, 20}, 0.8);
  EXPECT_LT(distance(car.pose.position, {40 - 40 * std::cos(0.4), 0.7, 40 * std::sin(0.4)}), 0.01);
  EXPECT_NEAR(heading_of(rotate(car.pose.rotation, {0, 0, 1})), 0.4, 0.001);
}

TEST(Trajectory, BrakesToAStopAndStays) {
  const Keyframe car = reckon({0, 0.7, 0}, {0, 0, 7.5F}, {0, 0, 5}, 1.5);
  EXPECT_NEAR(car.pose.position.z, 1.25, 0.01);
  EXPECT_NEAR(length(car.velocity), 0, 0.01);
}

TEST(Trajectory, ClimbsLandsAndStopsAtAWall) {
  EXPECT_NEAR(reckon({45, 0.7, 0}, {20, 0, 0}, {20, 0, 0}, 0.5).pose.position.y, 1.7, 0.01);
  EXPECT_NEAR(reckon({0, 3, 0}, {0, -3.5F, 20}, {0, -6, 20}, 1).pose.position.y, 0.8, 0.4);
  EXPECT_NEAR(reckon({0, 0.7, 90}, {0, 0, 30}, {0, 0, 30}, 1).pose.position.z, 99, 0.01);
}

TEST(Trajectory, DoesNotFallFromAProp) {
  EXPECT_NEAR(reckon({0, 6, 0}, {0, 0, 10}, {0, 0, 10}, 1).pose.position.y, 6, 0.01);
}

}  // namespace
}  // namespace pileup::sdk
