#pragma once

#include "draw/overlay.h"
#include "pileup/sdk/scene.h"

namespace pileup::viewer {

struct DebugViews {
  bool strain = false;     ///< Cars' points and lines.
  bool collision = false;  ///< Wireframes of cars' hulls and props' shapes.
  bool joints = false;
  bool ground = false;  ///< The colliding triangles.
};

/// Green at rest, blue when squeezed and red when stretched, fully so at 2%.
Colour strain_colour(float strain);

/// Draws the views that are switched on, for what is near the camera.
void draw_debug_views(const Scene& scene, const CameraView& view, DebugViews views,
                      Overlay& overlay);

}  // namespace pileup::viewer
