// Any turn about the anchor.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

const JointModel kBallJoint{.info = {.name = "ball"}};

}  // namespace pileup::rigid
