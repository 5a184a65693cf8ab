// Cars among props.
#include "yard.h"

namespace pileup::yard {
namespace {

CarId add_car(World& world, Position at, float speed = 0, float heading = 0,
              std::uint32_t spec = 0) {
  return world.cars().add(
      {.spec = spec, .spawn = {at, heading}, .velocity = heading_direction(heading) * speed});
}

CarMotion motion_of(const World& world, CarId car) { return world.cars().motion(car); }

void hold_speed(World& world, CarId car, float speed, float steer = 0) {
  const float shortfall =
      speed - dot(motion_of(world, car).velocity, motion_of(world, car).forward);
  world.cars().set_controls(car, {.throttle = std::clamp(shortfall, 0.0F, 1.0F), .steer = steer});
}

double foremost(const World& world, CarId car) {
  return motion_of(world, car).position.z +
         std::ranges::max(world.cars().points(car), {}, &Vec3::z).z;
}

bool right_way_out(const World& world, CarId car) {
  const CarPoints p = world.cars().points(car);
  return dot(cross(p[0] - p[1], p[4] - p[0]), p[0] - p[2]) > 0 &&
         dot(cross(p[6] - p[7], p[7] - p[3]), p[5] - p[7]) > 0;
}

World world_with_prop_floor(const WorldOptions& options = {}) {
  World world = world_on({}, options);
  world.props().add(fixed(box({2000, 1, 2000}, {0, -0.5, 0})));
  return world;
}

TEST(CarsOnProps, EveryKindDrivesOnAFixedFloorAsOnTheGround) {
  for (std::uint32_t spec = 0; spec < built_in_specs().size(); ++spec) {
    std::vector<Position> ends;
    for (const bool prop : {false, true}) {
      World world = prop ? world_with_prop_floor() : world_on(plane());
      const CarId car = add_car(world, {}, 0, 0, spec);
      world.cars().set_controls(car, {.throttle = 0.6F, .steer = 0.1F});
      run(world, 5);
      ends.push_back(motion_of(world, car).position);
    }
    EXPECT_LT(distance(ends[0], ends[1]), 0.05) << built_in_specs()[spec].name;
  }
}

TEST(CarsOnProps, FlushTilesAreOnePiece) {
  World whole = world_with_prop_floor(), tiled = world_on({});
  for (int i = -3; i < 100; ++i) tiled.props().add(fixed(box({10, 1, 2}, {0, -0.5, 2.0 * i})));
  const CarId one = add_car(whole, {}, 50), other = add_car(tiled, {}, 50);
  run(tiled, 3.8, [&] {
    whole.step();
    ASSERT_LT(distance(motion_of(whole, one).position, motion_of(tiled, other).position), 0.002);
  });
}

TEST(CarsOnProps, StandStillBrakedOnASlopeAndOnTheRoof) {
  for (const bool on_roof : {false, true}) {
    World world = world_on({});
    const Quat slope = rotation_about(kX, on_roof ? 0.15F : 25 * kPi / 180);
    PropDef ramp = fixed(box({50, 1, 50}, Position{} + rotate(slope, kY * -0.5F)));
    ramp.pose.rotation = slope;
    world.props().add(ramp);
    const CarId car = add_car(world, {0, 5, 0});
    const Pose pose{{0, 1, 0}, slope * rotation_about(kZ, on_roof ? kPi : 0)};
    world.cars().set_state(car, rigid_car_state(CarSpec{}, pose));
    world.cars().set_controls(car, {.brake = 1});
    run(world, 8);
    const Position settled = motion_of(world, car).position;
    run(world, 60);
    EXPECT_LT(distance(motion_of(world, car).position, settled), 0.01) << on_roof;
    EXPECT_LT(length(motion_of(world, car).velocity), 0.001) << on_roof;
  }
}

TEST(CarsOnProps, ClimbAKerbAndClearARamp) {
  for (const float speed : {2.0F, 20.0F}) {
    World world = world_on(plane());
    world.props().add(fixed(box({10, 0.1F, 8}, {0, 0.05, 10})));
    const float rise = 8 * std::tan(15 * kPi / 180);
    std::vector<Vec3> wedge;
    for (const float x : {-5.0F, 5.0F})
      wedge.insert(wedge.end(), {{x, 0, 0}, {x, rise, 8}, {x, rise, 60}, {x, 0, 60}});
    world.props().add(fixed(hull(wedge, {0, 0, 25})));
    const CarId car = add_car(world, {}, speed);
    const double ride = motion_of(world, car).position.y;
    while (motion_of(world, car).position.z < 80 && world.tick() < 3600) {
      hold_speed(world, car, speed);
      world.step();
      ASSERT_GT(motion_of(world, car).velocity.z, 0.5F * speed) << motion_of(world, car).position.z;
    }
    EXPECT_NEAR(motion_of(world, car).position.y, ride + rise, 0.1);
    EXPECT_GT(motion_of(world, car).up.y, 0.99);
  }
}

TEST(CarsAndProps, AThinWallStopsACarAtAnySpeedAndAngle) {
  for (const float speed : {30.0F, 60.0F, 100.0F}) {
    for (const float degrees : {10.0F, 45.0F, 90.0F}) {
      World world = world_on(plane());
      const PropId wall = world.props().add(fixed(box({1500, 20, 0.01F}, {0, 10, 0})));
      const CarId car = add_car(world, {0, 0, -5.3}, speed, (90 - degrees) * kPi / 180);
      bool reported = false;
      run(world, 3, [&] {
        ASSERT_LT(foremost(world, car), 0.005) << speed << " at " << degrees;
        ASSERT_TRUE(right_way_out(world, car));
        for (const Contact& hit : world.contacts())
          reported |= hit.a == car && hit.b == wall && hit.normal.z < -0.99F;
      });
      EXPECT_TRUE(reported);
      EXPECT_LT(-motion_of(world, car).velocity.z, 0.3F * speed) << speed << " at " << degrees;
      if (degrees < 90) continue;
      EXPECT_GT(world.cars().damage(car), 0);
      world.cars().set_controls(car, {.throttle = -1});
      run(world, 3);
      EXPECT_LT(foremost(world, car), -5) << speed;
    }
  }
}

TEST(CarsAndProps, APoleBetweenTwoPointsStopsACar) {
  for (const PropDef& pole : {capsule(0.04F, 6, {0, 3, 0}), box({0.05F, 6, 0.05F}, {0, 3, 0})}) {
    for (const float speed : {5.0F, 30.0F, 100.0F}) {
      World world = world_on(plane());
      world.props().add(fixed(pole));
      const CarId car = add_car(world, {0, 0, -6}, speed);
      run(world, 2, [&] { ASSERT_LT(motion_of(world, car).position.z, -1.2) << speed; });
      EXPECT_TRUE(right_way_out(world, car));
    }
  }
}

TEST(CarsAndProps, FullThrottleAgainstAWallGetsNowhere) {
  World world = world_on(plane());
  world.props().add(fixed(box({20, 4, 0.1F}, {0, 2, 0.05})));
  const CarId car = add_car(world, {0, 0, -2.2});
  world.cars().set_controls(car, {.throttle = 1});
  run(world, 5);
  EXPECT_NEAR(foremost(world, car), 0, 0.01);
  EXPECT_LT(length(motion_of(world, car).velocity), 0.01);
}

TEST(CarsAndProps, MomentumHoldsInAHit) {
  for (const float mass : {20.0F, 1200.0F, 10000.0F}) {
    World world = world_on({});
    const CarId car = add_car(world, {}, 20);
    const PropId crate =
        world.props().add(box({2, 2, 2}, motion_of(world, car).position + kZ * 4, mass));
    run(world, 0.25);
    const float car_speed = motion_of(world, car).velocity.z,
                crate_speed = world.props().state(crate).velocity.z;
    EXPECT_NEAR((1200 * car_speed + mass * crate_speed) / 24000, 1, 0.02) << mass;
    EXPECT_NEAR(car_speed, 24000 / (1200 + mass), 2) << mass;
  }
}

TEST(CarsAndProps, ACarScattersCratesAndIsStoppedByAHeavyOne) {
  World world = world_on(plane());
  std::vector<PropId> crates;
  for (int row = 0; row < 3; ++row) {
    for (int i = 0; i < 3 - row; ++i)
      crates.push_back(world.props().add(
          box({0.8F, 0.8F, 0.8F}, {0.85 * (i + row / 2.0 - 1), 0.4 + 0.8 * row, 25})));
  }
  const PropId block = world.props().add(box({3, 2, 2}, {20, 1, 25}, 6000));
  const CarId scatterer = add_car(world, {}, 20), stopped = add_car(world, {20, 0, 0}, 20);
  run(world, 1);
  EXPECT_TRUE(world.props().asleep(crates[0]));
  run(world, 2);
  EXPECT_GT(motion_of(world, scatterer).velocity.z, 13);
  for (const PropId crate : crates)
    EXPECT_GT(distance(where(world, crate), world.props().def(crate).pose.position), 1.5);
  EXPECT_LT(std::abs(motion_of(world, stopped).velocity.z), 2);
  EXPECT_NEAR(where(world, block).z, 26, 0.5);
}

TEST(CarsAndProps, ACarsMasksApplyToProps) {
  World world = world_on(plane());
  PropDef wall = fixed(box({10, 4, 1}, {0, 2, 10}));
  wall.filter = {1, 1};
  world.props().add(wall);
  const CarId car = add_car(world, {}, 20);
  world.cars().set_filter(car, {2, 0xFFFFFFFF});
  run(world, 1);
  EXPECT_GT(motion_of(world, car).position.z, 18);
}

TEST(CarsAndProps, AJointedDoorAtItsLimitStopsACarWithoutFlingingIt) {
  for (const float speed : {5.0F, 20.0F}) {
    World world = world_on(plane());
    const PropId door = world.props().add(box({4, 1.5F, 0.1F}, {0, 1, 0}, 20));
    world.joints().add(
        {.type = JointType::kSlider, .anchor = {0, 1, 0}, .axis = kZ, .limits = {{0, 0.3F}}}, {},
        door);
    const CarId car = add_car(world, {0, 0, -4}, speed);
    run(world, 1, [&] {
      ASSERT_LT(where(world, door).z, 0.31);
      ASSERT_LT(foremost(world, car), 0.35) << speed;
    });
    EXPECT_GT(motion_of(world, car).velocity.z, -0.25F * speed);
  }
}

/// Planks of 10 kg along +Z from 0 to 10 m, between two banks whose tops are at 0.
void add_bridge(World& world, bool hinged, double sag) {
  world.props().add(fixed(box({10, 4, 100}, {0, -2, -50})));
  world.props().add(fixed(box({10, 4, 100}, {0, -2, 60})));
  const auto knot = [&](int i) { return Position{0, -0.05 - sag * i * (20 - i) / 100, 0.5 * i}; };
  PropId last;
  for (int i = 0; i <= 20; ++i) {
    PropId next;
    if (i < 20) {
      PropDef plank = box({4, 0.1F, 0.46F}, lerp(knot(i), knot(i + 1), 0.5));
      plank.pose.rotation = rotation_facing(knot(i + 1) - knot(i), kY);
      next = world.props().add(plank);
    }
    if (hinged)
      world.joints().add({.type = JointType::kHinge, .anchor = knot(i), .axis = kX}, last, next);
    for (const float side : {-1.9F, 1.9F}) {
      if (!hinged) world.joints().add({.anchor = knot(i) + kX * side}, last, next);
    }
    last = next;
  }
}

TEST(CarsOnProps, CrossAPlankBridge) {
  for (const bool hinged : {true, false}) {
    for (const double sag : {0.0, 0.3}) {
      for (const float speed : {3.0F, 12.0F}) {
        World world = world_on({});
        add_bridge(world, hinged, sag);
        const CarId car = add_car(world, {0.3, 0, -6}, speed);
        float gap = 0;
        run(world, 28 / speed, [&] {
          hold_speed(world, car, speed);
          gap = std::max(gap, widest_gap(world));
        });
        SCOPED_TRACE(testing::Message() << hinged << " " << sag << " " << speed);
        EXPECT_LT(gap, 0.02F);
        EXPECT_GT(motion_of(world, car).position.z, 17);
        EXPECT_NEAR(motion_of(world, car).position.x, 0.3, 0.5);
        EXPECT_GT(motion_of(world, car).up.y, 0.95);
      }
    }
  }
}

TEST(CarsOnProps, ParkOnAPlankBridgeAndWeighOnIt) {
  for (const std::uint32_t spec : {0U, static_cast<std::uint32_t>(built_in_specs().size() - 1)}) {
    World world = world_on({});
    add_bridge(world, true, 0.3);
    const CarId car = add_car(world, {0, -0.15, 5}, 0, 0, spec);
    world.cars().set_controls(car, {.brake = 1});
    run(world, 10);
    run(world, 1, [&] { ASSERT_LT(length(motion_of(world, car).velocity), 0.03) << spec; });
    // The cable's pull is at least what a load at the quarter points would need.
    EXPECT_GT(world.joints().load(world.joints().all()[0]).force,
              built_in_specs()[spec].mass * kGravity * 2.5F);
  }
}

TEST(CarsOnProps, TipASeeSaw) {
  World world = world_on(plane());
  const PropId deck = world.props().add(turned(box({4, 0.1F, 12}, {0, 0.8, 10}, 150), kX, -0.125F));
  const JointId pivot =
      world.joints().add({.type = JointType::kHinge, .anchor = {0, 0.8, 10}, .axis = kX}, {}, deck);
  const CarId car = add_car(world, {}, 3);
  double highest = 0;
  run(world, 8, [&] {
    hold_speed(world, car, 3);
    highest = std::max(highest, motion_of(world, car).position.y);
  });
  EXPECT_GT(highest, 1.5);
  EXPECT_GT(motion_of(world, car).position.z, 20);
  EXPECT_NEAR(world.joints().position(pivot), 0.25, 0.02);
}

PropId add_trailer(World& world, CarId car) {
  PropDef bed = box({1.4F, 0.3F, 2.4F}, {0, 0.55, -4.4}, 300);
  const PropId trailer = world.props().add(bed);
  world.joints().add({.name = "hitch", .anchor = {0, 0.55, -2.2}}, car, trailer);
  for (const double x : {-0.9, 0.9}) {
    const PropId wheel = world.props().add(sphere(0.35F, {x, 0.35, -4.7}, 25));
    world.joints().add({.type = JointType::kHinge, .anchor = {x, 0.35, -4.7}, .axis = kX}, trailer,
                       wheel);
  }
  return trailer;
}

TEST(CarsAndProps, ATrailerFollowsWeighsAndComesAlongOnAReset) {
  World world = world_on(plane());
  const CarId car = add_car(world, {}), unladen = add_car(world, {500, 0, 0});
  const PropId trailer = add_trailer(world, car);
  for (const CarId id : {car, unladen}) world.cars().set_controls(id, {.throttle = 1});
  run(world, 3, [&] { ASSERT_LT(widest_gap(world), 0.02F); });
  EXPECT_NEAR(motion_of(world, car).velocity.z / motion_of(world, unladen).velocity.z,
              1200.0 / 1570, 0.04);
  run(world, 10, [&] {
    hold_speed(world, car, 10, 0.2F);
    ASSERT_LT(widest_gap(world), 0.02F);
  });
  EXPECT_GT(dot(rotate(world.props().pose(trailer).rotation, kZ), motion_of(world, car).forward),
            0.9);

  world.cars().reset(car, {{-300, 0, 0}, kPi / 2});
  world.cars().set_controls(car, {.brake = 1});
  run(world, 5);
  EXPECT_LT(distance(where(world, trailer), {-304.4, 0.55, 0}), 0.2);
  EXPECT_LT(length(motion_of(world, car).velocity), 0.005);

  world.cars().remove(car);
  EXPECT_LT(widest_gap(world), 0.02F);
  world.step();
  EXPECT_FALSE(world.joints().find("hitch"));
}

}  // namespace
}  // namespace pileup::yard
