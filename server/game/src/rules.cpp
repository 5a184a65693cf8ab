#include "pileup/game/rules.h"

#include <fmt/core.h>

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
}

}  // namespace pileup
