#include "draw/overlay.h"

#include <algorithm>

namespace pileup::viewer {

Ink paint_ink(Colour colour, float opacity) {
  const float share = std::clamp(opacity, 0.0F, 1.0F);
  const auto scaled = [&](float channel) { return static_cast<std::uint8_t>(channel * share); };
  return {scaled(colour.r), scaled(colour.g), scaled(colour.b), scaled(255)};
}

Ink light_ink(Colour colour, float strength) {
  Ink ink = paint_ink(colour, strength);
  ink.a = 0;
  return ink;
}

void Overlay::clear() {
  triangles.clear();
  lines.clear();
  xray_lines.clear();
}

void Overlay::add_quad(const std::array<OverlayVertex, 4>& corners) {
  triangles.insert(triangles.end(),
                   {corners[0], corners[1], corners[2], corners[0], corners[2], corners[3]});
}

void Overlay::add_blot(Vec3 centre, Vec3 u, Vec3 v, Ink ink) {
  add_quad({{{centre - u - v, {-1, -1}, ink},
             {centre + u - v, {1, -1}, ink},
             {centre + u + v, {1, 1}, ink},
             {centre - u + v, {-1, 1}, ink}}});
}

void Overlay::add_beam(Vec3 from, Vec3 to, float width, Ink ink) {
  const Vec3 side = normalised(cross(to - from, from)) * (width / 2);
  add_quad({{{from - side, {-1, 0}, ink},
             {from + side, {1, 0}, ink},
             {to + side, {1, 0}, ink},
             {to - side, {-1, 0}, ink}}});
}

void Overlay::add_line(Vec3 from, Vec3 to, Ink ink) {
  lines.insert(lines.end(), {{from, {}, ink}, {to, {}, ink}});
}

void Overlay::add_xray_line(Vec3 from, Vec3 to, Ink ink) {
  xray_lines.insert(xray_lines.end(), {{from, {}, ink}, {to, {}, ink}});
}

}  // namespace pileup::viewer
