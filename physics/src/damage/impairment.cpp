#include "damage/impairment.h"

namespace pileup::damage {
namespace {

/// What the most harmed engine has left.
constexpr float kLeastDriveForce = 0.42F, kLeastPower = 0.2F;
/// A wheel that is about to come off pulls with this share of full lock, toward its own side.
constexpr float kFrontPull = 0.16F, kRearPull = 0.08F;
/// A hub with no wheel drags with this share of its load. All of them together never take more
/// than kMostDrag of the drive, so that a wreck can crawl.
constexpr float kHubDrag = 0.35F, kMostDrag = 0.4F;
constexpr float kHubGrip = 0.7F;
/// Its spring is short by this share of its travel.
constexpr float kHubDrop = 0.75F;

}  // namespace

void impair(const car::CarParameters& params, const Crush& crush, car::CarBlock& block,
            unsigned lane) {
  const bool breaks = params.limits.breaks && crush != Crush{};
  const float engine = breaks ? engine_harm(crush) : 0;
  float& drive = block.settings[car::kDriveForce][lane];
  drive *= 1 - engine * (1 - kLeastDriveForce);
  block.settings[car::kPower][lane] *= 1 - engine * (1 - kLeastPower);

  const unsigned lost = breaks ? crush.lost & kWheelParts : 0;
  // As a share of the car's weight, less what rolling takes.
  const float spare =
      std::max(drive * params.settings[car::kBottomShare] / params.settings[car::kGravityMove] -
                   params.settings[car::kRolling],
               0.0F);
  const float drag = std::min(kHubDrag, 4 * kMostDrag * spare / std::max(std::popcount(lost), 1));
  car::HarmRows& rows = block.harm;
  rows.pull[lane] = 0;
  for (int wheel = 0; wheel < 4; ++wheel) {
    const bool gone = (lost >> wheel & 1) != 0;
    const float bend = breaks ? wheel_bend(crush, wheel) : 0;
    rows.pull[lane] -= car::corner_side(wheel).x * bend * (wheel < 2 ? kFrontPull : kRearPull);
    rows.drag[wheel][lane] = gone ? drag : 0;
    rows.lost_grip[wheel][lane] = gone ? 1 - kHubGrip : 0;
    rows.drop[wheel][lane] = gone ? kHubDrop * (params.wheel.reach - params.wheel.stop) : 0;
  }
  block.lame &= ~car::lane_bit(lane);
  if (lost != 0 || rows.pull[lane] != 0) block.lame |= car::lane_bit(lane);
}

}  // namespace pileup::damage
