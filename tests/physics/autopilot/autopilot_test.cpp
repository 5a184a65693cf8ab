#include <limits>

#include "outing.h"

namespace pileup::outing {
namespace {

/// Metres from the middle of the paperclip to that of a car at its edge.
constexpr double kWheelsOnTheRoad = 4.2;

TEST(RoadMap, MeasuresAlongTheRouteAndAcrossIt) {
  const Outing outing(paperclip());
  EXPECT_NEAR(outing.map.route_length(), 600 + 36 * kPi, 0.5);
  EXPECT_NEAR(outing.map.distance_along({3, 1, 123.4}), 123.4, 0.05);
  EXPECT_NEAR(outing.map.distance_along({35, 1, 200}), 400 + 18 * kPi, 0.3);
  const Spawn right = outing.map.place(100 - outing.map.route_length(), 1);
  EXPECT_LT(distance(right.position, {-5, 0, 100}), 0.05);
  EXPECT_NEAR(right.heading, 0, 1e-3);
  EXPECT_EQ(Outing(slab(10)).map.route_length(), 0);
}

TEST(Autopilot, KeepsEveryKindOfCarOnTheRoad) {
  for (std::uint32_t spec = 0; spec < built_in_specs().size(); ++spec) {
    Outing outing(paperclip());
    const CarId car = outing.add({{0, 0, 10}}, spec);
    const auto [seconds, widest] = outing.lap();
    EXPECT_LT(seconds, 55) << built_in_specs()[spec].name;
    EXPECT_LT(widest, kWheelsOnTheRoad) << built_in_specs()[spec].name;
    EXPECT_GT(outing.motion(car).up.y, 0.9F) << built_in_specs()[spec].name;
  }
}

TEST(Autopilot, SlowsForIce) {
  Outing outing(paperclip(0.25F));
  outing.add({{0, 0, 10}});
  const auto [seconds, widest] = outing.lap();
  EXPECT_LT(seconds, 100);
  EXPECT_LT(widest, kWheelsOnTheRoad);
}

TEST(Autopilot, LapsAsFastFromStaleSnapshots) {
  Outing prompt(paperclip()), late(paperclip(), 15);
  prompt.add({{0, 0, 10}});
  late.add({{0, 0, 10}});
  const auto [seconds, widest] = late.lap();
  EXPECT_NEAR(seconds / prompt.lap().first, 1, 0.03);
  EXPECT_LT(widest, kWheelsOnTheRoad);
}

TEST(Autopilot, PassesWrecksWithoutTouchingThem) {
  Outing outing(paperclip());
  outing.add({{0, 0, 10}});
  outing.park({{0, 0, 18}});
  outing.park({{0, 0, 200}, 1});
  outing.park({{36, 0, 120}});
  outing.park({{39, 0, 120}});
  EXPECT_LT(outing.lap().first, 60);
  EXPECT_EQ(outing.hardest_hit, 0);
}

TEST(Autopilot, SteersRoundWallsAndFixedPropsOnItsRoute) {
  const double clear_lap = [] {
    Outing outing(paperclip());
    outing.add({});
    return outing.lap().first;
  }();
  Level level = paperclip();
  add_quad(level, {-1.5, 0, 120}, {3, 0, 0}, {0, 1.5, 0});
  for (const Position place : {Position{-2.5, 0.5, 200}, {38.5, 0.5, 160}, {33.5, 0.5, 120}})
    level.props.push_back(
        {{.shapes = {{.size = {5, 1, 1}}}, .motion = Motion::kFixed, .pose = {place}}});
  Outing outing(level);
  const CarId car = outing.add({});
  EXPECT_LT(outing.lap().first, 1.35 * clear_lap);
  EXPECT_EQ(outing.world.cars().damage(car), 0);
}

TEST(Autopilot, OvertakesASlowerCar) {
  Level level = paperclip();
  level.specs.push_back({.name = "slow", .power = 12'000});
  Outing outing(level);
  const CarId fast = outing.add({{0, 0, 10}});
  const CarId slow = outing.add({{0, 0, 50}}, static_cast<std::uint32_t>(level.specs.size() - 1));
  outing.run(13);
  EXPECT_GT(outing.map.distance_along(outing.motion(fast).position),
            outing.map.distance_along(outing.motion(slow).position) + 20);
  EXPECT_EQ(outing.hardest_hit, 0);
}

TEST(Autopilot, BacksAwayFromAWallAndTurnsRound) {
  for (const float heading : {kPi / 2, kPi, -2.3F}) {
    Level level = paperclip();
    for (const double x : {-6, 6}) add_quad(level, {x, 0, 20}, {0, 2, 0}, {0, 0, 260});
    Outing outing(level);
    const CarId car = outing.add({{3, 0, 100}, heading});
    outing.run(17);
    EXPECT_GT(outing.map.distance_along(outing.motion(car).position), 130) << heading;
    EXPECT_FALSE(outing.pilot().wants_reset());
  }
}

TEST(Autopilot, AsksForAResetWhenBoxedInAndCarriesOnAfterIt) {
  Level level = paperclip();
  for (const double side : {-1, 1}) {
    add_quad(level, {1.5 * side, 0, 97}, {0, 2, 0}, {0, 0, 6});
    add_quad(level, {-1.5, 0, 100 + 3 * side}, {0, 2, 0}, {3, 0, 0});
  }
  Outing outing(level);
  const CarId car = outing.add({{0, 0, 100}});
  outing.run(15);
  EXPECT_TRUE(outing.pilot().wants_reset());
  outing.world.cars().reset(car, outing.map.place(400));
  outing.run(4);
  EXPECT_FALSE(outing.pilot().wants_reset());
  EXPECT_GT(outing.map.distance_along(outing.motion(car).position), 425);
}

TEST(Autopilot, RoamsWithoutFallingOffOrHittingMuch) {
  for (const float size : {30.0F, 120.0F}) {
    Outing outing(slab(size));
    const int count = size > 100 ? 12 : 1;
    for (int i = 0; i < count; ++i)
      outing.add({{8.0 * (i % 4), 0, 10.0 * (i - i % 4) / 4}, static_cast<float>(i)});
    double speeds = 0;
    for (int second = 0; second < 90; ++second) {
      outing.run(1);
      for (const CarId car : outing.world.cars().all()) {
        ASSERT_GT(outing.motion(car).position.y, 0) << size << " m, after " << second << " s";
        speeds += length(outing.motion(car).velocity);
      }
    }
    EXPECT_GT(speeds / 90 / count, size > 100 ? 6 : 3) << size;
  }
}

TEST(Autopilot, RoamsRoundPropsAndKeepsOutOfDeadEnds) {
  // A yard, with a lane that is too narrow to turn in.
  Level level = slab(44);
  add_quad(level, {-3.5, 0, 22}, {7, 0, 0}, {0, 0, 90});
  level.spawns = {{{0, 0, -10}}};
  level.props.push_back({{.shapes = {{.size = {2, 1, 2}}}, .pose = {{0, 0.5, 4}}}});
  Outing outing(level);
  EXPECT_TRUE(outing.map.leads_on({{0, 0, 0}}));
  EXPECT_FALSE(outing.map.leads_on({{0, 0, 30}}));
  EXPECT_TRUE(outing.map.leads_on({{0, 0, 80}, kPi}));
  const CarId car = outing.add(level.spawns[0]);
  outing.run(3);
  for (int second = 0; second < 60; ++second) {
    outing.run(1);
    ASSERT_LT(outing.motion(car).position.z, 23) << second;
    ASSERT_GT(dot(outing.motion(car).velocity, outing.motion(car).forward), 1) << second;
  }
  EXPECT_EQ(outing.prop_hits, 0);
}

TEST(RoadMap, SeesWallsAndStoreysOnAnyScaleOfGround) {
  for (const float size : {100.0F, 900.0F}) {
    // A pen too small to turn in, under a deck that has room.
    Level level = slab(size);
    for (const double side : {-5, 5}) {
      add_quad(level, {side, 0, -5}, {0, 1, 0}, {0, 0, 10});
      add_quad(level, {-5, 0, side}, {0, 1, 0}, {10, 0, 0});
    }
    add_quad(level, {-20, 3, -20}, {40, 0, 0}, {0, 0, 40});
    level.spawns = {{{0, 0, 0}}, {{0, 3, 0}}, {{12, 0, 0}}};
    const Outing outing(level);
    EXPECT_FALSE(outing.map.leads_on(level.spawns[0])) << size;
    EXPECT_TRUE(outing.map.leads_on(level.spawns[1])) << size;
    EXPECT_TRUE(outing.map.leads_on(level.spawns[2])) << size;
    EXPECT_FALSE(outing.map.leads_on({{0, 3, 17}})) << size;
  }
}

TEST(Autopilot, RamsIdlesAndChasesAsTold) {
  Outing outing(slab(300));
  outing.add({{0, 0, 0}}, 0, DrivingStyle::kRam);
  const CarId idler = outing.add({{40, 0, -30}}, 0, DrivingStyle::kIdle);
  outing.run(2);
  EXPECT_LT(length(outing.motion(idler).velocity), 0.01F);
  outing.run(8);
  EXPECT_GT(outing.hardest_hit, 10);

  outing.pilot(0).chase(Position{100, 0, -100});  // Or it would ram the other on its way.
  outing.pilot(1).chase(Position{-60, 0, 60});
  double nearest = 1e9;
  for (int tick = 0; tick < 1200; ++tick) {
    outing.step();
    nearest = std::min(nearest, distance(outing.motion(idler).position, {-60, 0.7, 60}));
  }
  EXPECT_LT(nearest, 2);
}

TEST(Autopilot, BrakesWhenWhatItSeesIsNonsense) {
  Outing outing(paperclip());
  outing.add({{0, 0, 10}});
  outing.run(1);
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const CarMotion bad[] = {{.position = {nan, 0, 0}},
                           {.position = {0, 1, 20}, .velocity = {0, 0, nan}},
                           {.position = {0, 1, 20}, .velocity = {1e30F, 0, 1e30F}}};
  for (const CarMotion& motion : bad)
    EXPECT_EQ(outing.pilot().drive(motion, 0.05F), Controls{.brake = 1});
  outing.pilot().look(outing.motion(outing.world.cars().all()[0]), bad);
  EXPECT_LT(outing.lap().first, 55);
}

}  // namespace
}  // namespace pileup::outing
