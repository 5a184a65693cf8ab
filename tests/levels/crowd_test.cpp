#include <cstdlib>

#include "pileup/game/game.h"
#include "pileup/import/load_level.h"
#include "yard.h"

namespace pileup::yard {
namespace {

/// PILEUP_SECONDS makes it longer.
TEST(PlaygroundCrowd, TwoHundredAutopilotsThrowNothing) {
  const char* longer = std::getenv("PILEUP_SECONDS");
  const int ticks = 60 * (longer != nullptr ? std::atoi(longer) : 30);
  const LoadedLevel loaded = load_level("playground");
  game::Game game(game::Venue(std::make_shared<const Level>(loaded.level), loaded.ground),
                  {.rules = {.cars = 200, .round_s = 3600}});
  const World& world = game.world();
  std::vector<float> climbs(256);
  float fastest_car = 0, fastest_prop = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    game.step();
    for (const CarId car : world.cars().all()) {
      const Vec3 velocity = world.cars().motion(car).velocity;
      fastest_car = std::max(fastest_car, length(velocity));
      const float kick = velocity.y - std::max(std::exchange(climbs[car.index], velocity.y), 0.0F);
      ASSERT_LT(kick, 5) << "car " << car.index << " at tick " << tick;
    }
    for (const PropId prop : world.props().moved())
      fastest_prop = std::max(fastest_prop, speed_of(world, prop));
  }
  EXPECT_GT(fastest_car, 10);
  EXPECT_LT(fastest_car, 40);
  EXPECT_LT(fastest_prop, 3 * fastest_car);
}

}  // namespace
}  // namespace pileup::yard
