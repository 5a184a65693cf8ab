// Keeps two anchors within a length of each other, and is slack when they are nearer.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

const JointModel kRopeJoint{.info = {.name = "rope", .linear = true, .two_anchors = true},
                            .slide_directions = toward_other_anchor,
                            .free_axes = [](const JointDef& def) {
                              return FreeAxes{{{false, 2, -kUnlimited, length_of(def)}}};
                            }};

}  // namespace pileup::rigid
