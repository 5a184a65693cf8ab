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
  return !scene.level->checkpoints.empty() && scene.round.mode != "derby" &&
         (scene.teams.empty() || scene.round.laps > 0);
}

bool counts_wrecks(const Scene& scene) {
  return scene.round.mode == "derby" || std::ranges::any_of(scene.standings, &Standing::out);
}

double phase_time_left(const Scene& scene) {
  if (scene.round.phase_end_tick == 0) return -1;
  const double ticks = static_cast<double>(scene.round.phase_end_tick) - scene.tick;
  return std::clamp(ticks / scene.tick_rate, 0.0, kLongestShownTime);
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
  const PlayerInfo* winner =
      scene.standings.empty() ? nullptr : scene.player(scene.standings[0].player);
  return winner ? winner->name + " wins" : "";
}

}  // namespace pileup::viewer::ui
