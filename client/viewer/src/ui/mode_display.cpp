#include "ui/mode_display.h"

#include <fmt/format.h>

#include <algorithm>

#include "draw/markers.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

constexpr std::size_t kMostTeamsInARow = 4, kMostMarkerLabels = 16;
constexpr float kTeamWidth = 140, kTeamHeight = 32;
/// A label that is nearer than this, in metres, shows no distance.
constexpr float kNearMarker = 15;

}  // namespace

void draw_team(ImVec2 at, ImVec2 size, const Team& team) {
  draw_panel(at, size);
  draw_panel(at, size, to_imgui(team.colour, 0.45F));
  const float score = write(at + ImVec2{size.x - 10, 6}, fmt::format("{}", team.score),
                            {Typeface::kBold, 20, kWhite, 1})
                          .x;
  canvas().PushClipRect(at, at + ImVec2{size.x - score - 16, size.y}, true);
  write(at + ImVec2{10, 8}, team.name, {Typeface::kBold, 16});
  canvas().PopClipRect();
}

float draw_team_scores(const Scene& scene, PlayerId player, float top) {
  if (scene.teams.empty()) return 0;
  const PlayerInfo* driver = scene.player(player);
  const TeamId own = driver ? driver->team : 0;
  const std::vector<const Team*> teams = team_rows(scene, own, kMostTeamsInARow);
  ImVec2 at{(screen_size().x - (kTeamWidth + 6) * teams.size() + 6) / 2, top};
  for (const Team* team : teams) {
    const ImVec2 size{kTeamWidth, kTeamHeight};
    draw_team(at, size, *team);
    if (team->id == own) canvas().AddRect(at, at + size, kWhite, kRounding, 0, 2);
    at.x += kTeamWidth + 6;
  }
  return kTeamHeight + 6;
}

void draw_marker_labels(const Scene& scene, const CameraView& view, CarId subject) {
  const SceneCar* car = scene.find(subject);
  std::vector<std::pair<float, const Marker*>> nearest;
  for (const Marker& marker : scene.markers) {
    if (marker.label.empty() || !view.sees(marker_top(scene, marker) - view.eye, 0)) continue;
    nearest.emplace_back(length(marker.position - (car ? car->pose.position : view.eye)), &marker);
  }
  std::ranges::sort(nearest);
  nearest.resize(std::min(nearest.size(), kMostMarkerLabels));
  std::ranges::reverse(nearest);  // The nearest goes on top.
  for (const auto& [range, marker] : nearest) {
    const auto point = view.project(marker_top(scene, *marker));
    if (!point) continue;
    const std::string text =
        range < kNearMarker ? marker->label : fmt::format("{}  {:.0f} m", marker->label, range);
    const Pen pen{Typeface::kBold, 15};
    const ImVec2 size = measure(text, pen) + ImVec2{18, 8};
    const ImVec2 at = on_screen(point->x, point->y) - ImVec2{size.x / 2, size.y};
    draw_panel(at, size);
    canvas().AddRect(at, at + size, to_imgui(marker->colour), kRounding, 0, 2);
    write(at + ImVec2{9, 4}, text, pen);
  }
}

std::optional<std::size_t> ChoicePanel::take_input(const Choice& choice, const Devices& devices) {
  if (std::exchange(id_, choice.id) != choice.id) highlighted_ = 0;
  highlighted_ = (highlighted_ + devices.pressed(Action::kNextOption)) % choice.options.size();
  if (devices.pressed(Action::kTakeOption)) return highlighted_;
  const auto digit = static_cast<std::size_t>(devices.pressed_digit());
  if (digit == 0 || digit > choice.options.size()) return std::nullopt;
  return digit - 1;
}

void ChoicePanel::draw(const Choice& choice, const Bindings& bindings, bool on_pad) const {
  constexpr float kWidth = 320, kInset = 14, kIndent = 26, kGap = 8;
  const Pen question{Typeface::kBold, 17, kWhite, 0, kWidth - 2 * kInset};
  const Pen option{Typeface::kText, 16, kWhite, 0, kWidth - 2 * kInset - kIndent};
  const Pen hint{Typeface::kText, 13, kDim, 0, kWidth - 2 * kInset};
  const std::string how =
      on_pad ? fmt::format("{} moves, {} takes", bindings.hint(Action::kNextOption, true),
                           bindings.hint(Action::kTakeOption, true))
             : "Press a number";
  float height = 2 * kInset + measure(choice.question, question).y + kGap + measure(how, hint).y;
  for (const std::string& text : choice.options) height += measure(text, option).y + kGap;

  // It stands on the dial, and grows upward.
  ImVec2 at{screen_size().x - kMargin - kWidth, std::max(screen_size().y - 210 - height, kMargin)};
  draw_panel(at, {kWidth, height}, IM_COL32(14, 18, 28, 235));
  at = at + ImVec2{kInset, kInset};
  at.y += write(at, choice.question, question).y + kGap;
  for (std::size_t i = 0; i < choice.options.size(); ++i) {
    const float rise = measure(choice.options[i], option).y;
    if (i == highlighted_ && (on_pad || i != 0))
      draw_panel(at - ImVec2{6, 3}, {kWidth - 2 * kInset + 12, rise + 6}, faded(kAccent, 0.3F));
    write(at, fmt::format("{}", i + 1), {Typeface::kBold, 16, kAccent});
    write(at + ImVec2{kIndent, 0}, choice.options[i], option);
    at.y += rise + kGap;
  }
  write(at, how, hint);
}

}  // namespace pileup::viewer::ui
