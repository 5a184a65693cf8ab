#pragma once

#include "yard.h"

namespace pileup::yard {

/// Heaps, chains and cars on rolling ground.
inline World busy_world(const WorldOptions& options) {
  World world = world_on(
      terrain(20, 8,
              [](double x, double z) { return 0.3 * exact::sin(x / 9) * exact::cos(z / 11); }),
      options);
  Dice dice(5);
  for (int heap = 0; heap < 8; ++heap) {
    for (int layer = 0; layer < 6; ++layer) {
      float x = -2;
      for (PropDef def : every_shape({})) {
        def.pose = {{8.0 * heap - 28 + 0.7 * x++, 1.0 + layer, 0}, dice.rotation()};
        def.restitution = 0.2F;
        world.props().add(def);
      }
    }
    add_chain(world, {8.0 * heap - 28, 6, 10}, 10, 50);
    const CarId car =
        world.cars().add({.spawn = {{8.0 * heap - 28, 0.3, -15}}, .velocity = kZ * 8});
    world.cars().set_controls(car, {.throttle = 0.2F, .steer = 0.02F});
  }
  return world;
}

}  // namespace pileup::yard
