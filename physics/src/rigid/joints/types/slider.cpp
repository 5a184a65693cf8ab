// A move along the axis.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

const JointModel kSliderJoint{
    .info = {.name = "slider", .limits = true, .drives = true, .linear = true},
    .slide_directions = [](const M3& frame, V3) { return frame; },
    .angular_rows = [](const JointDef&, const WideQuat& turn) { return AngularRows::locked(turn); },
    .free_axes = [](const JointDef& def) { return FreeAxes{FreeAxis::main(def, false)}; }};

}  // namespace pileup::rigid
