#include "yard.h"

namespace pileup::yard {
namespace {

class ClosedForm : public testing::TestWithParam<int> {
 protected:
  static World flat() { return world_on(plane(), {.tick_rate = GetParam()}); }
  static World empty() { return world_on({}, {.tick_rate = GetParam()}); }
};

INSTANTIATE_TEST_SUITE_P(TickRates, ClosedForm, testing::Values(30, 60, 120));

TEST_P(ClosedForm, PendulumKeepsItsPeriodAndItsSwing) {
  for (const JointType type : {JointType::kBall, JointType::kHinge}) {
    constexpr double kLength = 2, kAngle = 0.3, kRadius = 0.05;
    World world = empty();
    const PropId bob = world.props().add(
        sphere(kRadius, {kLength * std::sin(kAngle), -kLength * std::cos(kAngle), 0}));
    world.joints().add({.type = type, .axis = kZ}, {}, bob);
    std::vector<double> crossings;
    double last_x = 1, late_swing = 0;
    run(world, 15, [&] {
      const double x = where(world, bob).x, now = static_cast<double>(world.tick());
      if (last_x > 0 && x <= 0) crossings.push_back((now - x / (x - last_x)) / GetParam());
      if (now > 12 * GetParam()) late_swing = std::max(late_swing, x);
      last_x = x;
    });
    const double period = 2 * kPi *
                          std::sqrt((kLength + 0.4 * kRadius * kRadius / kLength) / kGravity) *
                          (1 + kAngle * kAngle / 16);
    ASSERT_GE(crossings.size(), 5U);
    EXPECT_NEAR((crossings[4] - crossings[0]) / 4 / period, 1, 0.002);
    EXPECT_NEAR(late_swing / (kLength * std::sin(kAngle)), 1, 0.02);
  }
}

TEST_P(ClosedForm, BounceReachesRestitutionSquared) {
  for (const bool round : {true, false}) {
    for (const float restitution : {0.3F, 0.5F, 0.8F, 1.0F}) {
      for (const double drop : {1.0, 2.03, 5.0}) {
        World world = flat();
        PropDef def = round ? sphere(0.25F, {3, drop + 0.25, 0})
                            : box({0.5F, 0.5F, 0.5F}, {3, drop + 0.25, 0});
        def.restitution = restitution;
        const PropId prop = world.props().add(def);
        while (world.props().state(prop).velocity.y <= 0 && world.tick() < 500) world.step();
        double highest = 0;
        while (world.props().state(prop).velocity.y > 0) {
          // The top of the arc may fall between two ticks.
          const double rising = world.props().state(prop).velocity.y - kGravity / 480;
          highest = where(world, prop).y - 0.25 + rising * rising / (2 * kGravity);
          world.step();
        }
        ASSERT_NEAR(highest / (restitution * restitution * drop), 1, 0.02)
            << round << " " << restitution << " " << drop;
      }
    }
  }
}

TEST_P(ClosedForm, BoxSlidesAsFarAsFrictionAllows) {
  for (const bool on_prop : {false, true}) {
    for (const float friction : {0.2F, 0.6F}) {
      World world = on_prop ? empty() : world_on(plane(20, 2), {.tick_rate = GetParam()});
      PropDef floor = fixed(box({100, 1, 100}, {0, -0.5, 0}));
      PropDef slider = thrown(box({1, 0.4F, 1}, {0, 0.2, 0}), {3.6F, 0, 4.8F});
      floor.friction = slider.friction = friction;
      if (on_prop) world.props().add(floor);
      const PropId prop = world.props().add(slider);
      run(world, 4);
      const Position end = where(world, prop);
      EXPECT_NEAR(std::hypot(end.x, end.z) / (36 / (2 * friction * kGravity)), 1, 0.01);
      EXPECT_NEAR(end.x / end.z, 0.75, 0.005);
    }
  }
}

TEST_P(ClosedForm, BoxSlipsAtTheAngleOfFriction) {
  for (const double share : {0.98, 1.02}) {
    const double angle = std::atan(0.6) * share;
    World world = world_on(terrain(1, 100, [&](double x, double) { return x * std::tan(angle); }),
                           {.tick_rate = GetParam(), .sleep = share > 1});
    const Position start{-0.2 * std::sin(angle), 0.2 * std::cos(angle), 7};
    const PropId prop =
        world.props().add(turned(box({1, 0.4F, 1}, start), kZ, static_cast<float>(angle)));
    run(world, 5);
    const double slid = std::max(0.0, kGravity * (std::sin(angle) - 0.6 * std::cos(angle)) * 12.5);
    EXPECT_NEAR(distance(where(world, prop), start), slid, 0.002 + 0.03 * slid);
  }
}

TEST_P(ClosedForm, SlidingBallRollsOnAtFiveSevenths) {
  World world = world_on(plane(40, 1), {.tick_rate = GetParam()});
  const PropId ball = world.props().add(thrown(sphere(0.2F, {-15, 0.2, 0.3}), kX * 7));
  run(world, 4, [&] { ASSERT_NEAR(where(world, ball).y, 0.2, 0.002); });
  EXPECT_NEAR(speed_of(world, ball), 5, 0.05);
}

TEST_P(ClosedForm, TumblingBodyKeepsAngularMomentumAndEnergy) {
  for (const Vec3 spin : {Vec3{0.1F, 8, 0.1F}, Vec3{3, 4, 5}, Vec3{20, -15, 10}}) {
    World world = empty();
    const PropId prop = world.props().add(thrown(box({0.25F, 0.7F, 1}, {}, 12), {}, spin));
    const auto momentum = [&] {
      const PropState state = world.props().state(prop);
      const Vec3 own = rotate(inverse(state.pose.rotation), state.spin);
      return rotate(state.pose.rotation, {own.x * 1.49F, own.y * 1.0625F, own.z * 0.5525F});
    };
    const Vec3 first = momentum();
    run(world, 20);
    EXPECT_LT(length(momentum() - first), 0.005F * length(first));
    EXPECT_NEAR(dot(momentum(), world.props().state(prop).spin) / dot(first, spin), 1, 0.02);
  }
}

TEST_P(ClosedForm, ElasticBallsTradeMomentum) {
  World world = empty();
  PropDef light = thrown(sphere(0.3F, {-2, 0, 0}, 1), kX * 8);
  light.restitution = 1;
  const PropId a = world.props().add(light), b = world.props().add(sphere(0.3F, {}, 3));
  run(world, 0.5);
  EXPECT_NEAR(world.props().state(a).velocity.x, -4, 0.04);
  EXPECT_NEAR(world.props().state(b).velocity.x, 4, 0.04);
}

TEST(Mass, HullsAndCompoundsWeighAsTheBoxThatTheyMake) {
  const Quat tilt = rotation_about(normalised(Vec3{1, 2, 3}), 1);
  const Vec3 offset{5, 0, 1};
  std::vector<Vec3> points{{}, {0.5F, 0, 0}, {0.5F, 1, 0}};  // Inside, on a face and on an edge.
  for (int i = 0; i < 8; ++i)
    points.push_back({i & 1 ? 0.5F : -0.5F, i & 2 ? 1.0F : -1.0F, i & 4 ? 1.5F : -1.5F});
  for (Vec3& point : points) point = rotate(tilt, point) + offset;
  PropDef halves = box({}, {}, 12);
  halves.shapes = {
      {.size = {1, 2, 1}, .position = offset + rotate(tilt, kZ), .rotation = tilt},
      {.size = {1, 2, 2}, .position = offset - rotate(tilt, kZ * 0.5F), .rotation = tilt}};
  for (const PropDef& def : {hull(points, {}, 12), halves}) {
    World world = world_on({});
    const PropId prop = world.props().add(def);
    EXPECT_LT(distance(world.props().centre_of_mass(prop), Position{} + offset), 1e-4);
    world.props().apply_angular_impulse(prop, rotate(tilt, {13, 10, 5}));
    EXPECT_LT(length(world.props().state(prop).spin - rotate(tilt, {1, 1, 1})), 1e-3);
  }
}

}  // namespace
}  // namespace pileup::yard
