#include "pileup/game/results.h"

#include <fmt/core.h>

#include <cmath>

std::string pileup::game::lap_time_text(double seconds) {
  const long long ms = std::llround(seconds * 1000);
  return fmt::format("{}:{:02}.{:03}", ms / 60000, ms / 1000 % 60, ms % 1000);
}
