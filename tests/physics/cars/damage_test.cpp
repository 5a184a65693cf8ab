#include <bit>

#include "pileup/physics/detail/crush_map.h"
#include "rig.h"

namespace pileup::proving {
namespace {

constexpr float kKmh = 1 / 3.6F;

Mesh wall_from(double right, double left) {
  Mesh mesh = flat();
  add_wall(mesh, right, 4, left, 4);
  return mesh;
}

/// Drives into what stands 4 m ahead, and comes to rest.
struct Wreck : CarRig {
  explicit Wreck(float kmh, const Mesh& mesh = wall_from(-50, 50), const CarSpec& of = {},
                 int tick_rate = 60)
      : CarRig(mesh, {of, {}, kmh * kKmh, tick_rate, 64}), spec(of) {
    run({.brake = 0}, 0.4F);
    run({.brake = 1}, 2);
  }

  float deepest() const { return deepest_crush(spec, cars.crush(car)); }
  float share(Face face, int place) const {
    return depth_share(cars.crush(car).depths[crush_face(face).first + place]);
  }
  bool lost(CarPart part) const { return (cars.crush(car).lost & part_bit(part)) != 0; }
  /// In 3 s from rest, in the open.
  float getaway() {
    cars.reset(car, {{0, 0, -300}, kPi});
    run({.throttle = 1}, 3);
    return speed();
  }

  CarSpec spec;
};

}  // namespace

TEST(Crumpling, GoesDeeperWithSpeed) {
  for (const int rate : {30, 60, 120}) {
    const Wreck slow(50, wall_from(-50, 50), {}, rate), fast(95, wall_from(-50, 50), {}, rate),
        flat_out(170, wall_from(-50, 50), {}, rate);
    EXPECT_BETWEEN(slow.deepest(), 0.3, 0.6);
    EXPECT_GT(fast.deepest(), 1.3 * slow.deepest());
    EXPECT_GT(flat_out.deepest(), 1.15 * fast.deepest());
    for (const Wreck* wreck : {&slow, &fast, &flat_out}) {
      const CarPoints points = wreck->cars.points(wreck->car);
      EXPECT_NEAR(length(points[0] - points[2]), 4 - wreck->deepest(), 0.05) << rate;
      EXPECT_GT(wreck->position().z + points[0].z, 3.6) << "it stays at the wall";
      for (const Face face : {Face::kRear, Face::kLeft, Face::kRight, Face::kRoof})
        EXPECT_EQ(face_harm(wreck->cars.crush(wreck->car), face), 0);
    }
  }
}

TEST(Crumpling, PoleLeavesANotch) {
  for (const bool prop : {false, true}) {
    CarRig rig(prop ? flat() : wall_from(-0.05, 0.05), {.speed = 50 * kKmh});
    if (prop) {
      rig.world.props().add(
          {.shapes = {{.type = ShapeType::kCapsule, .radius = 0.15F, .length = 4}},
           .motion = Motion::kFixed,
           .pose = {{0, 2, 4}}});
    }
    rig.run({}, 1);
    const Crush crush = rig.cars.crush(rig.car);
    EXPECT_BETWEEN(deepest_crush({}, crush), 0.6, 1.1);
    EXPECT_EQ(std::ranges::max_element(crush.depths) - crush.depths.begin(), 3);
    EXPECT_LE(std::max(crush.depths[0], crush.depths[6]), 1);
    EXPECT_EQ(rig.cars.dents(rig.car), CarPoints{});
  }
}

TEST(Crumpling, SideHitCavesTheDoor) {
  CarRig rig;
  const CarId hitter = rig.add({{}, {{6, 0, 0}, -kPi / 2}, 70 * kKmh});
  rig.run({.brake = 1}, 2);
  const Crush crush = rig.cars.crush(rig.car);
  const int left = crush_face(Face::kLeft).first;
  EXPECT_BETWEEN(deepest_crush({}, crush), 0.25, 0.6);
  EXPECT_GT(crush.depths[left + 4], 4 * std::max(crush.depths[left], crush.depths[left + 8]));
  EXPECT_EQ(face_harm(crush, Face::kRight), 0);
  EXPECT_EQ(crush.hanging | crush.lost, part_bit(CarPart::kLeftDoor));
  EXPECT_GT(rig.cars.damage(rig.car), 1.5F * rig.cars.damage(hitter));
}

TEST(Crumpling, RollFlattensTheRoof) {
  CarRig rig;
  rig.cars.set_state(rig.car, rigid_car_state({}, {{0, 2.2, 0}, rotation_about({0, 0, 1}, 1.5F)},
                                              {-8, 0, 0}, {0, 0, 3}));
  rig.run({}, 4);
  EXPECT_GT(face_harm(rig.cars.crush(rig.car), Face::kRoof), 0.1F);
  EXPECT_LT(rig.cars.dents(rig.car)[4].y + rig.cars.dents(rig.car)[5].y, -0.15F);
}

TEST(Crumpling, HeadOnStopsBothOnTheirWheels) {
  for (const float kmh : {50.0F, 100.0F, 200.0F}) {
    for (const double apart : {9.0, 9.3, 9.7}) {
      CarRig rig(flat(), {.speed = kmh * kKmh, .loose_parts = 64});
      const CarId other = rig.add({{}, {{0, 0, apart}, kPi}, kmh * kKmh});
      rig.run({}, 0.5F, [&] {
        for (const CarId car : {rig.car, other})
          ASSERT_LT(std::abs(rig.cars.motion(car).forward.y), 0.06F) << kmh;
      });
      EXPECT_LT(rig.speed(), 1) << kmh;
      EXPECT_LT(length(rig.cars.motion(other).velocity), 1) << kmh;
      EXPECT_LT(overlap(rig.cars, rig.car, other), 0.05F);
    }
  }
}

TEST(Crumpling, RubbingOnlyScratches) {
  Mesh mesh = flat();
  add_wall(mesh, 2, -20, 2, 200);
  CarRig rig(mesh, {.spawn = {{}, 4 * kDegree}, .speed = 20});
  rig.run({}, 2);
  const Crush crush = rig.cars.crush(rig.car);
  EXPECT_EQ(rig.cars.damage(rig.car), 0);
  for (int place = 0; place < kCrushPlaces; ++place) {
    const bool on_left =
        place >= crush_face(Face::kLeft).first && place < crush_face(Face::kRight).first;
    EXPECT_LE(crush.depths[place], on_left ? 1 : 0);
  }
  EXPECT_NE(crush, Crush{});
}

TEST(Damage, RisesForEverySpecButOnlyThoseThatBreakDriveWorse) {
  for (const CarSpec& spec : built_in_specs()) {
    SCOPED_TRACE(spec.name);
    Wreck sound(0, wall_from(-50, 50), spec), wreck(170, wall_from(-50, 50), spec);
    EXPECT_GT(wreck.cars.damage(wreck.car), 0.9F);
    const int lost = std::popcount(wreck.cars.crush(wreck.car).lost);
    const float share = wreck.getaway() / sound.getaway();
    if (spec.dents && spec.breaks) {
      EXPECT_GE(lost, 2);
      EXPECT_BETWEEN(share, 0.15, 0.7);
    } else {
      EXPECT_EQ(lost, 0);
      EXPECT_EQ(wreck.deepest(), 0);
      EXPECT_NEAR(share, 1, 0.01);
    }
  }
}

TEST(Damage, SpecThatDoesNotBreakOnlyDents) {
  Wreck sound(0), wreck(170, wall_from(-50, 50), {.breaks = false});
  EXPECT_NEAR(wreck.deepest(), 0.5, 1e-5);
  EXPECT_TRUE(wreck.world.loose_parts().empty());
  EXPECT_NEAR(wreck.getaway() / sound.getaway(), 1, 0.02);
}

TEST(Damage, CornerHitBendsAndThenTakesTheWheel) {
  Wreck bent(55, wall_from(0.25, 50));
  EXPECT_FALSE(bent.lost(CarPart::kFrontLeftWheel));
  EXPECT_GT(bent.share(Face::kFront, 6), 0.3F);
  EXPECT_EQ(bent.share(Face::kFront, 0), 0);
  bent.getaway();
  EXPECT_LT(bent.position().x, -0.5) << "it pulls to its left";

  Wreck torn(120, wall_from(0.25, 50));
  EXPECT_TRUE(torn.lost(CarPart::kFrontLeftWheel));
  EXPECT_FALSE(torn.lost(CarPart::kFrontRightWheel));
  EXPECT_LT(torn.getaway(), bent.speed() * 0.8F);
  const CarPoints points = torn.cars.points(torn.car);
  EXPECT_LT(points[0].y, points[1].y - 0.02F);
}

TEST(Damage, TheWorstWreckCanCrawl) {
  for (const CarSpec& spec : built_in_specs()) {
    Wreck wreck(0, flat(), spec);
    const float usual = wreck.getaway();
    CarState state = wreck.cars.state(wreck.car);
    state.crush.depths.fill(255);
    loosen_parts(state.crush);
    state.dents = dents_of(CrushLimits(spec), state.crush);
    wreck.cars.set_state(wreck.car, state);
    EXPECT_GT(wreck.getaway(), 0.15F * usual) << spec.name;
    EXPECT_GT(wreck.motion().up.y, 0.95F) << spec.name;
  }
}

TEST(Damage, StateCarriesItToAnotherWorld) {
  Wreck torn(120, wall_from(0.25, 50));
  torn.cars.reset(torn.car, {{0, 0, -300}, kPi});
  torn.run({}, 30);
  CarRig twin;
  twin.cars.set_state(twin.car, torn.cars.state(torn.car));
  EXPECT_EQ(twin.cars.crush(twin.car), torn.cars.crush(torn.car));
  for (CarRig* rig : {&twin, static_cast<CarRig*>(&torn)}) rig->run({1, 0.3F}, 2);
  EXPECT_LT(distance(twin.position(), torn.position()), 0.02);

  CarState mended = twin.cars.state(twin.car);
  mended.dents = {};
  twin.cars.set_state(twin.car, mended);
  EXPECT_EQ(twin.cars.damage(twin.car), 0);
}

TEST(LooseParts, HangAndFlapThenBreakAwayAndGo) {
  Wreck wreck(70);
  const PartSet front = part_bit(CarPart::kBonnet) | part_bit(CarPart::kFrontBumper);
  ASSERT_EQ(wreck.cars.crush(wreck.car).hanging, front);
  ASSERT_EQ(wreck.world.joints().all().size(), 2U);
  const JointId bonnet = wreck.world.joints().all()[1];
  std::vector<float> angles;
  wreck.cars.reset(wreck.car, {{0, 0, -300}, kPi});
  for (const Controls controls : {Controls{.throttle = 1}, {.brake = 1}})
    wreck.run(controls, 4, [&] { angles.push_back(wreck.world.joints().position(bonnet)); });
  EXPECT_GT(std::ranges::max(angles) - std::ranges::min(angles), 0.2F);
  for (const LoosePart& part : wreck.world.loose_parts())
    EXPECT_LT(distance(wreck.world.props().pose(part.prop).position, wreck.position()), 2.5);

  wreck.run({.throttle = 1}, 3);
  EXPECT_EQ(wreck.cars.crush(wreck.car).lost, front);
  EXPECT_TRUE(wreck.world.joints().all().empty());
  EXPECT_EQ(wreck.world.props().all().size(), 2U);
  wreck.run({.brake = 1}, 21);
  EXPECT_TRUE(wreck.world.props().all().empty());
}

TEST(LooseParts, OtherCarsHitThem) {
  Wreck torn(120, wall_from(0.25, 50));
  torn.run({}, 8);
  const auto wheel =
      *std::ranges::find(torn.world.loose_parts(), CarPart::kFrontLeftWheel, &LoosePart::part);
  torn.world.props().set_state(wheel.prop, {{{0, 0.34, -100}}});
  const CarId other = torn.add({{}, {{0, 0, -110}}, 15});
  bool hit = false;
  torn.run({}, 1, [&] {
    for (const Contact& contact : torn.world.contacts())
      hit |= contact.a.car == other && contact.b.prop == wheel.prop;
  });
  EXPECT_TRUE(hit);
}

TEST(LooseParts, KeepToTheirCapAndGoWithARepair) {
  World world(ground_of(wall_from(-500, 500)), {.loose_parts = 16});
  for (int i = 0; i < 40; ++i)
    world.cars().add({.spawn = {{i * 6.0 - 100, 0, 0}}, .velocity = {0, 0, 14.0F + i}});
  for (int tick = 0; tick < 120; ++tick) {
    world.step();
    ASSERT_LE(world.props().all().size(), 16U);
    ASSERT_LE(world.joints().all().size(), 2U);
  }
  EXPECT_EQ(world.loose_parts().size(), 16U);
  World copy = world.copy();
  for (const CarId car : world.cars().all()) world.cars().repair(car), copy.cars().repair(car);
  for (int tick = 0; tick < 60; ++tick) world.step(), copy.step();
  EXPECT_TRUE(world.joints().all().empty());
  EXPECT_EQ(copy.hash(), world.hash());
}

}  // namespace pileup::proving
