#include "rigid/joints/joint_model.h"

#include <algorithm>
#include <vector>

#include "collision/convex.h"

namespace pileup::rigid {

const JointModel* model_of(JointType type) {
  // No default, so that a missing type fails to compile.
#pragma GCC diagnostic error "-Wswitch"
  switch (type) {
    case JointType::kBall: return &kBallJoint;
    case JointType::kSwingTwist: return &kSwingTwistJoint;
    case JointType::kHinge: return &kHingeJoint;
    case JointType::kSlider: return &kSliderJoint;
    case JointType::kFixed: return &kFixedJoint;
    case JointType::kUniversal: return &kUniversalJoint;
    case JointType::kRope: return &kRopeJoint;
    case JointType::kDistance: return &kDistanceJoint;
  }
  return nullptr;
}

float angle_about(float part, float w) {
  // atan2, good to 2e-5. The one in exact:: is too slow for every sub-step.
  const float y = std::abs(part), x = std::abs(w), t = std::min(y, x) / (std::max(y, x) + 1e-30F);
  const float s = t * t;
  const float low =
      t * (0.999866F + s * (-0.3302995F + s * (0.180141F + s * (-0.085133F + s * 0.0208351F))));
  const float angle = 2 * (y > x ? kPi / 2 - low : low);
  return (w < 0 ? -part : part) < 0 ? -angle : angle;
}

AngularRows AngularRows::locked(const WideQuat& turn) {
  return {.angles = turn.axis * (turn.w < 0 ? -2.0F : 2.0F)};
}

void AngularRows::measure(int lane, const WideQuat& turn) {
  V3& row = lane == 0 ? jacobian.x : lane == 1 ? jacobian.y : jacobian.z;
  const float part = dot3(turn.axis, row), w = turn.w;
  row = (row * (w * w) + cross3(turn.axis, row) * w + turn.axis * part) /
        std::max(w * w + part * part, 1e-3F);
  angles[lane] = angle_about(turn.axis[lane], w);
}

V3 swing_of(const WideQuat& turn) {
  const V3 tip = turn * V3{0, 0, 1, 0};
  return V3{-tip[1], tip[0], 0, 0};
}

M3 toward_other_anchor(const M3& frame, V3 apart) {
  const Vec3 along = normalised(narrow(apart), narrow(frame.z));
  const V3 across = wide(collision::perpendicular(along));
  return {across, cross3(wide(along), across), wide(along)};
}

static float anchors_apart(const JointDef& def) {
  return length(def.anchor_b.value_or(def.anchor) - def.anchor);
}

float length_of(const JointDef& def) { return def.length.value_or(anchors_apart(def)); }

Pose in_world_frame(const JointEnd& end, const Pose& body) {
  if (!end.body) return end.frame;
  return {body.position + rotate(body.rotation, end.frame.position - Position{}),
          body.rotation * end.frame.rotation};
}

V3 joint_gap(const JointDef& def, const M3& frame, V3 apart) {
  const JointModel& model = *model_of(def.type);
  if (model.slide_directions == nullptr) return apart;
  V3 gap = transposed(model.slide_directions(frame, apart)) * apart;
  const FreeAxis axis = model.free_axes(def)[0];
  gap[2] -= std::clamp(float{gap[2]}, axis.lower, axis.upper);
  return gap;
}

float starting_reach(const JointDef& def) {
  const float reach = anchors_apart(def);
  return reach - joint_gap(def, identity(), V3{0, 0, reach, 0})[2];
}

float unwrapped(float angle, float last, float lower, float upper) {
  const auto nearest_to = [&](float middle) {
    return angle - middle > kPi ? angle - 2 * kPi : angle - middle < -kPi ? angle + 2 * kPi : angle;
  };
  if (lower == -kUnlimited) return nearest_to(0);
  const float followed = nearest_to(last);
  return followed > lower - 0.5F && followed < upper + 0.5F ? followed
                                                            : nearest_to((lower + upper) / 2);
}

FreeAxis FreeAxis::main(const JointDef& def, bool angular) {
  const JointLimits limits = def.limits.value_or(JointLimits{-kUnlimited, kUnlimited});
  return {angular, 2, limits.lower, limits.upper};
}

}  // namespace pileup::rigid

std::span<const pileup::JointTypeInfo> pileup::joint_types() {
  static const std::vector<JointTypeInfo> kTypes = [] {
    std::vector<JointTypeInfo> types;
    while (const auto* model = rigid::model_of(static_cast<JointType>(types.size())))
      types.push_back(model->info);
    return types;
  }();
  return kTypes;
}
