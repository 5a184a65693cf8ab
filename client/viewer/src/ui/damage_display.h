#pragma once

#include <imgui.h>

#include "pileup/sdk/scene.h"

namespace pileup::viewer::ui {

/// The car from above, beside the dial: its outline as it is crushed, its wheels and its engine.
void draw_damage_diagram(const CarSpec& spec, const SceneCar& car);

/// What is left of a car, as a bar that empties.
void draw_health(ImVec2 at, ImVec2 size, float damage, float opacity = 1);

}  // namespace pileup::viewer::ui
