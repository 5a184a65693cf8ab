#pragma once

#include "draw/overlay.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Where a marker's label goes: over its pin, or over the middle of its zone.
Position marker_top(const Scene& scene, const Marker& marker);

/// A pin is a shaft of light, and a zone a glowing fence that follows the ground.
void draw_markers(const Scene& scene, const CameraView& view, Overlay& overlay);

}  // namespace pileup::viewer
