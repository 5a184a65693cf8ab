#include "rig.h"

namespace pileup::proving {
namespace {

float seconds_to_hundred(const Start& start = {}, const Mesh& mesh = flat()) {
  CarRig rig(mesh, start);
  return rig.run_until({.throttle = 1}, 60, [&] { return rig.speed() >= kHundredKmh; });
}

double braking_distance(int tick_rate = 60, float ground_grip = 1) {
  CarRig rig(flat(6000, ground_grip), {.speed = kHundredKmh, .tick_rate = tick_rate});
  const double from = rig.position().z;
  rig.run_until({.brake = 1}, 60, [&] { return rig.motion().velocity.z < 0.01F; });
  return rig.position().z - from;
}

float steady_cornering(Start start) {
  CarRig rig(flat(), start);
  rig.corner(1, start.speed, 6, [&] { ASSERT_GT(rig.motion().up.y, 0.98F); });
  return rig.cornering();
}

float worst_slip(CarRig& rig, const Controls& controls, float seconds) {
  float worst = 0;
  rig.run(controls, seconds, [&] { worst = std::max(worst, rig.slip()); });
  return worst;
}

}  // namespace

TEST(Driving, ReachesAHundredInFourToNineSeconds) { EXPECT_BETWEEN(seconds_to_hundred(), 4, 9); }

TEST(Driving, TopSpeed) {
  CarRig rig;
  rig.run({.throttle = 1}, 90);
  EXPECT_BETWEEN(rig.speed(), 50, 75);
  EXPECT_LT(std::abs(rig.heading()), 0.5F * kDegree);
}

TEST(Driving, BrakesFromAHundred) { EXPECT_BETWEEN(braking_distance(), 30, 55); }

TEST(Driving, GroundHasItsOwnGrip) {
  EXPECT_GT(braking_distance(60, 0.6F), 1.4 * braking_distance());
  EXPECT_GT(braking_distance(60, 0.1F), 5 * braking_distance());
  EXPECT_GT(seconds_to_hundred({}, flat(6000, 0.15F)), 15);
}

TEST(Driving, CornersAtAboutOneG) {
  for (const float speed : {12.0F, 20.0F, 35.0F})
    EXPECT_BETWEEN(steady_cornering({.speed = speed}), 0.8, 1.2);
}

TEST(Driving, TurningRadiusAtWalkingPace) {
  CarRig rig;
  double left = 0, right = 0;
  rig.corner(1, 1.5F, 30, [&] {
    left = std::max(left, rig.position().x), right = std::min(right, rig.position().x);
  });
  EXPECT_BETWEEN((left - right) / 2, 4, 8);
  EXPECT_LT(left, 1) << "positive steering turns right, which is toward -X";
}

TEST(Driving, CoastsToAStop) {
  CarRig rig(flat(), {.speed = 10});
  EXPECT_BETWEEN(rig.run_until({}, 200, [&] { return rig.speed() < 0.001F; }), 10, 100);
}

TEST(Driving, ReversesTowardTheSideItSteersTo) {
  CarRig rig;
  rig.run({.throttle = -0.5F, .steer = 1}, 2.5F);
  EXPECT_LT(rig.position().z, -2);
  EXPECT_LT(rig.position().x, -0.2);
  EXPECT_GT(rig.heading(), 0.3F);
  rig.run({.throttle = -1}, 20);
  EXPECT_NEAR(rig.speed(), CarSpec{}.reverse, 0.5);
}

TEST(Driving, FullLockAtTopSpeedDoesNotSpin) {
  for (const Controls pedals : {Controls{.throttle = 1}, Controls{}, Controls{.brake = 1}}) {
    CarRig rig(flat(), {.speed = 61});
    for (const float steer : {1.0F, -1.0F, 1.0F, 0.0F}) {
      EXPECT_LT(worst_slip(rig, {pedals.throttle, steer, pedals.brake}, 1.2F), 12 * kDegree);
    }
    EXPECT_GT(rig.motion().up.y, 0.98F);
  }
}

TEST(Driving, StandingCarTurnsOnlyIfItMayTurnInPlace) {
  CarRig rig;
  rig.run({.steer = 1}, 5);
  EXPECT_LT(std::abs(rig.heading()), 0.1F * kDegree);

  CarRig tank(flat(), {{.turn_in_place = true}});
  tank.run({.steer = 1}, 1.5F);
  EXPECT_LT(tank.heading(), -45 * kDegree);
  EXPECT_LT(std::hypot(tank.position().x, tank.position().z), 0.5);
}

TEST(Driving, WheelsInTheAirDoNothing) {
  const Start high{.spawn = {{0, 50, 0}}, .speed = 20};
  CarRig driven(flat(), high), idle(flat(), high);
  driven.run({1, 1, 1, true}, 2);
  idle.run({}, 2);
  EXPECT_EQ(driven.cars.grounded_wheels(driven.car), 0U);
  EXPECT_EQ(driven.world.hash(), idle.world.hash());
}

TEST(Driving, FrontDriveUndersteersAndRearDriveDrifts) {
  CarRig front(flat(), {{.drive = Drive::kFront}, {}, 12}),
      rear(flat(), {{.drive = Drive::kRear}, {}, 12});
  CarRig coasting(flat(), {{.drive = Drive::kFront}, {}, 12});
  EXPECT_LT(worst_slip(front, {1, 1}, 1), 12 * kDegree);
  coasting.run({0, 1}, 1);
  EXPECT_LT(front.cornering(), 0.8F * coasting.cornering());
  EXPECT_GT(worst_slip(rear, {1, 1}, 3), 20 * kDegree);
  rear.run({0.2F, 0}, 3);
  EXPECT_LT(rear.slip(), 2 * kDegree) << "letting go catches the slide";
}

TEST(Driving, HandbrakeSwingsTheTail) {
  CarRig rig(flat(), {.speed = 20});
  EXPECT_GT(worst_slip(rig, {.steer = 1, .handbrake = true}, 1.5F), 30 * kDegree);
}

TEST(Driving, DownforceRaisesCornering) {
  const auto with = [](float downforce) {
    return steady_cornering(
        {{.steering_limit = 20, .downforce_front = downforce, .downforce_rear = downforce},
         {},
         35});
  };
  EXPECT_GT(with(2), 1.2F * with(0));
}

TEST(Driving, BodyLeansAndDipsWhileLinesHold) {
  CarRig rig(flat(), {.speed = 20});
  float worst = 0;
  const auto watch = [&] { worst = std::max(worst, strain(rig.cars, rig.car)); };
  rig.corner(1, 20, 5, watch);
  const float g = rig.cornering();
  const Vec3 left = cross(rig.motion().up, rig.motion().forward);
  EXPECT_BETWEEN(-std::asin(left.y) / kDegree / g, 2, 5);
  rig.run({.brake = 1}, 1, watch);
  EXPECT_LT(rig.motion().forward.y, -0.005F);
  rig.run({.throttle = 1}, 3, watch);
  EXPECT_LT(worst, 0.02F);
}

TEST(Driving, TallCarTipsUnlessStabilised) {
  for (const bool stabiliser : {false, true}) {
    CarSpec tall = kind_called("tall");
    tall.stabiliser = stabiliser;
    CarRig rig(flat(), {tall, {}, 22});
    float lowest_up = 1;
    rig.run({0.5F, 1}, 4, [&] { lowest_up = std::min(lowest_up, rig.motion().up.y); });
    rig.run({}, 4);
    EXPECT_LT(lowest_up, 0.98F);
    EXPECT_EQ(rig.motion().up.y > 0.99F, stabiliser) << rig.motion().up.y;
    EXPECT_EQ(lowest_up > 0.7F, stabiliser) << lowest_up;
  }
}

TEST(Driving, TickRatesAgree) {
  for (const int rate : {30, 120}) {
    EXPECT_NEAR(seconds_to_hundred({.tick_rate = rate}) / seconds_to_hundred(), 1, 0.05) << rate;
    EXPECT_NEAR(braking_distance(rate) / braking_distance(), 1, 0.05) << rate;
    EXPECT_NEAR(
        steady_cornering({.speed = 20, .tick_rate = rate}) / steady_cornering({.speed = 20}), 1,
        0.05)
        << rate;
  }
}

TEST(Driving, SameRunFarFromTheOrigin) {
  const auto run_at = [](double offset) {
    Mesh mesh = terrain_mesh(60, 4, rolling);
    for (Position& vertex : mesh.vertices)
      vertex = {vertex.x + offset, vertex.y, vertex.z - offset};
    const Position from{offset, 0, -offset};
    CarRig rig(mesh, {.spawn = {from, 0.3F}});
    rig.run({0.2F, 0.1F}, 10);
    return rig.position() - from;
  };
  EXPECT_GT(length(run_at(0)), 30);
  for (const double offset : {2000.0, 20000.37, 100000.71})
    EXPECT_LT(length(run_at(offset) - run_at(0)), 0.01F) << offset;
}

TEST(Kinds, AllDriveAndDiffer) {
  std::vector<float> times;
  for (const CarSpec& spec : built_in_specs()) {
    SCOPED_TRACE(spec.name);
    validate(spec);
    EXPECT_TRUE(holds_shape(spec));
    times.push_back(seconds_to_hundred({spec}));
    EXPECT_BETWEEN(times.back(), 3, 12);
    CarRig rig(terrain_mesh(100, 4, rolling), {spec, {}, 15});
    rig.corner(0.5F, 15, 8);
    EXPECT_GT(rig.motion().up.y, 0.95F);
    EXPECT_GT(rig.cornering(), 0.3F);
    EXPECT_EQ(rig.cars.damage(rig.car), 0);
  }
  std::ranges::sort(times);
  EXPECT_EQ(std::ranges::adjacent_find(times), times.end());
}

TEST(Kinds, WobblyCarWobbles) {
  CarRig rig(flat(), {kind_called("wobbly"), {}, 20});
  float worst = 0;
  for (const float steer : {1.0F, -1.0F})
    rig.run({0, steer}, 1, [&] { worst = std::max(worst, strain(rig.cars, rig.car)); });
  EXPECT_BETWEEN(worst, 0.03, 0.25);
}

TEST(Kinds, ClassicIsSlowedByInertiaAlone) {
  const CarSpec classic = kind_called("classic");
  CarRig rig(flat(), {classic, {}, 20});
  rig.run({}, 5);
  EXPECT_NEAR(rig.speed() / (20 * std::pow(classic.inertia, 300.0F)), 1, 0.01);
}

TEST(Kinds, FreePointsAndFewerLinesDrive) {
  CarSpec wedge;
  wedge.points = CarPoints{{{0.8F, 0, 2},
                            {-0.8F, 0, 2},
                            {1, 0, -2},
                            {-1, 0, -2},
                            {0.6F, 0.5F, 1.5F},
                            {-0.6F, 0.5F, 1.5F},
                            {0.8F, 1.2F, -1.8F},
                            {-0.8F, 1.2F, -1.8F}}};
  for (int a = 0; a < 4; ++a) wedge.lines &= ~line_bit(a, a ^ 7);
  EXPECT_TRUE(holds_shape(wedge));
  EXPECT_BETWEEN(seconds_to_hundred({wedge}), 4, 9);

  CarSpec edges{.lines = 0};
  for (int a = 0; a < 8; ++a)
    edges.lines |= line_bit(a, a ^ 1) | line_bit(a, a ^ 2) | line_bit(a, a ^ 4);
  EXPECT_FALSE(holds_shape(edges));
  CarRig rig(flat(), {edges});
  rig.run({1, 0.5F}, 5);
  EXPECT_GT(strain(rig.cars, rig.car), 0.1F) << "it folds";
  EXPECT_GT(rig.position().y, 0);
}

}  // namespace pileup::proving
