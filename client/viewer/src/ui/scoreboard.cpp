#include "ui/scoreboard.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ui/mode_display.h"
#include "ui/race_aids.h"
#include "ui/theme.h"
#include "ui/words.h"

namespace pileup::viewer::ui {
namespace {

constexpr std::size_t kScoreboardRows = 14, kTeamsInALine = 4;
constexpr float kBoardWidth = 720, kBoardRow = 28, kTeamLine = 36, kBoardHead = 68,
                kBoardInset = 24;
constexpr float kChoiceRoom = 352;
constexpr float kPageS = 5;
constexpr Pen kHeadingPen{Typeface::kBold, 13, kDim};

using ResultCells = std::array<std::string, 3>;

ResultCells result_headings(const Scene& scene) {
  if (counts_laps(scene)) return {"LAPS", "BEST LAP", scene.round.laps > 0 ? "TIME" : "GAP"};
  return counts_wrecks(scene) ? ResultCells{"", "SCORE", "STATE"} : ResultCells{"", "", "SCORE"};
}

ResultCells result_cells(const Scene& scene, const Standing& row) {
  if (!counts_laps(scene)) {
    const std::string score = std::to_string(row.score);
    if (!counts_wrecks(scene)) return {"", row.dnf ? "DNF" : "", score};
    return {"", score, row.dnf ? "DNF" : row.out ? "wrecked" : "running"};
  }
  const Standing& leader = scene.standings[0];
  return {std::to_string(row.laps), lap_time_text(row.best_lap_s),
          row.dnf                                ? "DNF"
          : row.out                              ? "out"
          : row.finished && scene.round.laps > 0 ? lap_time_text(row.finish_s)
          : &row == &leader                      ? ""
                                                 : gap_text(scene, row, leader)};
}

void draw_cells(ImVec2 at, const ResultCells& cells, std::string_view ping, Pen pen) {
  constexpr std::array kRightEdges{432.0F, 536.0F, 640.0F};
  pen.align = 1;
  for (std::size_t i = 0; i < cells.size(); ++i)
    write(at + ImVec2{kRightEdges[i], 0}, cells[i], pen);
  pen.colour = kDim;
  write(at + ImVec2{kBoardWidth - kBoardInset, 0}, ping, pen);
}

/// Returns its width.
float write_within(ImVec2 at, float width, std::string_view text, const Pen& pen) {
  canvas().PushClipRect(at - ImVec2{0, 4}, at + ImVec2{width, pen.size + 8}, true);
  const float written = write(at + ImVec2{width * pen.align, 0}, text, pen).x;
  canvas().PopClipRect();
  return written;
}

void draw_driver(ImVec2 at, const Scene& scene, const Standing& row, ImU32 colour) {
  constexpr float kNameWidth = 204;
  const float end = 8 + write_within(at + ImVec2{88, 0}, kNameWidth, driver_name(scene, row),
                                     {Typeface::kBold, 17, colour});
  const PlayerInfo* driver = scene.player(row.player);
  write_within(at + ImVec2{300, 1}, 88,
               !driver            ? "left"
               : driver->watching ? "watching"
                                  : driver->car,
               {Typeface::kText, 15, kDim});
  if (driver == nullptr) return;
  canvas().AddRectFilled(at + ImVec2{72, 0}, at + ImVec2{78, 17}, to_imgui(driver->colour), 2);
  const char* badge = driver->autopilot                  ? "auto"
                      : driver->role == Role::kAdmin     ? "admin"
                      : driver->role == Role::kModerator ? "mod"
                                                         : "";
  if (end < kNameWidth)
    write_within(at + ImVec2{88 + end, 3}, kNameWidth - end, badge, {Typeface::kText, 13, kDim});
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

void draw_stripe(ImVec2 at, float height, std::size_t row, bool own) {
  if (!own && row % 2 != 0) return;
  draw_panel(at + ImVec2{12, (17 - height) / 2}, {kBoardWidth - 24, height - 1},
             faded(own ? kAccent : kTrack, 0.3F));
}

void draw_standings(ImVec2 at, const Scene& scene, const std::vector<const Standing*>& rows,
                    PlayerId player) {
  write(at + ImVec2{88, 0}, "DRIVER", kHeadingPen);
  write(at + ImVec2{300, 0}, "CAR", kHeadingPen);
  draw_cells(at, result_headings(scene), scene.pings.empty() ? "" : "PING", kHeadingPen);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Standing& row = *rows[i];
    at.y += kBoardRow;
    draw_stripe(at, kBoardRow, i, row.player == player);
    const ImU32 colour = row.out || row.dnf ? kDim : kWhite;
    write(at + ImVec2{60, 0}, std::to_string(row.place), {Typeface::kBold, 17, colour, 1});
    draw_driver(at, scene, row, colour);
    const auto ping = std::ranges::find(scene.pings, row.player, &Ping::player);
    draw_cells(at, result_cells(scene, row),
               ping != scene.pings.end() ? std::to_string(ping->ms) : "",
               {Typeface::kText, 17, colour});
  }
}

/// Columns share the width by their longest texts, and those of figures align right.
void draw_table(ImVec2 at, const ScoreTable& table, float row_height) {
  constexpr float kGap = 16, kWidestCell = 260;
  const auto is_figure = [](std::string_view cell) {
    return cell.find_first_not_of("0123456789:.+- ") == std::string_view::npos || cell == "DNF";
  };
  std::vector<float> widths;
  std::vector<bool> figures;
  float total = 0;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    float width = std::max(measure(table.columns[column], kHeadingPen).x, 1.0F);
    figures.push_back(true);
    for (const std::vector<std::string>& row : table.rows) {
      if (column >= row.size()) continue;
      width = std::max(width, measure(row[column], {}).x);
      if (!is_figure(row[column])) figures.back() = false;
    }
    total += widths.emplace_back(std::min(width, kWidestCell));
  }
  const float scale =
      (kBoardWidth - 2 * kBoardInset - kGap * static_cast<float>(widths.size() - 1)) / total;
  const auto draw_row = [&](const std::vector<std::string>& cells, Pen pen) {
    float x = kBoardInset;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      pen.align = figures[column] ? 1 : 0;
      write_within(at + ImVec2{x, 0}, widths[column] * scale, cells[column], pen);
      x += widths[column] * scale + kGap;
    }
    at.y += row_height;
  };
  draw_row(table.columns, kHeadingPen);
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    draw_stripe(at, row_height, i, static_cast<std::int32_t>(i) == table.own_row);
    draw_row(table.rows[i], {});
  }
}

void draw_head(ImVec2 at, const Scene& scene, const ScoreTable* table) {
  const Round& round = scene.round;
  const bool over = round.phase == Phase::kResults;
  const std::string result = over && table == nullptr ? result_title(scene) : "";
  write_within(at + ImVec2{kBoardInset, 18}, kBoardWidth - 234,
               table != nullptr ? table->title
               : result.empty() ? scene.level->name
                                : result,
               {Typeface::kHeading, 30, result.empty() ? kWhite : kAccent});
  const double left = phase_time_left(scene);
  write_within(at + ImVec2{kBoardWidth - 204, 16}, 180,
               round.title.empty() ? round.mode : round.title, {Typeface::kBold, 15, kDim, 1});
  write(at + ImVec2{kBoardWidth - kBoardInset, 35},
        over && left >= 0 ? fmt::format("Next round in {:.0f}", std::ceil(left))
                          : fmt::format("{} here", scene.players.size()),
        {Typeface::kText, 15, kDim, 1});
}

}  // namespace

void ScoreboardPanel::update(const Scene& scene, bool asked, int step, float seconds) {
  const bool over = scene.round.phase == Phase::kResults;
  const auto put_up = std::ranges::max_element(scene.tables, {}, &ScoreTable::seconds);
  const bool pressing = put_up != scene.tables.end() && put_up->seconds > 0;
  if (!asked && !over && !pressing) {
    *this = {};
    return;
  }
  open_ = true;
  turned_ = turned_ || step != 0;
  page_s_ += seconds;
  if (pressing && !turned_ && !asked) {
    page_ = static_cast<std::size_t>(put_up - scene.tables.begin()) + 1;
  } else if (over && !turned_ && !asked && page_s_ > kPageS) {
    page_s_ = 0;
    step = 1;
  }
  const std::ptrdiff_t pages = std::ssize(scene.tables) + 1;
  page_ = static_cast<std::size_t>((static_cast<std::ptrdiff_t>(page_) + step + pages) % pages);
}

void ScoreboardPanel::draw(const Scene& scene, PlayerId player, std::string_view turn_key,
                           bool beside_choice) const {
  const ScoreTable* table = page_ > 0 ? &scene.tables.at(page_ - 1) : nullptr;
  const std::size_t team_lines =
      table != nullptr ? 0 : (scene.teams.size() + kTeamsInALine - 1) / kTeamsInALine;
  const std::vector<const Standing*> rows =
      scoreboard_rows(scene, player, kScoreboardRows - team_lines);
  const auto lines = static_cast<float>(1 + (table != nullptr ? table->rows.size() : rows.size()));
  const float foot = scene.tables.empty() ? 16 : 36,
              head = kBoardHead + kTeamLine * static_cast<float>(team_lines);
  const float row_height =
      table != nullptr ? std::min(kBoardRow, (screen_size().y - 2 * kMargin - head - foot) / lines)
                       : kBoardRow;
  const ImVec2 size{kBoardWidth, head + row_height * lines + foot};

  const ImVec2 room = screen_size() - size;
  const ImVec2 at{beside_choice ? std::clamp(room.x - kChoiceRoom, 0.0F, std::max(room.x / 2, 0.0F))
                                : room.x / 2,
                  std::max(room.y / 2 - 40, kMargin)};
  draw_panel(at, size, IM_COL32(14, 18, 28, 235));
  draw_head(at, scene, table);
  if (table != nullptr) {
    draw_table(at + ImVec2{0, head}, *table, row_height);
  } else {
    draw_teams(at + ImVec2{12, 60}, scene.teams);
    draw_standings(at + ImVec2{0, head}, scene, rows, player);
  }
  if (scene.tables.empty()) return;
  const std::string_view next =
      page_ < scene.tables.size() ? std::string_view(scene.tables[page_].title) : "Standings";
  write_within(
      at + ImVec2{kBoardInset, size.y - 28}, kBoardWidth - 2 * kBoardInset,
      fmt::format("Page {} of {}.  {}: {}", page_ + 1, scene.tables.size() + 1, turn_key, next),
      {Typeface::kText, 14, kDim, 1});
}

}  // namespace pileup::viewer::ui
