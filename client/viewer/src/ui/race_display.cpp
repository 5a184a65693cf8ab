#include "ui/race_display.h"

#include <algorithm>

#include "ui/damage_display.h"
#include "ui/race_aids.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {

void draw_order(const Scene& scene, PlayerId player) {
  constexpr float kWidth = 250, kRow = 24;
  constexpr std::size_t kRows = 7;
  if (scene.standings.size() < 2 || scene.round.mode == "sandbox" || !scene.teams.empty()) return;
  const std::vector<const Standing*> rows = order_rows(scene, player, kRows);
  const Standing* own = scene.standing(player);
  ImVec2 at{screen_size().x - kMargin - kWidth, kMargin};
  draw_panel(at, {kWidth, kRow * static_cast<float>(rows.size()) + 14});
  at.y += 11;
  for (const Standing* row : rows) {
    if (row == own) draw_panel(at + ImVec2{5, -4}, {kWidth - 10, kRow}, faded(kAccent, 0.3F));
    const Pen pen{Typeface::kBold, 15, row->out || row->dnf ? kDim : kWhite};
    write(at + ImVec2{38, 0}, std::to_string(row->place), {pen.face, pen.size, pen.colour, 1});
    if (const PlayerInfo* driver = scene.player(row->player))
      canvas().AddRectFilled(at + ImVec2{45, 0}, at + ImVec2{49, 15}, to_imgui(driver->colour), 2);
    canvas().PushClipRect(at, at + ImVec2{kWidth - 78, kRow}, true);
    write(at + ImVec2{56, 0}, driver_name(scene, *row), pen);
    canvas().PopClipRect();
    if (const SceneCar* car = scene.car_of(row->player); car && !row->out && counts_wrecks(scene))
      draw_health(at + ImVec2{56, 16}, {kWidth - 136, 3}, car->damage);
    const bool compares = own != nullptr && (scene.round.laps > 0 || own->best_lap_s > 0);
    const std::string figure = row->dnf                 ? "DNF"
                               : !counts_laps(scene)    ? std::to_string(row->score)
                               : row != own && compares ? gap_text(scene, *row, *own)
                               : scene.round.laps == 0  ? lap_time_text(row->best_lap_s)
                                                        : "";
    write(at + ImVec2{kWidth - 12, 0}, figure, {Typeface::kText, 15, pen.colour, 1});
    at.y += kRow;
  }
}

void draw_arrows(const Scene& scene, const SceneCar& car) {
  // They stand on an ellipse round where the chase camera shows the car, and point outward.
  const ImVec2 centre{screen_size().x / 2, screen_size().y * 0.72F};
  for (const CarAlongside& rival : cars_alongside(scene, car)) {
    const Vec3 way = normalised({rival.offset.x, 0, rival.offset.z}, {0, 0, -1});
    const ImVec2 out{-way.x, -way.z}, side{way.z, -way.x};
    const ImVec2 at = centre + ImVec2{out.x * 230, out.y * screen_size().y * 0.22F};
    const float opacity = std::clamp(1.3F - length(rival.offset) / 14, 0.3F, 1.0F);
    for (const auto& [width, colour] :
         {std::pair{12.0F, kPanel}, {7.0F, rival.overlaps ? kBad : kWhite}}) {
      for (const ImVec2 point : {side * 22, out * 18, side * -22}) canvas().PathLineTo(at + point);
      canvas().PathStroke(faded(colour, opacity), 0, width);
    }
  }
}

void draw_wrong_way() {
  const ImVec2 middle{screen_size().x / 2, 150};
  draw_panel(middle - ImVec2{150, 12}, {300, 60}, IM_COL32(190, 30, 24, 225));
  write(middle, "WRONG WAY", {Typeface::kHeading, 36, kWhite, 0.5F});
}

}  // namespace pileup::viewer::ui
