#pragma once

#include "draw/draw_list.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// The car's own, or what its dents imply if it comes from release 1.0.
Crush shown_crush(const CarSpec& spec, const SceneCar& car);

Wreck wreck_of(const CarSpec& spec, const SceneCar& car);

}  // namespace pileup::viewer
