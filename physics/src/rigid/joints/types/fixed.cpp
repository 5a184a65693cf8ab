// No motion at all.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

const JointModel kFixedJoint{.info = {.name = "fixed"},
                             .angular_rows = [](const JointDef&, const WideQuat& turn) {
                               return AngularRows::locked(turn);
                             }};

}  // namespace pileup::rigid
