#pragma once

#include "pileup/physics/events.h"

namespace pileup::car {

/// Keeps one hit from counting again while it plays out over the next few ticks.
struct HitMemory {
  std::uint64_t tick = 0;
  float speed = 0;

  bool is_recent(std::uint64_t now, int tick_rate) const {
    return (now - tick) * 4 < static_cast<std::uint64_t>(tick_rate);
  }
  bool is_new(float closing, std::uint64_t now, int tick_rate) {
    if (closing < kContactEventSpeed || (is_recent(now, tick_rate) && closing < 1.5F * speed))
      return false;
    *this = {now, closing};
    return true;
  }
};

}  // namespace pileup::car
