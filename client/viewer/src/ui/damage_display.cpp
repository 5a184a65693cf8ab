#include "ui/damage_display.h"

#include <algorithm>

#include "draw/wreck.h"
#include "pileup/physics/detail/crush_map.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {
namespace {

/// `sound` for no harm; then yellow, amber and red, up to a `harm` of 1.
ImU32 harm_colour(float harm, ImU32 sound = kDim) {
  return harm <= 0      ? sound
         : harm < 0.2F  ? IM_COL32(255, 214, 80, 255)
         : harm < 0.55F ? kAccent
                        : kBad;
}

}  // namespace

void draw_damage_diagram(const CarSpec& spec, const SceneCar& car) {
  const ImVec2 panel{76, 116}, body{38, 92};
  const ImVec2 corner = screen_size() - ImVec2{kMargin + 186, kMargin} - panel;
  draw_panel(corner, panel);
  const auto on_panel = [&](float x, float z) {
    return corner + panel * 0.5F + ImVec2{(0.5F - x) * body.x, (0.5F - z) * body.y};
  };
  const Crush crush = shown_crush(spec, car);
  const Wreck wreck = wreck_of(spec, car);
  const auto is_off = [&](CarPart part) {
    return ((crush.lost | crush.hanging) & part_bit(part)) != 0;
  };

  const auto draw_box = [&](Vec3 middle, ImVec2 half, float harm, bool off) {
    const ImVec2 at = on_panel(middle.x, middle.z);
    off ? canvas().AddRect(at - half, at + half, kBad, 2)
        : canvas().AddRectFilled(at - half, at + half, harm_colour(harm, kTrack), 2);
  };
  for (int wheel = 0; wheel < 4; ++wheel) {
    draw_box({(wheel & 1) != 0 ? -0.22F : 1.22F, 0, (wheel & 2) != 0 ? 0.2F : 0.8F}, {3.5F, 8},
             wreck[crush_face(Face::kFloor).first + wheel].bend,
             is_off(static_cast<CarPart>(wheel)));
  }
  draw_box({0.5F, 0, 0.4F}, {9, 14}, 2 * face_harm(crush, Face::kRoof), false);
  draw_box({0.5F, 0, 0.65F}, {7, 5}, can_break(spec) ? engine_harm(crush) : 0, false);

  // Each end of an edge stops where the next face has got to.
  const auto outline = [&](const CrushFace& face, int index) {
    Vec3 at = face.place(index);
    const auto depth_near = [&](Face other) {
      const CrushFace& edge = crush_face(other);
      return wreck[edge.first + std::lround(at.*edge.across * static_cast<float>(edge.columns - 1))]
          .depth;
    };
    return on_panel(std::clamp(at.x, std::min(depth_near(Face::kRight), 0.5F),
                               std::max(1 - depth_near(Face::kLeft), 0.5F)),
                    std::clamp(at.z, std::min(depth_near(Face::kRear), 0.5F),
                               std::max(1 - depth_near(Face::kFront), 0.5F)));
  };
  for (const Face side : {Face::kFront, Face::kRear, Face::kLeft, Face::kRight}) {
    const CrushFace& face = crush_face(side);
    for (int index = 1; index < face.count(); ++index) {
      const float harm = depth_share(
          std::max(crush.depths[face.first + index - 1], crush.depths[face.first + index]));
      canvas().AddLine(outline(face, index - 1), outline(face, index), harm_colour(harm), 3);
    }
  }
}

void draw_health(ImVec2 at, ImVec2 size, float damage, float opacity) {
  draw_bar(at, size, 1 - damage,
           faded(damage > 0.7F   ? kBad
                 : damage > 0.4F ? kAccent
                                 : kGood,
                 opacity));
}

}  // namespace pileup::viewer::ui
