// Prediction of a car that is tied to another.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "rig.h"

namespace pileup::netcode {
namespace {

constexpr int kLinks = 6;
constexpr double kLinkLength = 0.5, kTowBarZ = -2.2, kTowHeight = 0.5;

Position along_chain(double links) { return {0, kTowHeight, kTowBarZ - links * kLinkLength}; }

void chain(Match& match, CarId front, CarId back) {
  BodyId last = front;
  for (int i = 0; i <= kLinks; ++i) {
    const PropDef link{
        .shapes = {{.size = {0.1F, 0.1F, kLinkLength}}}, .pose = {along_chain(i + 0.5)}, .mass = 3};
    const BodyId next = i == kLinks ? BodyId(back) : match.add_prop(link, {});
    match.world().joints().add({.anchor = along_chain(i)}, last, next);
    last = next;
  }
}

/// The parameter is whether it is a chain, or else a rope so long that the cars are not neighbours.
class Towing : public ::testing::TestWithParam<bool> {};

TEST_P(Towing, IsPredictedAtBothEnds) {
  const double towed_z = GetParam() ? along_chain(kLinks).z + kTowBarZ : -30;
  bool tie = false;
  NetcodeRig rig(open_ground(), scripted_mode({{}, {{0, 0, towed_z}}}, [&](Match& match) {
                   if (!std::exchange(tie, false)) return;
                   const std::span<const CarId> cars = match.world().cars().all();
                   if (GetParam()) return chain(match, cars[0], cars[1]);
                   match.world().joints().add(
                       {.type = JointType::kRope,
                        .anchor = along_chain(0),
                        .anchor_b = Position{0, kTowHeight, towed_z - kTowBarZ}},
                       cars[0], cars[1]);
                 }));
  const std::array players{&rig.join({.faults = kBadLink}), &rig.join({.faults = kBadLink})};
  rig.run(2);
  tie = true;
  rig.run(1);

  std::mt19937 random(1);
  const auto any = [&] { return static_cast<float>(random() % 201) / 100 - 1; };
  std::vector<double> corrections;
  double travelled = 0;
  for (int turn = 0; turn < 15; ++turn) {
    players[0]->client->set_input({{0.6F + 0.4F * any(), any()}});
    players[1]->client->set_input({{0.3F * any(), 0.5F * any()}});
    rig.run(1.5, [&] {
      travelled += length(players[1]->car().velocity) * kFrameS;
      for (const TestPlayer* player : players) {
        corrections.push_back(player->client->stats().correction_m);
        for (const SceneCar& car : player->scene->cars) {
          ASSERT_LT(length(car.velocity), 60);
          ASSERT_LT(car.pose.position.y, 2);
        }
      }
    });
  }
  EXPECT_GT(travelled, 50);
  EXPECT_LT(percentile(corrections, 0.99), 0.25);
  RecordProperty("p99_mm", fmt::format("{:.0f}", percentile(corrections, 0.99) * 1000));
}

INSTANTIATE_TEST_SUITE_P(ChainOrRope, Towing, ::testing::Bool());

}  // namespace
}  // namespace pileup::netcode
