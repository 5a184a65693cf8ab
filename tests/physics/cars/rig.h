// A world with one car under test, and the measures that the tests take of cars.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "grounds.h"
#include "pileup/physics/world.h"

namespace pileup::proving {

inline constexpr float kDegree = kPi / 180;
inline constexpr float kHundredKmh = 100 / 3.6F;

inline CarSpec kind_called(std::string_view name) {
  return *std::ranges::find(built_in_specs(), name, &CarSpec::name);
}

struct Start {
  CarSpec spec;
  Spawn spawn;
  float speed = 0;  ///< Along the heading.
  int tick_rate = 60;
  int loose_parts = 0;
};

struct CarRig {
  explicit CarRig(const Mesh& mesh = flat(), const Start& start = {})
      : world(ground_of(mesh), {.tick_rate = start.tick_rate, .loose_parts = start.loose_parts}),
        cars(world.cars()),
        car(add(start)) {}

  CarId add(const Start& start) {
    return cars.add({.spec = cars.add_spec(start.spec),
                     .spawn = start.spawn,
                     .velocity = heading_direction(start.spawn.heading) * start.speed});
  }

  /// Returns the seconds that passed before `done`, which is asked after every tick.
  float run_until(const Controls& controls, float limit_s, const std::function<bool()>& done) {
    cars.set_controls(car, controls);
    const auto rate = static_cast<float>(world.tick_rate());
    int ticks = 0;
    do {
      world.step();
    } while (static_cast<float>(++ticks) < limit_s * rate && !done());
    return static_cast<float>(ticks) / rate;
  }
  void run(
      const Controls& controls, float seconds, const std::function<void()>& each_tick = [] {}) {
    run_until(controls, seconds, [&] { return each_tick(), false; });
  }
  /// Steers while the throttle keeps the speed.
  void corner(
      float steer, float wanted_speed, float seconds,
      const std::function<void()>& each_tick = [] {}) {
    run({0, steer}, seconds, [&] {
      cars.set_controls(car, {wanted_speed - speed(), steer});
      each_tick();
    });
  }

  CarMotion motion() const { return cars.motion(car); }
  Position position() const { return motion().position; }
  float speed() const { return length(motion().velocity); }
  float heading() const { return heading_of(motion().forward); }
  /// The angle between where it points and where it goes.
  float slip() const {
    return std::acos(std::min(1.0F, dot(normalised(motion().velocity), motion().forward)));
  }
  /// Across its path, in g, over the next half second.
  float cornering() {
    const Vec3 before = motion().velocity;
    run(cars.controls(car), 0.5F);
    const Vec3 after = motion().velocity;
    return std::asin(length(cross(normalised(before), normalised(after)))) *
           (length(before) + length(after)) / kGravity;
  }

  World world;
  Cars& cars;
  CarId car;
};

/// The worst line's error, as a share of its rest length.
inline float strain(const Cars& cars, CarId car) {
  const CarSpec& spec = cars.specs()[cars.spec_index(car)];
  const CarPoints points = cars.points(car), rest = rest_points(spec), dents = cars.dents(car);
  float worst = 0;
  for (int a = 0; a < 8; ++a) {
    for (int b = 0; b < a; ++b) {
      worst = std::max(worst, std::abs(length(points[a] - points[b]) /
                                           length(rest[a] + dents[a] - rest[b] - dents[b]) -
                                       1));
    }
  }
  return worst;
}

/// Whether every corner still turns the right way.
inline bool is_right_side_out(const CarPoints& p) {
  for (int i = 0; i < 8; ++i) {
    const Vec3 left = p[i & ~1] - p[i | 1], forward = p[i & ~2] - p[i | 2],
               up = p[i | 4] - p[i & ~4];
    if (dot(cross(forward, left), up) <= 0) return false;
  }
  return true;
}

/// How deep two cars' points reach into each other, along the best of their own axes.
inline float overlap(const Cars& cars, CarId a, CarId b) {
  const CarMotion of_a = cars.motion(a), of_b = cars.motion(b);
  if (distance(of_a.position, of_b.position) > 7) return 0;
  const CarPoints points_a = cars.points(a), points_b = cars.points(b);
  float least = 1e9F;
  const auto try_axis = [&](Vec3 axis) {
    const auto along = [&](Vec3 point) { return dot(point, axis); };
    const auto [low_a, high_a] = std::ranges::minmax(points_a, {}, along);
    const auto [low_b, high_b] = std::ranges::minmax(points_b, {}, along);
    const Vec3 apart = of_b.position - of_a.position;
    least = std::min({least, along(high_a - low_b - apart), along(high_b + apart - low_a)});
  };
  for (const CarMotion& car : {of_a, of_b}) {
    for (const Vec3 axis : {car.forward, car.up, cross(car.up, car.forward)}) try_axis(axis);
  }
  return std::max(least, 0.0F);
}

struct Totals {
  Vec3 momentum, angular_momentum;  ///< The second is the sum of each car's about its own centre.
  float energy = 0;                 ///< Kinetic and gravitational.
};

inline Totals totals(const Cars& cars) {
  Totals sum;
  for (const CarId car : cars.all()) {
    const CarSpec& spec = cars.specs()[cars.spec_index(car)];
    const CarState state = cars.state(car);
    for (int i = 0; i < 8; ++i) {
      const float mass = spec.mass * (i < 4 ? spec.bottom_mass : 1 - spec.bottom_mass) / 4;
      sum.momentum += state.velocities[i] * mass;
      sum.angular_momentum += cross(state.points[i], state.velocities[i]) * mass;
      sum.energy += mass * (length_squared(state.velocities[i]) / 2 +
                            kGravity * static_cast<float>(state.position.y));
    }
  }
  return sum;
}

#define EXPECT_BETWEEN(value, low, high) \
  do {                                   \
    const double measured = (value);     \
    EXPECT_GE(measured, low) << #value;  \
    EXPECT_LE(measured, high) << #value; \
  } while (false)

}  // namespace pileup::proving
