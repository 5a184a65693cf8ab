#include "ui/hud.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "draw/pick.h"
#include "ui/damage_display.h"
#include "ui/mode_display.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

constexpr float kDialTopSpeed = 75;
constexpr float kTagRange = 70;
constexpr std::size_t kMostTags = 8;

void draw_figure_row(ImVec2 at, float width, std::string_view name, std::string_view value,
                     ImU32 colour = kWhite) {
  write(at + ImVec2{0, 2}, name, {Typeface::kBold, 13, kDim});
  write(at + ImVec2{width, 0}, value, {Typeface::kBold, 17, colour, 1});
}

/// Returns its height.
float draw_pill(ImVec2 top_middle, std::string_view text, Pen pen) {
  pen.align = 0.5F;
  const ImVec2 size = measure(text, pen) + ImVec2{28, 12};
  draw_panel(top_middle - ImVec2{size.x / 2, 0}, size);
  write(top_middle + ImVec2{0, 6}, text, pen);
  return size.y;
}

void draw_start_lights(int lit, ImU32 colour, float opacity) {
  const ImVec2 middle{screen_size().x / 2, 110};
  draw_panel(middle - ImVec2{105, 38}, {210, 76}, faded(kPanel, opacity));
  for (int i = 0; i < 3; ++i) {
    canvas().AddCircleFilled(middle + ImVec2{64.0F * (i - 1), 0}, 25,
                             faded(i < lit ? colour : kTrack, opacity), 32);
  }
}

}  // namespace

void draw_dial(float speed, float damage, bool miles) {
  constexpr float kRadius = 88, kFirst = 0.75F * kPi, kSweep = 1.5F * kPi;
  const ImVec2 centre = screen_size() - ImVec2{kMargin + kRadius, kMargin + kRadius};
  canvas().AddCircleFilled(centre, kRadius, kPanel, 64);
  const auto draw_arc = [&](float share, ImU32 colour) {
    canvas().PathArcTo(centre, kRadius - 11, kFirst, kFirst + kSweep * share, 48);
    canvas().PathStroke(colour, 0, 7);
  };
  draw_arc(1, kTrack);
  if (speed > 0.3F) draw_arc(std::min(speed / kDialTopSpeed, 1.0F), kAccent);
  for (int i = 0; i <= 12; ++i) {
    const ImVec2 out{std::cos(kFirst + kSweep * i / 12), std::sin(kFirst + kSweep * i / 12)};
    canvas().AddLine(centre + out * (kRadius - 24), centre + out * (kRadius - 19), kDim, 1.5F);
  }
  write(centre - ImVec2{2, 42}, fmt::format("{:.0f}", speed * (miles ? 2.23694F : 3.6F)),
        {Typeface::kFigures, 58, kWhite, 0.5F});
  write(centre + ImVec2{0, 13}, miles ? "mph" : "km/h", {Typeface::kBold, 14, kDim, 0.5F});
  draw_bar(centre + ImVec2{-38, 46}, {76, 7}, damage, damage > 0.6F ? kBad : kAccent);
  write(centre + ImVec2{0, 57}, fmt::format("{:.0f}% damage", std::floor(damage * 100 + 0.01F)),
        {Typeface::kText, 13, kDim, 0.5F});
}

void draw_standing(const Scene& scene, PlayerId player, std::optional<double> split) {
  const Standing* standing = scene.standing(player);
  if (!standing) return;
  const bool ranked = scene.round.mode != "sandbox" && standing->place > 0;
  const bool timed = counts_laps(scene);
  std::vector<std::pair<std::string_view, std::string>> rows;
  if (timed) {
    const std::uint32_t laps = scene.round.laps, lap = standing->laps + 1;
    rows.emplace_back("LAP", laps > 0 ? fmt::format("{} / {}", std::min(lap, laps), laps)
                                      : fmt::format("{}", lap));
    if (player == scene.own_player) rows.emplace_back("TIME", lap_time_text(scene.lap_s));
    if (split) rows.emplace_back("SPLIT", fmt::format("{:+.3f}", *split));
    rows.emplace_back("LAST", lap_time_text(standing->last_lap_s));
    rows.emplace_back("BEST", lap_time_text(standing->best_lap_s));
  } else if (ranked) {
    const auto running = std::count_if(scene.standings.begin(), scene.standings.end(),
                                       [](const Standing& row) { return !row.out; });
    rows.emplace_back("SCORE", fmt::format("{}", standing->score));
    if (counts_wrecks(scene)) rows.emplace_back("RUNNING", fmt::format("{}", running));
  }
  if (rows.empty()) return;

  constexpr float kWidth = 172, kRow = 24;
  ImVec2 at{kMargin + 16, kMargin + 12};
  draw_panel({kMargin, kMargin}, {kWidth + 32, (ranked ? 58 : 0) + kRow * rows.size() + 18});
  if (ranked) {
    const float size = standing->place < 100 ? 56 : 40;
    const ImVec2 place = write(at + ImVec2{0, 50 - size}, ordinal(standing->place),
                               {Typeface::kFigures, size, standing->out ? kBad : kAccent});
    write(at + ImVec2{place.x + 8, 26}, fmt::format("/ {}", scene.standings.size()),
          {Typeface::kBold, 17, kDim});
    at.y += 58;
  }
  for (const auto& [name, value] : rows) {
    draw_figure_row(at, kWidth, name, value, name != "SPLIT" ? kWhite : split < 0.0 ? kGood : kBad);
    at.y += kRow;
  }
}

void draw_announcements(const Scene& scene, PlayerId player) {
  const Round& round = scene.round;
  const float middle = screen_size().x / 2;
  const double left = phase_time_left(scene);
  const double since = (scene.tick - static_cast<double>(round.phase_start_tick)) / scene.tick_rate;
  if (const std::string text = round_caption(scene); !text.empty())
    draw_pill({middle, kMargin}, text, {Typeface::kBold, 17});
  if (round.phase == Phase::kCountdown) {
    const int count = std::max(static_cast<int>(std::ceil(left)), 1);
    draw_start_lights(4 - count, kBad, 1);
    write({middle, 152}, fmt::format("{}", count), {Typeface::kFigures, 72, kWhite, 0.5F});
  } else if (round.phase == Phase::kRunning) {
    if (since < 1.2 && round.number > 0 && round.mode != "sandbox") {
      const auto opacity = static_cast<float>((1.2 - since) * 3);
      draw_start_lights(3, kGood, opacity);
      write({middle, 152}, "GO!", {Typeface::kFigures, 72, faded(kGood, opacity), 0.5F});
    }
  }
  // The start lights have this place during a countdown.
  float y = 60;
  if (round.phase != Phase::kCountdown) y += draw_team_scores(scene, player, y);
  for (const ScreenText& text : scene.texts) {
    if (text.slot == "banner") {
      if (round.phase == Phase::kResults) continue;
      write({middle, 228}, text.text, {Typeface::kHeading, 36, kWhite, 0.5F, 900});
    } else {
      y += draw_pill({middle, y}, text.text, {Typeface::kBold, 17, kWhite, 0.5F, 560}) + 4;
    }
  }
}

void draw_name_tags(const Scene& scene, const CameraView& view, CarId subject) {
  std::vector<std::pair<float, const SceneCar*>> nearest;
  for (const SceneCar& car : scene.cars) {
    const Vec3 offset = car.pose.position - view.eye;
    if (car.id == subject || car.owner == 0 || length(offset) > kTagRange) continue;
    if (view.sees(offset, 0)) nearest.emplace_back(length(offset), &car);
  }
  std::sort(nearest.begin(), nearest.end());
  std::vector<std::pair<ImVec2, ImVec2>> taken;
  const bool with_health = counts_wrecks(scene);
  for (std::size_t i = 0; i < std::min(nearest.size(), kMostTags); ++i) {
    const auto [range, car] = nearest[i];
    const PlayerInfo* driver = scene.player(car->owner);
    const Position above =
        car->pose.position + Vec3{0, scene.specs[car->spec].size.y * 0.7F + 0.4F, 0};
    const auto point = view.project(above);
    if (!driver || !point) continue;
    if (pick(scene, view.eye, normalised(above - view.eye), range, Obstacles::kFixed)) continue;

    const float opacity = (kTagRange - range) / 20;
    const Pen pen{Typeface::kBold, 14, faded(kWhite, opacity)};
    const ImVec2 size = measure(driver->name, pen) + ImVec2{26, with_health ? 13.0F : 6.0F};
    const ImVec2 at = on_screen(point->x, point->y) - ImVec2{size.x / 2, size.y};
    const auto overlaps = [&](const std::pair<ImVec2, ImVec2>& other) {
      return at.x < other.second.x && other.first.x < at.x + size.x && at.y < other.second.y &&
             other.first.y < at.y + size.y;
    };
    if (std::any_of(taken.begin(), taken.end(), overlaps)) continue;
    taken.emplace_back(at, at + size);
    draw_panel(at, size, faded(kPanel, std::min(opacity, 0.8F)));
    canvas().AddCircleFilled(at + ImVec2{10, 10}, 4, to_imgui(driver->colour, opacity));
    write(at + ImVec2{19, 3}, driver->name, pen);
    if (with_health)
      draw_health(at + ImVec2{6, size.y - 8}, {size.x - 12, 4}, car->damage, opacity);
  }
}

void draw_crosshair(ScreenPoint point) {
  if (ImGui::GetIO().WantCaptureMouse) return;
  ImGui::SetMouseCursor(ImGuiMouseCursor_None);
  const ImVec2 at = on_screen(point.x, point.y);
  canvas().AddCircle(at, 11, faded(kPanel, 0.6F), 24, 4);
  canvas().AddCircle(at, 11, faded(kWhite, 0.9F), 24, 1.5F);
  canvas().AddCircleFilled(at, 2, kAccent);
}

void draw_caption(std::string_view text, int row) {
  draw_pill({screen_size().x / 2, screen_size().y - 110 - 36.0F * row}, text,
            {Typeface::kText, 17});
}

void draw_key_guide(const Bindings& bindings, std::span<const Action> actions, bool on_pad) {
  constexpr float kRow = 22, kWidth = 290;
  ImVec2 at{screen_size().x - kMargin - kWidth, kMargin};
  draw_panel(at, {kWidth, kRow * actions.size() + 18});
  at = at + ImVec2{14, 11};
  for (const Action action : actions) {
    write(at, action_label(action), {Typeface::kText, 15, kDim});
    write(at + ImVec2{kWidth - 28, 0}, bindings.hint(action, on_pad),
          {Typeface::kBold, 15, kWhite, 1});
    at.y += kRow;
  }
}

}  // namespace pileup::viewer::ui
