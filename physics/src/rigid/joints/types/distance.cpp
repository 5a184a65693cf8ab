// Keeps two anchors at one distance, as a rod with a ball at each end would.
#include "rigid/joints/joint_model.h"

namespace pileup::rigid {

const JointModel kDistanceJoint{.info = {.name = "distance", .linear = true, .two_anchors = true},
                                .slide_directions = toward_other_anchor,
                                .free_axes = [](const JointDef& def) {
                                  return FreeAxes{{{false, 2, length_of(def), length_of(def)}}};
                                }};

}  // namespace pileup::rigid
