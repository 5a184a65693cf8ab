#include "ui/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "pileup/physics/detail/car_settings.h"

namespace pileup::viewer::ui {
namespace {

constexpr double kLongestShownTime = 1e6;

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
  return !scene.level->checkpoints.empty() && scene.round.mode != "derby";
}

double phase_time_left(const Scene& scene) {
  if (scene.round.phase_end_tick == 0) return -1;
  const double ticks = static_cast<double>(scene.round.phase_end_tick) - scene.tick;
  return std::clamp(ticks / scene.tick_rate, 0.0, kLongestShownTime);
}

std::vector<const Standing*> scoreboard_rows(const Scene& scene, PlayerId player,
                                             std::size_t count) {
  std::vector<const Standing*> rows;
  for (const Standing& standing : scene.standings) {
    if (rows.size() < count) {
      rows.push_back(&standing);
    } else if (standing.player == player && count > 0) {
      rows.back() = &standing;
    }
  }
  return rows;
}

}  // namespace pileup::viewer::ui
