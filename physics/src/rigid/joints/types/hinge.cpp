// A turn about the axis.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

static AngularRows hinge_rows(const JointDef&, const WideQuat& turn) {
  AngularRows rows{.angles = swing_of(turn)};
  rows.measure(2, turn);
  return rows;
}

const JointModel kHingeJoint{
    .info = {.name = "hinge", .limits = true, .drives = true},
    .angular_rows = hinge_rows,
    .free_axes = [](const JointDef& def) { return FreeAxes{FreeAxis::main(def, true)}; }};

}  // namespace pileup::rigid
