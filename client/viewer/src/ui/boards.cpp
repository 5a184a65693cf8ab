// The large panels of the display: the replay bar and the network graph.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "input/playback.h"
#include "ui/hud.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

struct Trace {
  std::string_view name, unit;
  float NetSample::*value;
  float scale, least_top;
  ImU32 colour;
};

void draw_trace(ImVec2 at, ImVec2 size, const Trace& trace, std::span<const NetSample> history) {
  float top = trace.least_top;
  for (const NetSample& sample : history) top = std::max(top, sample.*trace.value * trace.scale);
  const float now = history.empty() ? 0 : history.back().*trace.value * trace.scale;
  write(at, fmt::format("{} {:.1f} {}", trace.name, now, trace.unit),
        {Typeface::kBold, 14, trace.colour});
  write(at + ImVec2{size.x, 1}, fmt::format("top {:.0f}", top), {Typeface::kText, 13, kDim, 1});
  const ImVec2 foot = at + ImVec2{0, size.y};
  canvas().AddRectFilled(at + ImVec2{0, 17}, at + size, faded(kTrack, 0.4F));
  for (std::size_t i = 0; i < history.size(); ++i) {
    canvas().PathLineTo(foot + ImVec2{size.x * (i + 0.5F) / history.size(),
                                      (19 - size.y) * history[i].*trace.value * trace.scale / top});
  }
  canvas().PathStroke(trace.colour, 0, 1.5F);
}

}  // namespace

bool replay_bar(ReplayPlayer& replay) {
  // Between the map and the damage diagram.
  ImGui::SetNextWindowPos({220, screen_size().y - kMargin}, ImGuiCond_Always, {0, 1});
  ImGui::SetNextWindowSize({screen_size().x - 516, 0});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {10, 10});
  ImGui::Begin("replay", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  const bool restarted =
      main_button(is_playing(replay) ? "Pause###pause" : "Play###pause", {76, 0}) &&
      play_or_pause(replay);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-136);
  auto position = static_cast<float>(replay.position());
  const std::string times = clock_text(position) + " / " + clock_text(replay.duration());
  const bool moved = ImGui::SliderFloat(
      "##position", &position, 0, static_cast<float>(replay.duration()), times.c_str(),
      ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
  if (moved) replay.seek(position);
  ImGui::SameLine();
  if (ImGui::Button("-", {30, 0})) replay.set_speed(replay.speed() / 2);
  ImGui::SameLine();
  if (ImGui::Button("+", {30, 0})) replay.set_speed(replay.speed() * 2);
  ImGui::SameLine();
  label(replay.speed() < 1 ? fmt::format("1/{:.2g}", 1 / replay.speed())
                           : fmt::format("{:.2g}x", replay.speed()));
  ImGui::End();
  ImGui::PopStyleVar();
  return moved || restarted;
}

void draw_net_graph(const NetStats& stats, std::span<const NetSample> history, float fps) {
  static constexpr std::array<Trace, 4> kTraces{{
      {"Round trip", "ms", &NetSample::rtt_ms, 1, 50, kGood},
      {"Loss", "%", &NetSample::loss_percent, 1, 10, kBad},
      {"Correction", "cm", &NetSample::correction_m, 100, 5, kAccent},
      {"Down", "kbit/s", &NetSample::kbit_down, 1, 128, IM_COL32(110, 190, 255, 255)},
  }};
  constexpr float kWidth = 330, kHeight = 62;
  ImVec2 at{screen_size().x - kMargin - kWidth, kMargin};
  draw_panel(at, {kWidth, kHeight * kTraces.size() + 60});
  at = at + ImVec2{14, 12};
  for (const Trace& trace : kTraces) {
    draw_trace(at, {kWidth - 28, kHeight - 8}, trace, history);
    at.y += kHeight;
  }
  write(at,
        fmt::format(
            "Drawn {:.0f} ms behind, jitter {:.0f} ms\nServer tick {:.1f} ms, {:.0f} frames/s",
            stats.delay_ms, stats.jitter_ms, stats.server_tick_p50_ms, fps),
        {Typeface::kText, 15, kDim});
}

}  // namespace pileup::viewer::ui
