#include "round/ghosts.h"

#include <algorithm>

namespace pileup::game {

void Ghosts::begin(CarId car) {
  if (!lobby_.plan.contact) return world_.cars().set_ghost(car, true);
  if (lobby_.rules.ghost_s <= 0) return;
  forget(car);
  ghosts_.push_back({car, world_.tick()});
  world_.cars().set_ghost(car, true);
}

void Ghosts::forget(CarId car) {
  std::erase_if(ghosts_, [&](const Ghost& ghost) { return ghost.car == car; });
}

bool Ghosts::about_to_be_hit(CarId car) {
  const CarMotion self = world_.cars().motion(car);
  world_.cars().near(self.position, 50, near_);
  return std::ranges::any_of(near_, [&](CarId id) {
    const CarMotion other = world_.cars().motion(id);
    const Vec3 offset = self.position - other.position, closing = other.velocity - self.velocity;
    if (length_squared(closing) < 25) return false;
    const float in_s = dot(offset, closing) / length_squared(closing);
    return in_s > 0 && in_s < 1.2F && length_squared(offset - closing * in_s) < 9;
  });
}

void Ghosts::end_those_due() {
  const std::uint64_t span = lobby_.ticks_in(lobby_.rules.ghost_s);
  std::erase_if(ghosts_, [&](const Ghost& ghost) {
    const std::uint64_t age = world_.tick() - ghost.since_tick;
    if (age < span || (age - span) % 4 != 0 || world_.cars().overlaps_another(ghost.car) ||
        (age < 3 * span && about_to_be_hit(ghost.car))) {
      return false;
    }
    world_.cars().set_ghost(ghost.car, false);
    return true;
  });
}

}  // namespace pileup::game
