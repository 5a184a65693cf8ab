#include "ui/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pileup/physics/detail/car_settings.h"

namespace pileup::viewer::ui {
namespace {

constexpr double kLongestShownTime = 1e6;

template <class Entry>
std::vector<const Entry*> leaders_and_own(const std::vector<Entry>& all, std::uint32_t Entry::*id,
                                          std::uint32_t own, std::size_t count) {
  std::vector<const Entry*> rows;
  for (const Entry& entry : all) {
    if (rows.size() < count) {
      rows.push_back(&entry);
    } else if (entry.*id == own && count > 0) {
      rows.back() = &entry;
    }
  }
  return rows;
}

}  // namespace

std::string lap_time_text(double seconds) {
  if (!(seconds > 0)) return "-";
  const long ms = std::lround(std::min(seconds, kLongestShownTime) * 1000);
  return fmt::format("{}:{:02}.{:03}", ms / 60000, ms / 1000 % 60, ms % 1000);
}

std::string clock_text(double seconds) {
  const long whole = seconds > 0 ? static_cast<long>(std::min(seconds, kLongestShownTime)) : 0;
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

std::string ordinal(std::uint32_t place) {
  constexpr std::array<std::string_view, 4> kEndings{"th", "st", "nd", "rd"};
  const bool regular = place % 10 > 3 || place / 10 % 10 == 1;
  return fmt::format("{}{}", place, kEndings[regular ? 0 : place % 10]);
}

std::string spec_summary(const CarSpec& spec) {
  const CarSetting& drive = *std::ranges::find(car_settings(), "drive", &CarSetting::key);
  return fmt::format("{:.0f} kg, {:.0f} kW, {}-wheel drive", spec.mass, spec.power / 1000,
                     drive.choices[static_cast<std::size_t>(spec.drive)]);
}

bool counts_laps(const Scene& scene) {
  if (scene.level->checkpoints.empty() || scene.round.mode == "derby") return false;
  const auto scored = [](const Standing& row) { return row.score != 0; };
  return scene.round.laps > 0 ||
         (scene.teams.empty() && std::ranges::none_of(scene.standings, scored));
}

bool counts_wrecks(const Scene& scene) {
  return scene.round.mode == "derby" || std::ranges::any_of(scene.standings, &Standing::out);
}

double phase_time_left(const Scene& scene) {
  if (scene.round.phase_end_tick == 0) return -1;
  const double ticks = static_cast<double>(scene.round.phase_end_tick) - scene.tick;
  return std::clamp(ticks / scene.tick_rate, 0.0, kLongestShownTime);
}

std::string round_caption(const Scene& scene) {
  constexpr double kNearS = 60;
  const Round& round = scene.round;
  if (round.phase == Phase::kResults) return "";
  const double left = phase_time_left(scene);
  const bool decided = !scene.standings.empty() && scene.standings[0].finished;
  std::string state;
  if (round.phase == Phase::kWaiting) {
    state = left < 0 ? "Waiting for players" : fmt::format("Starting in {:.0f}", std::ceil(left));
  } else if (round.phase == Phase::kRunning && left >= 0 &&
             (round.laps == 0 || left <= kNearS || decided)) {
    state = clock_text(left);
  }
  return round.title + (round.title.empty() || state.empty() ? "" : "   ") + state;
}

std::string_view driver_name(const Scene& scene, const Standing& row) {
  const PlayerInfo* driver = scene.player(row.player);
  return driver != nullptr ? driver->name : row.name;
}

std::vector<const Standing*> scoreboard_rows(const Scene& scene, PlayerId player,
                                             std::size_t count) {
  return leaders_and_own(scene.standings, &Standing::player, player, count);
}

std::vector<const Team*> team_rows(const Scene& scene, TeamId own, std::size_t count) {
  std::vector<const Team*> rows = leaders_and_own(scene.teams, &Team::id, own, count);
  std::ranges::sort(rows, {}, &Team::id);
  return rows;
}

std::string result_title(const Scene& scene) {
  const std::vector<Team>& teams = scene.teams;
  if (teams.size() > 1 && teams[0].place == teams[1].place) return "A draw";
  if (!teams.empty()) return teams[0].name + " wins";
  if (scene.standings.empty() || scene.standings[0].dnf) return "";
  const std::string winner(driver_name(scene, scene.standings[0]));
  if (scene.round.laps == 0 && counts_laps(scene))
    return winner.empty() || scene.standings[0].best_lap_s == 0 ? "" : winner + " is fastest";
  return winner.empty() ? "" : winner + " wins";
}

}  // namespace pileup::viewer::ui
