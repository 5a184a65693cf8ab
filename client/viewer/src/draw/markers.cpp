#include "draw/markers.h"

#include <algorithm>

namespace pileup::viewer {
namespace {

constexpr float kPinHeight = 4, kPinOverBody = 1.2F, kFenceHeight = 2;
/// How far above and below a zone's middle its fence looks for the ground, in metres.
constexpr float kFenceRise = 3, kFenceDrop = 20;
constexpr float kFencePanel = 1.5F;
constexpr int kFewestPanels = 24, kMostPanels = 256;
/// Each costs a ray. Past this many in a frame, zones get the fewest.
constexpr int kPanelsInAFrame = 2048;

void draw_fence(const Scene& scene, const Marker& zone, int panels, Position eye,
                Overlay& overlay) {
  const auto foot = [&](int panel) {
    const float angle = 2 * kPi * static_cast<float>(panel) / static_cast<float>(panels);
    const Position place = zone.position + heading_direction(angle) * zone.radius;
    const auto hit = scene.ground ? scene.ground->cast_ray(place + Vec3{0, kFenceRise, 0},
                                                           {0, -1, 0}, kFenceRise + kFenceDrop)
                                  : std::nullopt;
    return (hit ? hit->position : place) - eye;
  };
  const Ink glow = paint_ink(zone.colour, 0.45F), rail = paint_ink(zone.colour, 0.95F);
  const Vec3 up{0, kFenceHeight, 0}, kerb{0, 0.15F, 0};
  Vec3 from = foot(0);
  for (int panel = 1; panel <= panels; ++panel) {
    const Vec3 to = foot(panel);
    overlay.add_quad({{{from, {0, 0.3F}, glow},
                       {to, {0, 0.3F}, glow},
                       {to + up, {0, 1}, glow},
                       {from + up, {0, 1}, glow}}});
    overlay.add_quad(
        {{{from, {}, rail}, {to, {}, rail}, {to + kerb, {}, rail}, {from + kerb, {}, rail}}});
    from = to;
  }
}

void draw_pin(const Scene& scene, const Marker& pin, const CameraView& view, Overlay& overlay) {
  const Vec3 top = marker_top(scene, pin) - view.eye;
  const Vec3 foot = pin.body ? top - Vec3{0, kPinOverBody * 0.8F, 0} : pin.position - view.eye;
  // It widens with distance, so that it never thins to nothing.
  const float width = std::max(0.25F, length(top) / 150);
  overlay.add_beam(foot, top, width, paint_ink(pin.colour, 0.9F));
  overlay.add_beam(foot, top, width / 3, light_ink({255, 255, 255}, 0.5F));
}

}  // namespace

Position marker_top(const Scene& scene, const Marker& marker) {
  float height = kPinHeight;
  if (const SceneCar* car = scene.find(marker.body.car)) {
    height = scene.specs[car->spec].size.y + kPinOverBody;
  } else if (const SceneProp* prop = scene.find(marker.body.prop)) {
    height = bounding_radius(prop->look->def) + kPinOverBody;
  }
  return marker.position + Vec3{0, height, 0};
}

void draw_markers(const Scene& scene, const CameraView& view, Overlay& overlay) {
  int panels_left = kPanelsInAFrame;
  for (const Marker& marker : scene.markers) {
    if (!view.sees(marker.position - view.eye, marker.radius + kFenceDrop)) continue;
    if (marker.radius == 0) {
      draw_pin(scene, marker, view, overlay);
      continue;
    }
    const int wanted =
        std::min(static_cast<int>(2 * kPi * marker.radius / kFencePanel), panels_left);
    const int panels = std::clamp(wanted, kFewestPanels, kMostPanels);
    panels_left -= panels;
    draw_fence(scene, marker, panels, view.eye, overlay);
  }
}

}  // namespace pileup::viewer
