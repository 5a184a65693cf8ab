// Two swings, and no twist.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

static AngularRows universal_rows(const JointDef&, const WideQuat& turn) {
  AngularRows rows;
  for (int lane = 0; lane < 3; ++lane) rows.measure(lane, turn);
  return rows;
}

static FreeAxes universal_axes(const JointDef& def) {
  const float swing = def.swing.value_or(kUnlimited);
  return {{{true, 0, -swing, swing}, {true, 1, -swing, swing}}};
}

const JointModel kUniversalJoint{.info = {.name = "universal", .swing = true},
                                 .angular_rows = universal_rows,
                                 .free_axes = universal_axes};

}  // namespace pileup::rigid
