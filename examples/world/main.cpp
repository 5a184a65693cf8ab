// Steps a world with no network: a car drives through a stack of crates.
#include <cstdio>

#include "pileup/physics/world.h"

namespace {

pileup::Level yard() {
  pileup::Level level;
  level.mesh.vertices = {{-200, 0, -200}, {200, 0, -200}, {200, 0, 200}, {-200, 0, 200}};
  level.mesh.triangles = {{{0, 1, 2}}, {{0, 2, 3}}};
  return level;
}

}  // namespace

int main() {
  pileup::World world(yard());

  pileup::PropId top;
  for (int height = 0; height < 3; ++height) {
    pileup::PropDef crate;
    crate.shapes.resize(1);  // A box of one metre.
    crate.pose.position = {0, 0.5 + height, 30};
    top = world.props().add(crate);
  }

  const pileup::CarId car = world.cars().add({});  // At the origin, facing +Z.
  world.cars().set_controls(car, {.throttle = 1});

  for (int second = 1; second <= 6; ++second) {
    for (int step = 0; step < world.tick_rate(); ++step) world.step();
    const pileup::CarMotion motion = world.cars().motion(car);
    std::printf("%d s: the car is %5.1f m on at %4.1f m/s; the top crate is %.1f m up\n", second,
                motion.position.z, motion.velocity.z, world.props().pose(top).position.y);
  }
  // The same on every machine.
  std::printf("hash %016llx\n", static_cast<unsigned long long>(world.hash()));
}
