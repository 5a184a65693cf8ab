// The large panels of the display: the replay bar, the scoreboard and the network graph.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "input/playback.h"
#include "ui/hud.h"
#include "ui/mode_display.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

constexpr std::size_t kScoreboardRows = 14, kTeamsInALine = 4;
constexpr float kBoardWidth = 720, kBoardRow = 28, kTeamLine = 36;

/// The last three columns of a row, or their headings if there is no row.
std::array<std::string, 3> result_cells(const Scene& scene, const Standing* row) {
  const bool timed = counts_laps(scene);
  if (!timed && !counts_wrecks(scene))
    return {"", "", row ? fmt::format("{}", row->score) : "SCORE"};
  if (!row && timed) return {"LAPS", "BEST LAP", "TIME"};
  if (!row) return {"", "SCORE", "STATE"};
  if (!timed) return {"", fmt::format("{}", row->score), row->out ? "wrecked" : "running"};
  return {fmt::format("{}", row->laps), lap_time_text(row->best_lap_s),
          row->out ? "out" : lap_time_text(row->finished ? row->finish_s : 0)};
}

void draw_cells(ImVec2 at, const std::array<std::string, 3>& cells, Pen pen) {
  pen.align = 1;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    write(at + ImVec2{kBoardWidth - 24 - 116.0F * (2 - i), 0}, cells[i], pen);
  }
}

void draw_driver(ImVec2 at, const PlayerInfo& driver, ImU32 colour) {
  canvas().AddRectFilled(at + ImVec2{72, 0}, at + ImVec2{78, 17}, to_imgui(driver.colour), 2);
  canvas().PushClipRect(at, at + ImVec2{318, kBoardRow}, true);
  const float end = 88 + write(at + ImVec2{88, 0}, driver.name, {Typeface::kBold, 17, colour}).x;
  const char* badge = driver.autopilot                  ? "auto"
                      : driver.role == Role::kAdmin     ? "admin"
                      : driver.role == Role::kModerator ? "mod"
                                                        : "";
  write(at + ImVec2{end + 8, 3}, badge, {Typeface::kText, 13, kDim});
  canvas().PopClipRect();
  canvas().PushClipRect(at, at + ImVec2{420, kBoardRow}, true);
  write(at + ImVec2{326, 1}, driver.watching ? "watching" : driver.car,
        {Typeface::kText, 15, kDim});
  canvas().PopClipRect();
}

void draw_teams(ImVec2 corner, const std::vector<Team>& teams) {
  for (std::size_t i = 0; i < teams.size(); ++i) {
    const float width =
        (kBoardWidth - 18) / static_cast<float>(std::min(teams.size(), kTeamsInALine));
    const std::size_t line = i / kTeamsInALine;
    const ImVec2 at = corner + ImVec2{width * (i % kTeamsInALine), kTeamLine * line};
    draw_team(at, {width - 6, kTeamLine - 4}, teams[i]);
  }
}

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
  ImGui::SetNextWindowPos({screen_size().x / 2, screen_size().y - kMargin}, ImGuiCond_Always,
                          {0.5F, 1});
  ImGui::SetNextWindowSize({screen_size().x - 440, 0});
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

void draw_scoreboard(const Scene& scene, PlayerId player) {
  const std::size_t team_lines = (scene.teams.size() + kTeamsInALine - 1) / kTeamsInALine;
  const std::vector<const Standing*> rows =
      scoreboard_rows(scene, player, kScoreboardRows - team_lines);
  const bool over = scene.round.phase == Phase::kResults;
  const ImVec2 size{kBoardWidth, 112 + kBoardRow * rows.size() + kTeamLine * team_lines};
  ImVec2 at{(screen_size().x - size.x) / 2, std::max((screen_size().y - size.y) / 2 - 40, kMargin)};
  draw_panel(at, size, IM_COL32(14, 18, 28, 235));

  const std::string result = over ? result_title(scene) : "";
  canvas().PushClipRect(at, at + ImVec2{size.x - 210, 60}, true);
  write(at + ImVec2{24, 18}, result.empty() ? scene.level->name : result,
        {Typeface::kHeading, 30, result.empty() ? kWhite : kAccent});
  canvas().PopClipRect();
  const double left = phase_time_left(scene);
  write(at + ImVec2{size.x - 24, 29},
        over && left >= 0 ? fmt::format("Next round in {:.0f}", std::ceil(left))
                          : fmt::format("{}, {} here", scene.round.mode, scene.players.size()),
        {Typeface::kText, 17, kDim, 1});
  draw_teams(at + ImVec2{12, 60}, scene.teams);
  at.y += 68 + kTeamLine * team_lines;
  write(at + ImVec2{88, 0}, "DRIVER", {Typeface::kBold, 13, kDim});
  write(at + ImVec2{326, 0}, "CAR", {Typeface::kBold, 13, kDim});
  draw_cells(at, result_cells(scene, nullptr), {Typeface::kBold, 13, kDim});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    at.y += kBoardRow;
    if (rows[i]->player == player || i % 2 == 0) {
      draw_panel(at + ImVec2{12, -5}, {size.x - 24, kBoardRow - 1},
                 rows[i]->player == player ? faded(kAccent, 0.3F) : faded(kTrack, 0.3F));
    }
    const ImU32 colour = rows[i]->out ? kDim : kWhite;
    write(at + ImVec2{60, 0}, fmt::format("{}", rows[i]->place), {Typeface::kBold, 17, colour, 1});
    if (const PlayerInfo* driver = scene.player(rows[i]->player)) draw_driver(at, *driver, colour);
    draw_cells(at, result_cells(scene, rows[i]), {Typeface::kText, 17, colour});
  }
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
