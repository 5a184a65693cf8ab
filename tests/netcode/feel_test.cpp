#include "feel.h"

#include <gtest/gtest.h>

#include "rig.h"

namespace pileup::netcode {
namespace {

class Rivals : public ::testing::TestWithParam<FeelScene> {};

TEST_P(Rivals, AreDrawnWhereTheServerHasThem) {
  // Jumps come in bursts, as a field has its crashes, so that count needs a whole minute.
  const Feel feel = measure_feel(GetParam(), kBadLink, GetParam() == FeelScene::kField ? 60 : 24);
  EXPECT_GT(percentile(feel.lead_ticks, 0.01), 0);
  ASSERT_FALSE(feel.rivals.errors.empty());
  EXPECT_LT(percentile(feel.rivals.errors, 0.99), 0.6);
  if (!feel.far.errors.empty()) {
    EXPECT_LT(percentile(feel.far.errors, 0.99), 1.5);
  }
  if (!feel.debris.errors.empty()) {
    EXPECT_LT(percentile(feel.debris.errors, 0.9), 0.75);
  }
  for (const DrawnAccuracy* group : {&feel.own, &feel.rivals, &feel.far})
    EXPECT_LE(group->jumps_per_minute, 10);
}

INSTANTIATE_TEST_SUITE_P(OnABadLink, Rivals,
                         ::testing::Values(FeelScene::kCrates, FeelScene::kBrake, FeelScene::kDerby,
                                           FeelScene::kField),
                         [](const auto& scene) {
                           return std::string(
                               kFeelSceneNames.at(static_cast<std::size_t>(scene.param)));
                         });

}  // namespace
}  // namespace pileup::netcode
