#include <limits>

#include "dice.h"
#include "pileup/physics/error.h"
#include "pinned_scene.h"
#include "rig.h"

namespace pileup::proving {
namespace {

/// Mostly near the default, with some numbers anywhere in their range.
CarSpec random_kind(Dice& dice) {
  CarSpec spec{.size = {dice.between(1, 3), dice.between(0.6F, 2.5F), dice.between(2, 7)},
               .iterations = static_cast<int>(dice.between(2, 8)),
               .drive = static_cast<Drive>(static_cast<int>(dice.between(0, 2.99F))),
               .turn_in_place = dice.chance(0.2F),
               .stabiliser = dice.chance(0.5F),
               .dents = dice.chance(0.7F)};
  for (const CarNumber& number : car_numbers()) {
    float& value = spec.*number.value;
    value = dice.chance(0.15F)
                ? dice.between(number.min, number.max)
                : std::clamp(value * dice.between(0.7F, 1.4F), number.min, number.max);
  }
  spec.inertia = dice.between(0.995F, 1);
  spec.stiffness = std::max(spec.stiffness, 0.05F);
  return spec;
}

constexpr double kYardHalf = 40;

/// Hills, with walls and ramps strewn over them, inside a fence.
Mesh random_yard(Dice& dice) {
  const float height = dice.between(0, 3), wave = dice.between(4, 12);
  Mesh mesh = terrain_mesh(
      24, 4, [&](double x, double z) { return height * std::sin(x / wave) * std::cos(z / wave); });
  add_fence(mesh, kYardHalf);
  for (int i = 0; i < 12; ++i) {
    const Position foot{dice.between(-35, 35), -4, dice.between(-35, 35)};
    const Vec3 along = heading_direction(dice.between(0, 7)) * dice.between(0.1F, 15);
    const Vec3 rise =
        Vec3{0, dice.between(4, 9), 0} + normalised(cross(along, {0, 1, 0})) * dice.between(0, 12);
    add_quad(mesh, foot, foot + along, foot + along + rise, foot + rise);
  }
  return mesh;
}

void expect_no_point_went_through(const World& world, const CarState& state) {
  for (int i = 0; i < 8; ++i) {
    const Position to = state.position + state.points[i];
    ASSERT_LT(std::max(std::abs(to.x), std::abs(to.z)), kYardHalf) << "point " << i;
    ASSERT_TRUE(world.ground().cast_ray(to, {0, -1, 0}, 10000)) << "point " << i;
  }
}

}  // namespace

TEST(Robustness, RandomKindsOnRandomGround) {
  const char* more = std::getenv("PILEUP_SEEDS");
  const int seeds = more != nullptr ? std::atoi(more) : 12;
  for (int seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    World world(ground_of(random_yard(dice)), {.tick_rate = seed % 4 == 3 ? 30 : 60});
    Cars& cars = world.cars();

    for (int i = 0; i < 12; ++i) {
      const std::uint32_t kind = cars.add_spec(random_kind(dice));
      const auto spot = cars.free_spot({{}, dice.between(0, 7)}, kind);
      if (spot)
        cars.add({.spec = kind,
                  .spawn = *spot,
                  .velocity = heading_direction(spot->heading) * dice.between(0, 80)});
    }

    std::vector<int> ticks_inside_out(cars.all().size());
    constexpr int kCoastingTicks = 90;
    const float energy = totals(cars).energy;
    for (int tick = 0; tick < 600; ++tick) {
      for (const CarId car : cars.all()) {
        if (tick >= kCoastingTicks && dice.chance(0.03F))
          cars.set_controls(car, {dice.between(-1, 3), dice.between(-1.5F, 1.5F),
                                  dice.between(-3, 1), dice.chance(0.1F)});
      }
      world.step();
      if (tick < kCoastingTicks) {
        EXPECT_LE(totals(cars).energy, energy + 0.02F * std::abs(energy));
      }
      for (const CarId car : cars.all()) {
        const CarState after = cars.state(car);
        expect_no_point_went_through(world, after);
        int& inside_out = ticks_inside_out[car.index];
        inside_out = is_right_side_out(after.points) ? 0 : inside_out + 1;
        EXPECT_LT(inside_out, 30);
        EXPECT_EQ(cars.resets(car), 0U);
        EXPECT_BETWEEN(cars.damage(car), 0, 1);
        ASSERT_FALSE(HasFailure()) << "seed " << seed << ", tick " << tick << ", car " << car.index;
      }
    }
  }
}

TEST(Robustness, HashIsPinnedForEveryInstructionSetAndThreadCount) {
  EXPECT_EQ(instruction_sets().back(), "scalar");
  for (const std::string& simd : instruction_sets())
    EXPECT_EQ(run_pinned_scene({.simd = simd}), kPinnedHash) << simd;
  EXPECT_EQ(run_pinned_scene({.threads = 2}), kPinnedHash);
}

TEST(Robustness, ManySeparatePileUpsComeOutAlikeOnAnyThreadCount) {
  constexpr int kPiles = 400;
  const auto crash = [](int threads) {
    World world(ground_of(flat()), {.threads = threads});
    // Each pile's cars lie far apart in the order of ids, and so in the solver's lists.
    for (int place = -1; place <= 1; ++place) {
      for (int pile = 0; pile < kPiles; ++pile) {
        const int row = pile / 20;
        world.cars().add({.spawn = {{pile % 20 * 10.0, 0, row * 20.0 + place * 5.0}},
                          .velocity = {0, 0, static_cast<float>(-place * (8 + pile % 5))}});
      }
    }
    std::vector<std::pair<std::uint32_t, std::uint32_t>> hits;
    for (int tick = 0; tick < 20; ++tick) {
      world.step();
      for (const Contact& hit : world.contacts())
        hits.emplace_back(hit.a.car.index, hit.b.car.index);
    }
    EXPECT_GE(hits.size(), 2U * kPiles);
    for (const CarId car : world.cars().all())
      EXPECT_LT(length(world.cars().motion(car).velocity), 4) << car.index;
    return std::pair(world.hash(), hits);
  };
  EXPECT_EQ(crash(3), crash(1));
}

TEST(Robustness, BadNumbersAreRefusedAtEveryEntrance) {
  CarRig rig;
  Cars& cars = rig.cars;
  const std::uint64_t hash = rig.world.hash();
  for (const float bad :
       {std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(), -1e30F}) {
    for (const CarNumber& number : car_numbers()) {
      CarSpec spec;
      spec.*number.value = bad;
      EXPECT_THROW(cars.add_spec(spec), InputError) << number.key;
      EXPECT_THROW(cars.set_spec(0, spec), InputError) << number.key;
    }
    EXPECT_THROW(cars.add_spec({.size = {1, bad, 1}}), InputError);
    EXPECT_THROW(cars.add({.spawn = {{0, bad, 0}}}), InputError);
    EXPECT_THROW(cars.add({.spawn = {{}, bad}}), InputError);
    EXPECT_THROW(cars.add({.velocity = {bad, 0, 0}}), InputError);
    EXPECT_THROW(cars.reset(rig.car, {{bad, 0, 0}}), InputError);
    EXPECT_THROW(cars.free_spot({{bad, 0, 0}}, 0), InputError);
    EXPECT_THROW(cars.apply_impulse(rig.car, {0, 0, bad}), InputError);
    for (CarPoints CarState::*part : {&CarState::points, &CarState::velocities, &CarState::dents}) {
      CarState state = cars.state(rig.car);
      (state.*part)[5].y = bad;
      EXPECT_THROW(cars.set_state(rig.car, state), InputError);
    }
    Mesh mesh = flat();
    mesh.vertices[1].x = bad;
    EXPECT_THROW(ground_of(mesh), InputError);
  }
  EXPECT_THROW(cars.set_controls(rig.car, {.steer = std::numeric_limits<float>::quiet_NaN()}),
               InputError);
  EXPECT_THROW(cars.add({.spec = 99}), InputError);
  EXPECT_THROW(World(ground_of(flat()), {.simd = "abacus"}), InputError);
  EXPECT_EQ(rig.world.hash(), hash);
}

TEST(Robustness, StaleHandlesAreDetected) {
  CarRig rig;
  const CarId first = rig.cars.add({.name = "a", .spawn = {{9, 0, 0}}});
  EXPECT_EQ(rig.cars.find("a"), first);
  EXPECT_THROW(rig.cars.add({.name = "a"}), InputError);
  rig.cars.remove(first);
  const CarId second = rig.cars.add({.spawn = {{9, 0, 0}}});
  EXPECT_EQ(second.index, first.index);
  EXPECT_FALSE(rig.cars.contains(first));
  EXPECT_FALSE(rig.cars.find("a"));
  EXPECT_THROW(rig.cars.motion(first), InputError);
}

TEST(Robustness, CarThatLeavesTheWorldAloneIsReset) {
  CarRig rig(flat(), {.speed = 10}), twin(flat(), {.speed = 10});
  const CarId lost = rig.add({.spawn = {{50, 0, 0}}});
  rig.cars.set_state(lost, rigid_car_state({}, {{0, 5 - kWorldLimit, 0}, {}}, {0, -100, 0}));
  rig.run({}, 1);
  twin.run({}, 1);
  EXPECT_EQ(rig.cars.resets(lost), 1U);
  EXPECT_LT(distance(rig.cars.motion(lost).position, {50, 0.75, 0}), 0.05);
  EXPECT_EQ(rig.cars.state(rig.car), twin.cars.state(twin.car));
}

TEST(Robustness, MirroredCarIsTurnedRightSideOut) {
  CarRig rig;
  CarState state = rig.cars.state(rig.car);
  for (Vec3& point : state.points) point.x = -point.x;
  rig.cars.set_state(rig.car, state);
  rig.run({}, 0.2F);
  EXPECT_TRUE(is_right_side_out(rig.cars.points(rig.car)));
}

TEST(Robustness, RestoredStateRunsTheSame) {
  const Mesh mesh = terrain_mesh(60, 4, rolling);
  CarRig rig(mesh, {.speed = 20}), copy(mesh, {.spawn = {{0, 0, 30}}});
  rig.run({1, 0.4F}, 2);
  copy.cars.set_state(copy.car, rig.cars.state(rig.car));
  rig.run({1, -0.4F}, 1);
  copy.run({1, -0.4F}, 1);
  EXPECT_LT(distance(rig.position(), copy.position()), 0.001);
}

TEST(Placing, SpawnsNeverOverlap) {
  for (const int count : {10, 10000}) {
    World world(ground_of(flat()));
    Cars& cars = world.cars();
    for (int i = 0; i < count; ++i) {
      const auto kind = static_cast<std::uint32_t>(i % 3);
      cars.add({.spec = kind, .spawn = cars.free_spot({{5, 0, 5}, 0.4F}, kind).value()});
    }
    std::vector<CarId> near;
    for (const CarId car : cars.all()) {
      cars.near(cars.motion(car).position, 6, near);
      for (const CarId other : near) ASSERT_TRUE(other == car || overlap(cars, car, other) == 0);
    }
  }
}

TEST(Placing, FreeSpotsStayInsideWallsAndRunOut) {
  Mesh mesh = flat();
  add_fence(mesh, 9);
  World world(ground_of(mesh));
  Cars& cars = world.cars();
  while (const auto spot = cars.free_spot({}, 0)) {
    ASSERT_LT(std::max(std::abs(spot->position.x) + 0.9, std::abs(spot->position.z) + 2), 9);
    cars.add({.spawn = *spot});
  }
  EXPECT_EQ(cars.all().size(), 15U);
  EXPECT_FALSE(cars.has_room({}, 0));
  EXPECT_TRUE(cars.has_room({}, 0, cars.all()[0]));
  EXPECT_FALSE(cars.has_room({{7000, 0, 0}}, 0));
}

TEST(Placing, CarOnItsRoofStaysThereUntilReset) {
  CarRig rig;
  rig.cars.set_state(rig.car, rigid_car_state({}, {{0, 1, 0}, rotation_about({0, 0, 1}, kPi)}));
  rig.run({1, 1}, 3);
  EXPECT_LT(rig.motion().up.y, -0.99F);
  EXPECT_LT(rig.speed(), 0.001F);
  rig.cars.reset(rig.car, rig.cars.free_spot({}, 0, rig.car).value());
  rig.run({.throttle = 1}, 2);
  EXPECT_GT(rig.speed(), 8);
  EXPECT_EQ(rig.cars.resets(rig.car), 1U);
}

TEST(Exact, AgreesWithTheCLibrary) {
  for (int i = -2000; i <= 2000; ++i) {
    const double x = i * 0.0137, y = std::cos(i * 1.7) * 3;
    ASSERT_NEAR(exact::sin(x), std::sin(x), 1e-12);
    ASSERT_NEAR(exact::cos(x), std::cos(x), 1e-12);
    ASSERT_NEAR(exact::atan2(y, x), std::atan2(y, x), 1e-12);
    if (i != 0) {
      ASSERT_NEAR(exact::pow(std::abs(x), y) / std::pow(std::abs(x), y), 1, 1e-12);
    }
  }
}

}  // namespace pileup::proving
