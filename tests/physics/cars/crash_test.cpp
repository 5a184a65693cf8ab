#include "rig.h"

namespace pileup::proving {
namespace {

/// With neither drag nor tyres, so that only the crash changes momentum.
const CarSpec kSlippery{.grip = 0, .downforce_front = 0, .downforce_rear = 0, .drag = 0};

CarSpec weighing(float mass) {
  CarSpec spec = kSlippery;
  spec.mass = mass;
  return spec;
}

double farthest_z(const CarRig& rig) {
  return rig.position().z + std::ranges::max(rig.cars.points(rig.car), {}, &Vec3::z).z;
}

void hit_a_wall(const CarSpec& spec, float speed, float degrees, bool reversed) {
  SCOPED_TRACE(::testing::Message()
               << spec.name << ' ' << speed << " m/s, " << degrees << " degrees");
  Mesh mesh = flat();
  add_wall(mesh, reversed ? 3000 : -3000, 0, reversed ? -3000 : 3000, 0, 60);
  CarRig rig(mesh, {spec, {{0, 0, -4.3}, (90 - degrees) * kDegree}, speed});
  const float energy = totals(rig.cars).energy;
  bool hit = false;
  rig.run({}, 2, [&] {
    hit |= !rig.world.contacts().empty();
    ASSERT_LT(farthest_z(rig), 0);
    ASSERT_LE(totals(rig.cars).energy, energy * 1.001F);
  });
  rig.run({.brake = 1}, 12);
  EXPECT_TRUE(hit);
  EXPECT_TRUE(is_right_side_out(rig.cars.points(rig.car)));
  EXPECT_EQ(rig.cars.resets(rig.car), 0U);

  const Position stopped = rig.position();
  rig.run({.throttle = rig.motion().forward.z > 0 ? -1.0F : 1.0F}, 4);
  EXPECT_GT(distance(rig.position(), stopped), spec.dents ? 5 : 10) << "a wreck only crawls";
}

/// Runs a crash of two cars, and checks what every crash must keep.
void crash(CarRig& rig, CarId other) {
  const Totals before = totals(rig.cars);
  float scale = 0;
  for (const CarId car : rig.cars.all())
    scale +=
        rig.cars.specs()[rig.cars.spec_index(car)].mass * length(rig.cars.motion(car).velocity);
  int hits = 0;
  rig.run({}, 1, [&] {
    hits += static_cast<int>(rig.world.contacts().size());
    ASSERT_LT(overlap(rig.cars, rig.car, other), 0.25F);
  });
  const Totals after = totals(rig.cars);
  const Vec3 change = after.momentum - before.momentum;
  EXPECT_GT(hits, 0);
  EXPECT_LT(std::hypot(change.x, change.z), 0.02F * scale);
  EXPECT_LT(after.energy, before.energy);
  for (const CarId car : rig.cars.all()) EXPECT_TRUE(is_right_side_out(rig.cars.points(car)));
}

}  // namespace

TEST(Crash, ThinWallsHold) {
  for (const float speed : {30.0F, 60.0F, 100.0F}) {
    for (const float degrees : {10.0F, 45.0F, 90.0F}) {
      for (const bool reversed : {false, true}) hit_a_wall({}, speed, degrees, reversed);
      for (const char* kind : {"classic", "wobbly", "racer"})
        hit_a_wall(kind_called(kind), speed, degrees, false);
    }
  }
}

TEST(Crash, ThinPoleBetweenTwoPointsStopsTheCar) {
  Mesh mesh = flat();
  add_wall(mesh, -0.05, 0, 0.05, 0, 8);
  add_wall(mesh, 0.05, 0, 0, 0.1, 8);
  add_wall(mesh, 0, 0.1, -0.05, 0, 8);
  for (const float speed : {2.0F, 30.0F, 100.0F}) {
    for (const bool sideways : {false, true}) {
      CarRig rig(mesh, {kSlippery});
      const Quat facing = rotation_about({0, 1, 0}, sideways ? kPi / 2 : 0);
      rig.cars.set_state(rig.car, rigid_car_state({}, {{0, 0.75, -3.1}, facing}, {0, 0, speed}));
      rig.run({}, 1.5F, [&] { ASSERT_LT(rig.position().z, sideways ? -0.6 : -1.25) << speed; });
      EXPECT_LT(rig.motion().velocity.z, 0.2F) << speed;
    }
  }
}

TEST(Crash, ScrapingAlongWallPanelsDoesNotSnag) {
  Mesh mesh = flat();
  for (int i = -2; i < 100; ++i) add_wall(mesh, 2, i * 3, 2, i * 3 + 2.999, 1);
  CarRig rig(mesh, {.spawn = {{}, 5 * kDegree}, .speed = 40});
  rig.run({1, -0.2F}, 4, [&] { ASSERT_GT(rig.speed(), 36); });
  EXPECT_BETWEEN(rig.position().x, 0.5, 1.15);
}

TEST(Crash, HeadOn) {
  for (const double offset : {0.0, 0.7, 1.5}) {
    for (const double apart : {10.0, 10.6, 11.2}) {
      SCOPED_TRACE(::testing::Message() << offset << ' ' << apart);
      CarRig rig(flat(), {kSlippery, {}, 50});
      const CarId other = rig.add({kSlippery, {{offset, 0, apart}, kPi}, 50});
      crash(rig, other);
      EXPECT_GT(rig.cars.damage(rig.car), 0.2F);
      if (offset > 0) continue;
      EXPECT_LT(rig.position().z, rig.cars.motion(other).position.z - 3);
      EXPECT_BETWEEN(rig.motion().velocity.z, -10, 0);
    }
  }
}

TEST(Crash, SideOn) {
  CarRig rig(flat(), {kSlippery, {}, 50});
  const CarId other = rig.add({kSlippery, {{0.3, 0, 9}, kPi / 2}});
  crash(rig, other);
  EXPECT_BETWEEN(rig.cars.motion(other).velocity.z, 22, 32);
}

TEST(Crash, HeavyCarShovesALightOneNoseToTail) {
  CarRig rig(flat(), {weighing(6000), {}, 30});
  const CarId light = rig.add({weighing(600), {{0, 0, 9}}});
  crash(rig, light);
  EXPECT_GT(rig.speed(), 26);
  EXPECT_GE(rig.cars.motion(light).velocity.z, rig.speed());
  EXPECT_GT(rig.cars.damage(light), rig.cars.damage(rig.car));
}

TEST(Crash, CarsThatPassCloseDoNotTouch) {
  CarRig rig(flat(), {.speed = 60});
  rig.add({{}, {{1.9, 0, 21}, kPi}, 60});
  rig.run({}, 1, [&] { ASSERT_TRUE(rig.world.contacts().empty()); });
  EXPECT_GT(rig.speed(), 55);
}

TEST(Crash, StackedCarsRestOnEachOther) {
  for (const bool on_its_roof : {false, true}) {
    CarRig rig;
    const CarId upper = rig.add({.spawn = {{0, 3, 0}}});
    if (on_its_roof)
      rig.cars.set_state(upper,
                         rigid_car_state({}, {{0.1, 3, 0.2}, rotation_about({0, 0, 1}, kPi)}));
    rig.cars.set_controls(upper, {.brake = 1});
    const float energy = totals(rig.cars).energy;
    rig.run({.brake = 1}, 8, [&] { ASSERT_LT(overlap(rig.cars, rig.car, upper), 0.1F); });
    EXPECT_LT(totals(rig.cars).energy, energy);
    EXPECT_BETWEEN(rig.cars.motion(upper).position.y, 2.1, 2.3);
    EXPECT_LT(length(rig.cars.motion(upper).velocity), 0.02F);
    EXPECT_LT(rig.position().y, 0.69) << "the lower car's springs bear the load";
    EXPECT_EQ(rig.cars.grounded_wheels(upper), on_its_roof ? 0U : 15U);
  }
}

TEST(Crash, GhostsAndFilteredCarsPassThrough) {
  for (const bool ghost : {false, true}) {
    CarRig rig(flat(), {.speed = 10});
    const CarId other = rig.add({.spawn = {{0, 0, 9}}});
    rig.cars.set_ghost(other, ghost);
    rig.cars.set_filter(rig.car, {1, 0xFFFFFFFF});
    rig.cars.set_filter(other, {1, ghost ? 1U : 2U});
    rig.run_until({}, 2, [&] { return rig.position().z > 8; });
    EXPECT_TRUE(rig.cars.overlaps_another(rig.car));
    rig.run({}, 1);
    EXPECT_FALSE(rig.cars.overlaps_another(rig.car));
    EXPECT_LT(length(rig.cars.motion(other).velocity), 0.01F);
  }
}

TEST(Crash, DerbyOverlapsDoNotLast) {
  Mesh mesh = terrain_mesh(32, 4, rolling);
  add_fence(mesh, 60);
  World world(ground_of(mesh));
  Cars& cars = world.cars();
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 16; ++column) {
      const double x = (column - 7.5) * 7, z = (row - 7.5) * 7;
      cars.add({.spawn = {{x, rolling(x, z), z}, heading_of(Position{} - Position{x, 0, z})}});
    }
  }
  constexpr int kEvery = 5;
  std::vector<int> lasted(std::size_t{256} * 256);
  std::vector<CarId> near;
  for (int tick = 0; tick < 900; ++tick) {
    for (const CarId car : cars.all()) {
      const CarMotion own = cars.motion(car);
      const Vec3 to_middle = Position{} - own.position;
      cars.set_controls(car, {0.5F, -std::atan2(dot(to_middle, cross(own.up, own.forward)),
                                                dot(to_middle, own.forward)) /
                                        0.52F});
      if (tick % kEvery != 0) continue;
      cars.near(own.position, 5, near);
      for (const CarId other : near) {
        int& ticks = lasted[car.index * 256 + other.index];
        ticks = other.index > car.index && overlap(cars, car, other) > 0.15F ? ticks + kEvery : 0;
        ASSERT_LT(ticks, 30 - kEvery) << "at tick " << tick;
      }
    }
    world.step();
  }
  EXPECT_GT(cars.touching_pairs(), 200U);
}

TEST(Crash, DamageAndSpecCanBeSetOnTheMove) {
  CarRig rig(flat(), {.speed = 20});
  for (const float damage : {0.3F, 1.0F, 0.0F}) {
    rig.cars.set_damage(rig.car, damage);
    EXPECT_NEAR(rig.cars.damage(rig.car), damage, 0.01);
    rig.run({}, 0.2F, [&] { ASSERT_LT(std::abs(rig.motion().velocity.y), 0.5); });
  }
  for (std::uint32_t spec = 0; spec < rig.cars.specs().size(); ++spec) {
    const float speed = rig.speed();
    rig.cars.change_spec(rig.car, spec);
    EXPECT_EQ(rig.cars.spec_index(rig.car), spec);
    EXPECT_NEAR(rig.speed(), speed, 0.01);
    rig.run({}, 0.2F, [&] { ASSERT_LT(std::abs(rig.motion().velocity.y), 1) << spec; });
  }
}

TEST(Crash, DentsAddUpWithinABoundAndCanBeRepaired) {
  Mesh mesh = flat();
  add_wall(mesh, -50, 5, 50, 5);
  CarRig rig(mesh);
  const auto ram = [&](float speed) {
    rig.cars.reset(rig.car, {});
    rig.cars.apply_impulse(rig.car, {0, 0, speed * CarSpec{}.mass});
    rig.run({}, 2);
    return rig.cars.damage(rig.car);
  };
  EXPECT_EQ(ram(3), 0);
  const float once = ram(12);
  EXPECT_GT(once, 0.05F);
  EXPECT_BETWEEN(ram(12) / once, 1.5, 2.5);
  for (int i = 0; i < 3; ++i) EXPECT_LE(ram(80), 1);
  EXPECT_NEAR(rig.cars.dents(rig.car)[0].z, -1.4, 1e-6);
  EXPECT_LT(length(rig.cars.dents(rig.car)[2]), 0.05F);
  EXPECT_LT(strain(rig.cars, rig.car), 0.01F);

  rig.cars.repair(rig.car);
  rig.run({}, 1, [&] { ASSERT_LT(farthest_z(rig), 5); });
  EXPECT_EQ(rig.cars.damage(rig.car), 0);
  EXPECT_LT(strain(rig.cars, rig.car), 0.01F);
}

TEST(Crash, ContactSaysWhoWhereAndHowHard) {
  CarRig rig(flat(), {kSlippery, {}, 20});
  const CarId other = rig.add({kSlippery, {{0, 0, 10}}});
  std::vector<Contact> contacts;
  rig.run({}, 1, [&] {
    contacts.insert(contacts.end(), rig.world.contacts().begin(), rig.world.contacts().end());
  });
  ASSERT_EQ(contacts.size(), 1U);
  const Contact& hit = contacts[0];
  EXPECT_EQ(hit.a, rig.car);
  EXPECT_EQ(hit.b, other);
  EXPECT_NEAR(hit.position.z, 8, 0.4);
  EXPECT_NEAR(hit.normal.z, -1, 0.01);
  EXPECT_NEAR(hit.speed, 20, 0.1);
  EXPECT_NEAR(hit.speed_a, 20, 0.1);
  EXPECT_NEAR(hit.impulse, 1200 * 10, 600);
}

}  // namespace pileup::proving
