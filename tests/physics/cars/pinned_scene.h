// One scene whose hash is the same on every machine. It needs nothing but the physics, so that a
// cross-compiled program can run it.
#pragma once

#include "grounds.h"
#include "pileup/physics/world.h"

namespace pileup::proving {

/// Changes only together with kPhysicsVersion.
inline constexpr std::uint64_t kPinnedHash = 0x5a25b74a85768463;

/// Cars of every kind crash into each other and a fence, on rolling ground. There are enough of
/// them for several threads to share.
inline std::uint64_t run_pinned_scene(const WorldOptions& options = {}) {
  constexpr int kSide = 24, kTicks = 240;
  Mesh mesh = terrain_mesh(50, 4, rolling);
  add_fence(mesh, 90);
  World world(ground_of(mesh), options);
  Cars& cars = world.cars();
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide;
    const double x = (i % kSide) * 7 - 80.5, z = row * 7 - 80.5;
    const auto heading = static_cast<float>(i) * 2.4F;
    cars.add({.spec = static_cast<std::uint32_t>(i % cars.specs().size()),
              .spawn = {{x, rolling(x, z), z}, heading},
              .velocity = heading_direction(heading) * static_cast<float>(i % 31)});
  }
  for (int tick = 0; tick < kTicks; ++tick) {
    for (const CarId car : cars.all()) {
      const auto steer = static_cast<float>(exact::sin(tick / 40.0 + car.index));
      cars.set_controls(car, {car.index % 5 == 0 ? -1.0F : 1.0F, steer, 0, car.index % 7 == 0});
    }
    world.step();
  }
  return world.hash();
}

}  // namespace pileup::proving
