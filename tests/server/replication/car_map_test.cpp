#include "pileup/replication/car_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "pileup/wire/bodies.h"

namespace pileup::replication {
namespace {

TEST(CarMap, FindsWhatLookingAtEveryCarFinds) {
  std::mt19937 random(3);
  const auto within = [&](int metres) {
    const int steps = metres * wire::kPositionsPerMetre;
    return std::uniform_int_distribution(-steps, steps)(random);
  };
  CarMap map;
  std::vector<CarMap::NearCar> room;
  std::size_t total = 0;
  for (std::uint32_t round = 0; round < 200; ++round) {
    const int spread = std::array{5, 200, 3000}[round % 3];
    const int shift = round % 2 == 0 ? 0 : within(990'000);
    const auto somewhere = [&] {
      return CarMap::Place{shift + within(spread), within(20), within(spread) - shift};
    };
    std::vector<CarMap::PlacedCar> cars(std::size_t{round} * 5);
    for (std::uint32_t i = 0; i < cars.size(); ++i) {
      if (i % 7 != 0) cars[i] = {somewhere(), i};
    }
    map.build(cars);
    for (const float radius : {0.0F, 15.0F, 90.0F, 330.0F}) {
      const CarMap::Place centre = somewhere();
      std::vector<std::uint32_t> expected, found;
      for (const CarMap::PlacedCar& car : cars) {
        if (car.index != CarMap::kEmpty &&
            distance(wire::position_of({car.place}), wire::position_of({centre})) <= radius)
          expected.push_back(car.index);
      }
      for (const CarMap::NearCar& car : map.near(centre, radius, room)) found.push_back(car.index);
      std::ranges::sort(found);
      ASSERT_EQ(found, expected) << round << ' ' << radius;
      total += found.size();
    }
  }
  EXPECT_GT(total, 10'000U);
}

}  // namespace
}  // namespace pileup::replication
