#include "pileup/physics/joint.h"

#include <fmt/core.h>

#include "rigid/checks.h"

namespace pileup {
namespace {

constexpr float kMaxJointForce = 1e12F;
/// A little over pi, so that 3.1416 passes for it.
constexpr float kHalfTurn = 3.1416F;

void check_joint_limits(const JointDef& def) {
  const bool swings = def.type == JointType::kSwingTwist || def.type == JointType::kUniversal;
  if (def.swing) {
    if (!swings) rigid::refuse("swing", "is only for swing-twist and universal joints");
    rigid::check_range("swing", *def.swing, 0, kHalfTurn);
  }
  if (!def.limits) return;
  if (def.type != JointType::kHinge && def.type != JointType::kSlider &&
      def.type != JointType::kSwingTwist) {
    rigid::refuse("limits", "are only for hinge, slider and swing-twist joints");
  }
  const auto [lower, upper] = *def.limits;
  if (lower > upper) {
    rigid::refuse("limits", fmt::format("are reversed: the lower, {:g}, is above the upper, {:g}",
                                        lower, upper));
  }
  const float most = def.type == JointType::kSlider ? kMaxShapeSize : kHalfTurn;
  rigid::check_range("limits", lower, -most, most);
  rigid::check_range("limits", upper, -most, most);
}

void check_joint_drives(const JointDef& def) {
  const bool driven = def.type == JointType::kHinge || def.type == JointType::kSlider;
  if (def.motor) {
    if (!driven) rigid::refuse("motor", "is only for hinges and sliders");
    rigid::check_range("motor: speed", def.motor->speed, -kMaxPropSpin, kMaxPropSpin);
    rigid::check_range("motor: max_force", def.motor->max_force, 0, kMaxJointForce);
  }
  if (def.spring) {
    if (!driven) rigid::refuse("spring", "is only for hinges and sliders");
    const float most = def.type == JointType::kSlider ? kMaxShapeSize : kHalfTurn;
    rigid::check_range("spring: frequency", def.spring->frequency, 0, 1000);
    rigid::check_range("spring: damping", def.spring->damping, 0, 100);
    rigid::check_range("spring: target", def.spring->target, -most, most);
  }
}

}  // namespace

void validate(const JointDef& def) {
  if (def.type > JointType::kUniversal) rigid::refuse("type", "is not one of the six joints");
  rigid::check_position("anchor", def.anchor);
  rigid::check_length("axis", def.axis, 1e9F);
  if (length(def.axis) < 1e-9F) rigid::refuse("axis", "is zero, so it has no direction");
  check_joint_limits(def);
  check_joint_drives(def);
  if (def.break_force) rigid::check_range("break_force", *def.break_force, 1e-3F, kMaxJointForce);
  if (def.break_torque)
    rigid::check_range("break_torque", *def.break_torque, 1e-3F, kMaxJointForce);
}

}  // namespace pileup
