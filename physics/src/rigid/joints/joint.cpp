#include "pileup/physics/joint.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rigid/checks.h"
#include "rigid/joints/joint_model.h"

namespace pileup {
namespace {

constexpr float kMaxJointForce = 1e12F;
/// A little over pi, so that 3.1416 passes for it.
constexpr float kHalfTurn = 3.1416F;

void check_type_takes(const JointDef& def, std::string_view key, bool JointTypeInfo::*takes) {
  if (rigid::model_of(def.type)->info.*takes) return;
  std::vector<std::string_view> names;
  for (const JointTypeInfo& type : joint_types()) {
    if (type.*takes) names.push_back(type.name);
  }
  rigid::refuse(key, fmt::format("only for these joints: {}", fmt::join(names, ", ")));
}

float widest_position(const JointDef& def) {
  return rigid::model_of(def.type)->info.linear ? kMaxShapeSize : kHalfTurn;
}

void check_joint_limits(const JointDef& def) {
  if (def.swing) {
    check_type_takes(def, "swing", &JointTypeInfo::swing);
    rigid::check_range("swing", *def.swing, 0, kHalfTurn);
  }
  if (!def.limits) return;
  check_type_takes(def, "limits", &JointTypeInfo::limits);
  const auto [lower, upper] = *def.limits;
  if (lower > upper) {
    rigid::refuse("limits", fmt::format("are reversed: the lower, {:g}, is above the upper, {:g}",
                                        lower, upper));
  }
  const float most = widest_position(def);
  rigid::check_range("limits", lower, -most, most);
  rigid::check_range("limits", upper, -most, most);
}

void check_joint_drives(const JointDef& def) {
  if (def.motor) {
    check_type_takes(def, "motor", &JointTypeInfo::drives);
    rigid::check_range("motor: speed", def.motor->speed, -kMaxPropSpin, kMaxPropSpin);
    rigid::check_range("motor: max_force", def.motor->max_force, 0, kMaxJointForce);
  }
  if (def.spring) {
    check_type_takes(def, "spring", &JointTypeInfo::drives);
    const float most = widest_position(def);
    rigid::check_range("spring: frequency", def.spring->frequency, 0, 1000);
    rigid::check_range("spring: damping", def.spring->damping, 0, 100);
    rigid::check_range("spring: target", def.spring->target, -most, most);
  }
}

void check_joint_anchors(const JointDef& def) {
  rigid::check_position("anchor", def.anchor);
  if (def.anchor_b) {
    check_type_takes(def, "anchor_b", &JointTypeInfo::two_anchors);
    rigid::check_position("anchor_b", *def.anchor_b);
  }
  if (def.length) check_type_takes(def, "length", &JointTypeInfo::two_anchors);
  if (!rigid::model_of(def.type)->info.two_anchors) return;
  if (!def.length && rigid::length_of(def) < kMinShapeSize)
    rigid::refuse("length", "the two anchors are in one place; give anchor_b or length");
  rigid::check_range("length", rigid::length_of(def), kMinShapeSize, kMaxShapeSize);
}

}  // namespace

void validate(const JointDef& def) {
  if (rigid::model_of(def.type) == nullptr) rigid::refuse("type", "is no type of joint");
  check_joint_anchors(def);
  rigid::check_length("axis", def.axis, 1e9F);
  if (length(def.axis) < 1e-9F) rigid::refuse("axis", "is zero, so it has no direction");
  check_joint_limits(def);
  check_joint_drives(def);
  if (def.break_force) rigid::check_range("break_force", *def.break_force, 1e-3F, kMaxJointForce);
  if (def.break_torque)
    rigid::check_range("break_torque", *def.break_torque, 1e-3F, kMaxJointForce);
}

}  // namespace pileup
