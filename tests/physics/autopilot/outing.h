// Small levels, and autopilots to drive on them.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <utility>

#include "pileup/physics/autopilot.h"
#include "pileup/physics/world.h"

namespace pileup::outing {

inline void add_quad(Level& level, Position corner, Vec3 u, Vec3 v) {
  Mesh& mesh = level.mesh;
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  mesh.vertices.insert(mesh.vertices.end(), {corner, corner + u, corner + u + v, corner + v});
  mesh.triangles.push_back({{first, first + 1, first + 2}});
  mesh.triangles.push_back({{first, first + 2, first + 3}});
}

inline Level slab(float size) {
  Level level;
  add_quad(level, {-size / 2, 0, -size / 2}, {size, 0, 0}, {0, 0, size});
  return level;
}

/// Two straights of 300 m and two hairpins, 10 m wide. It starts at the origin, facing +Z.
inline Level paperclip(float grip = 1) {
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
  CarId add(Spawn spawn, std::uint32_t spec = 0, DrivingStyle style = DrivingStyle::kRace,
            Skill skill = Skill::kSteady) {
    const CarId car = park(spawn, spec);
    pilots_.emplace_back(car, Autopilot(map, world.cars().specs()[spec], car.index, style, skill));
    return car;
  }
  CarId add(Spawn spawn, Skill skill) { return add(spawn, 0, DrivingStyle::kRace, skill); }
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
      if (pilot.wants_look()) pilot.look(self, others, seen_props());
      world.cars().set_controls(car,
                                pilot.drive(self, 0.05F, static_cast<float>(delay_ticks_) / 60));
    }
    world.step();
    for (const Contact& hit : world.contacts()) {
      if (hit.a.car && hit.b.car) hardest_hit = std::max(hardest_hit, hit.speed);
      prop_hits += (hit.a.car && hit.b.prop) || (hit.a.prop && hit.b.car);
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
  std::vector<SeenProp> seen_props() const {
    std::vector<SeenProp> seen;
    for (const PropId id : world.props().all())
      seen.push_back(seen_prop(world.props().def(id), world.props().state(id)));
    return seen;
  }

  std::shared_ptr<const Ground> ground_;
  int delay_ticks_;

 public:
  RoadMap map;
  World world;
  float hardest_hit = 0;
  int prop_hits = 0;

 private:
  std::vector<std::pair<CarId, Autopilot>> pilots_;
  std::deque<std::vector<CarMotion>> past_;
};

}  // namespace pileup::outing
