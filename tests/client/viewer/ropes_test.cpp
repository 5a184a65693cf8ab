#include "draw/ropes.h"

#include <gtest/gtest.h>

#include "scenes.h"

namespace pileup::viewer {
namespace {

TEST(Ropes, SagWhenSlackAndLieOnTheGround) {
  const auto drawn = [](JointType type, float length, double height, bool broken = false) {
    Scene scene = scene_on(yard_mesh());
    scene.joints = {
        {.def = std::make_shared<const JointDef>(JointDef{.type = type, .length = length}),
         .anchor_a = {0, height, 0},
         .anchor_b = {8, height, 0},
         .broken = broken}};
    std::vector<ShapeInstance> tubes;
    add_ropes(scene, {}, tubes);
    float total = 0, lowest = INFINITY;
    for (const ShapeInstance& tube : tubes) {
      total += tube.scale.y - tube.scale.x;
      lowest = std::min(lowest, (tube.centre + rotate(tube.rotation, {0, tube.scale.y / 2, 0})).y);
    }
    return std::pair{total, lowest};
  };
  EXPECT_NEAR(drawn(JointType::kRope, 8, 5).second, 5, 0.01);
  EXPECT_NEAR(drawn(JointType::kRope, 10, 5).first, 10, 0.15);
  EXPECT_NEAR(drawn(JointType::kRope, 10, 0.5).second, 0.03, 0.02);
  EXPECT_NEAR(drawn(JointType::kDistance, 10, 5).first, 8, 0.01);
  EXPECT_EQ(drawn(JointType::kRope, 10, 5, true).first, 0);
  EXPECT_EQ(drawn(JointType::kBall, 10, 5).first, 0);
}

}  // namespace
}  // namespace pileup::viewer
