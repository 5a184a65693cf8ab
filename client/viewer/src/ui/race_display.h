// The live order, the arrows for cars alongside and the wrong-way warning.
#pragma once

#include "pileup/sdk/scene.h"

namespace pileup::viewer::ui {

/// At the top right, with each driver's gap to `player`.
void draw_order(const Scene& scene, PlayerId player);
void draw_arrows(const Scene& scene, const SceneCar& car);
void draw_wrong_way();

}  // namespace pileup::viewer::ui
