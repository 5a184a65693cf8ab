#pragma once

#include "draw/draw_list.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Adds tubes for the unbroken joints that span a gap: a rope, which sags when slack, or a bar.
void add_ropes(const Scene& scene, Position eye, std::vector<ShapeInstance>& tubes);

}  // namespace pileup::viewer
