// What makes each type of joint itself. A type's file is in types/.
#pragma once

#include <limits>

#include "pileup/physics/joints.h"
#include "rigid/wide_math.h"

namespace pileup::rigid {

inline constexpr float kUnlimited = std::numeric_limits<float>::infinity();

/// The angle of a rotation about one of its own axes, from -pi to pi, given the quaternion's part
/// along that axis and its w.
float angle_about(float part, float w);

/// A joint's three angular rows, in a's frame. Each holds its angle at 0 unless it is a FreeAxis.
struct AngularRows {
  M3 jacobian = identity();  ///< A column for each row.
  V3 angles{};
  bool has_y = true;

  /// All three, for small angles.
  static AngularRows locked(const WideQuat& turn);
  /// Makes a row measure the angle about its own axis, however large.
  void measure(int lane, const WideQuat& turn);
};

/// The sine of the angle between the two frames' axes, times the direction that it is about.
V3 swing_of(const WideQuat& turn);

/// Directions of which the third is that of `apart`.
M3 toward_other_anchor(const M3& frame, V3 apart);
/// Of a joint with two anchors.
float length_of(const JointDef& def);

/// A row along which the joint may move, from `lower` to `upper`.
struct FreeAxis {
  bool angular = true;
  int lane = -1;  ///< -1 if there is none.
  float lower = -kUnlimited, upper = kUnlimited;

  /// Along or about the joint's own axis, within its limits.
  static FreeAxis main(const JointDef& def, bool angular);
};
using FreeAxes = std::array<FreeAxis, 2>;

struct JointModel {
  JointTypeInfo info;
  /// The directions of the linear rows, given a's frame and the way from a's anchor to b's. Null
  /// holds the anchors together.
  M3 (*slide_directions)(const M3& frame, V3 apart) = nullptr;
  /// Given the turn of b's frame from a's. Null lets it turn freely.
  AngularRows (*angular_rows)(const JointDef& def, const WideQuat& turn) = nullptr;
  FreeAxes (*free_axes)(const JointDef& def) = nullptr;

  /// Blocks of three rows.
  std::uint32_t blocks() const { return angular_rows != nullptr ? 2 : 1; }
};

extern const JointModel kBallJoint, kSwingTwistJoint, kHingeJoint, kSliderJoint, kFixedJoint,
    kUniversalJoint, kRopeJoint, kDistanceJoint;

/// `body` is the pose of the end's body.
Pose in_world_frame(const JointEnd& end, const Pose& body);
/// How far b's anchor is from where the joint allows, along each linear row.
V3 joint_gap(const JointDef& def, const M3& frame, V3 apart);
/// How far along the axis b's anchor started, or the nearest to that which the joint allows.
float starting_reach(const JointDef& def);
/// The angle that differs from `angle` by whole turns and is nearest to `last`, unless that is far
/// beyond its limits. Limits a whole turn apart would otherwise be one place.
float unwrapped(float angle, float last, float lower, float upper);

/// Null for a number that is no type.
const JointModel* model_of(JointType type);

}  // namespace pileup::rigid
