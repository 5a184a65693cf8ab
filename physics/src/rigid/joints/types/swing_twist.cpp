// The axis swings within a cone, and b twists about it.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

/// A cone under 0.02 rad has no clear side to push from, and is locked instead.
static bool has_cone(const JointDef& def) { return def.swing.value_or(kUnlimited) >= 0.02F; }

static AngularRows swing_twist_rows(const JointDef& def, const WideQuat& turn) {
  AngularRows rows = kHingeJoint.angular_rows(def, turn);
  if (!has_cone(def)) return rows;
  const V3 swing = rows.angles * V3{1, 1, 0, 0};
  const float sine = std::sqrt(dot3(swing, swing)), cosine = (turn * V3{0, 0, 1, 0})[2];
  if (sine > 1e-6F) rows.jacobian.x = swing / sine;
  rows.jacobian.y = V3{};
  rows.angles = V3{angle_about(sine, 1 + cosine), 0, rows.angles[2], 0};
  rows.has_y = false;
  return rows;
}

static FreeAxes swing_twist_axes(const JointDef& def) {
  return {{{true, has_cone(def) ? 0 : -1, -kUnlimited, def.swing.value_or(kUnlimited)},
           FreeAxis::main(def, true)}};
}

const JointModel kSwingTwistJoint{.info = {.name = "swing-twist", .limits = true, .swing = true},
                                  .angular_rows = swing_twist_rows,
                                  .free_axes = swing_twist_axes};

}  // namespace pileup::rigid
