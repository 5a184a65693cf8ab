#include "pileup/game/rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "pileup/base/match.h"
#include "pileup/base/text.h"
#include "pileup/physics/autopilot.h"
#include "pileup/physics/error.h"

namespace pileup {

void validate(const Rules& rules) {
  const auto check = [](const char* key, double value, double least, double most) {
    if (value >= least && value <= most) return;
    throw InputError(fmt::format("{}: {} is not between {} and {}", key, value, least, most));
  };
  check("cars", rules.cars, 0, 200'000);
  check("seats", rules.seats, 0, 1000);
  check("laps", rules.laps, 1, 1000);
  check("countdown_s", rules.countdown_s, 0, 600);
  check("results_s", rules.results_s, 0, 600);
  check("finish_s", rules.finish_s, 0, 3600);
  check("round_s", rules.round_s, 0, 604'800);
  check("ghost_s", rules.ghost_s, 0, 60);
  check("reset_interval_s", rules.reset_interval_s, 0.5, 3600);
  check("shot_interval_s", rules.shot_interval_s, 0.05, 3600);
  check("chat_interval_s", rules.chat_interval_s, 0, 3600);
  check("damage", rules.damage, 0, 10);
  check("idle_s", rules.idle_s, 0, 86'400);
  if (rules.skill != "auto" && rules.skill != "mixed" &&
      std::ranges::count(kSkillNames, rules.skill) == 0) {
    throw InputError(fmt::format("skill: expected auto|mixed|{}, not '{}'",
                                 fmt::join(kSkillNames, "|"), plain_text(rules.skill, 40)));
  }
  constexpr std::array<std::string_view, 5> kGrids{"join", "random", "results", "reverse",
                                                   "best-lap"};
  if (std::ranges::count(kGrids, rules.grid) == 0) {
    throw InputError(fmt::format("grid: expected {}, not '{}'", fmt::join(kGrids, "|"),
                                 plain_text(rules.grid, 40)));
  }
}

Rules planned(Rules rules, const RoundPlan& plan) {
  rules.laps = plan.laps.value_or(rules.laps);
  rules.seats = plan.seats.value_or(rules.seats);
  rules.round_s = plan.round_s.value_or(rules.round_s);
  rules.damage = plan.damage.value_or(rules.damage);
  rules.idle_s = plan.idle_s.value_or(rules.idle_s);
  rules.grid = plan.grid.value_or(rules.grid);
  return rules;
}

void validate(const RoundPlan& plan) {
  validate(planned({}, plan));
  const auto check = [](const char* key, std::string_view text, std::size_t most) {
    if (text.size() <= most && is_plain_text(text)) return;
    throw InputError(fmt::format("{}: expected one line of at most {} bytes", key, most));
  };
  constexpr std::size_t kMaxPathBytes = 4096;
  check("title", plan.title, kMaxCaptionBytes);
  check("level", plan.level, kMaxPathBytes);
  check("mode", plan.mode, kMaxPathBytes);
  for (const std::string& car : plan.cars) check("cars", car, kMaxLevelNameBytes);
}

}  // namespace pileup
