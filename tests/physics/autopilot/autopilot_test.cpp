#include "pileup/physics/autopilot.h"

#include <gtest/gtest.h>

#include <deque>
#include <limits>
#include <utility>

#include "pileup/physics/world.h"

namespace pileup {
namespace {

void add_quad(Level& level, Position corner, Vec3 u, Vec3 v) {
  Mesh& mesh = level.mesh;
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {corner, corner + u, corner + u + v, corner + v});
  mesh.triangles.push_back({{first, first + 1, first + 2}});
  mesh.triangles.push_back({{first, first + 2, first + 3}});
}

Level slab(float size) {
  Level level;
  add_quad(level, {-size / 2, 0, -size / 2}, {size, 0, 0}, {0, 0, size});
  return level;
}

/// Two straights of 300 m and two hairpins, 10 m wide. It starts at the origin, facing +Z.
Level paperclip(float grip = 1) {
  constexpr float kRadius = 18;
  Level level = slab(2000);
  level.mesh.materials[0].grip = grip;
  level.route.points.push_back({{}, 5, 5});
  for (int i = 0; i < 50; ++i) {
    const int end = i / 25;
    const Vec3 spoke = heading_direction(kPi * (static_cast<float>(i - end) / 24 - 0.5F)) * kRadius;
    level.route.points.push_back({Position{kRadius, 0, end == 0 ? 300.0 : 0.0} + spoke, 5, 5});
  }
  return level;
}

/// Autopilots that drive as bots do: 20 times a second, from what was so a while ago.
class Outing {
 public:
  explicit Outing(const Level& level, int delay_ticks = 0)
      : ground_(std::make_shared<const Ground>(level.mesh)),
        delay_ticks_(delay_ticks),
        map(level, ground_),
        world(level, {}, ground_) {}

  CarId park(Spawn spawn, std::uint32_t spec = 0) {
    const CarId car = world.cars().add({.spec = spec, .spawn = spawn});
    world.cars().set_controls(car, {.brake = 1});
    return car;
  }
  CarId add(Spawn spawn, std::uint32_t spec = 0, DrivingStyle style = DrivingStyle::kRace) {
    const CarId car = park(spawn, spec);
    pilots_.emplace_back(car, Autopilot(map, world.cars().specs()[spec], car.index, style));
    return car;
  }
  Autopilot& pilot(std::size_t index = 0) { return pilots_[index].second; }
  CarMotion motion(CarId car) const { return world.cars().motion(car); }

  void step() {
    auto& now = past_.emplace_back();
    for (const CarId car : world.cars().all()) now.push_back(motion(car));
    if (std::ssize(past_) > delay_ticks_ + 1) past_.pop_front();
    for (auto& [car, pilot] : pilots_) {
      if (world.tick() % 3 != 0) break;
      std::vector<CarMotion> others = past_.front();
      const CarMotion self = others[car.index];
      others.erase(others.begin() + car.index);
      if (pilot.wants_look()) pilot.look(self, others);
      world.cars().set_controls(car,
                                pilot.drive(self, 0.05F, static_cast<float>(delay_ticks_) / 60));
    }
    world.step();
    for (const Contact& hit : world.contacts()) {
      if (hit.a.car && hit.b.car) hardest_hit = std::max(hardest_hit, hit.speed);
    }
  }
  void run(double seconds) {
    for (int tick = 0; tick < seconds * 60; ++tick) step();
  }

  /// Seconds for the first car to go once round, and how far it strays from the middle.
  std::pair<double, double> lap() {
    const CarId car = pilots_[0].first;
    const std::uint64_t start = world.tick();
    double widest = 0;
    float last = map.distance_along(motion(car).position);
    for (float done = 0; done < map.route_length() && world.tick() < start + 9000;) {
      step();
      const float along = map.distance_along(motion(car).position);
      done += std::remainder(along - std::exchange(last, along), map.route_length());
      const Vec3 off = motion(car).position - map.place(along).position;
      widest = std::max<double>(widest, length({off.x, 0, off.z}));
    }
    return {static_cast<double>(world.tick() - start) / 60, widest};
  }

 private:
  std::shared_ptr<const Ground> ground_;
  int delay_ticks_;

 public:
  RoadMap map;
  World world;
  float hardest_hit = 0;

 private:
  std::vector<std::pair<CarId, Autopilot>> pilots_;
  std::deque<std::vector<CarMotion>> past_;
};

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
    EXPECT_LT(widest, 3) << built_in_specs()[spec].name;
    EXPECT_GT(outing.motion(car).up.y, 0.9F) << built_in_specs()[spec].name;
  }
}

TEST(Autopilot, SlowsForIce) {
  Outing outing(paperclip(0.25F));
  outing.add({{0, 0, 10}});
  const auto [seconds, widest] = outing.lap();
  EXPECT_LT(seconds, 100);
  EXPECT_LT(widest, 4);
}

TEST(Autopilot, LapsAsFastFromStaleSnapshots) {
  Outing prompt(paperclip()), late(paperclip(), 15);
  prompt.add({{0, 0, 10}});
  late.add({{0, 0, 10}});
  const auto [seconds, widest] = late.lap();
  EXPECT_NEAR(seconds / prompt.lap().first, 1, 0.03);
  EXPECT_LT(widest, 3);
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
}  // namespace pileup
