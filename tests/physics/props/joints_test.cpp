#include "yard.h"

namespace pileup::yard {
namespace {

constexpr float kFree = 100;

/// How far a joint lets b go each way: along, and then about, x, y and z. Its axis is z.
struct Freedom {
  const char* name;
  JointDef def;
  std::array<JointLimits, 6> ranges;
};

const std::vector<Freedom>& freedoms() {
  constexpr JointLimits kAny{-kFree, kFree}, kSwing{-0.7F, 0.7F};
  static const std::vector<Freedom> kAll{
      {"ball", {.type = JointType::kBall}, {{{}, {}, {}, kAny, kAny, kAny}}},
      {"swing_twist",
       {.type = JointType::kSwingTwist, .limits = {{-0.26F, 0.4F}}, .swing = 0.7F},
       {{{}, {}, {}, kSwing, kSwing, {-0.26F, 0.4F}}}},
      {"hinge",
       {.type = JointType::kHinge, .limits = {{-0.5F, 0.7F}}},
       {{{}, {}, {}, {}, {}, {-0.5F, 0.7F}}}},
      {"free_hinge", {.type = JointType::kHinge}, {{{}, {}, {}, {}, {}, kAny}}},
      {"slider",
       {.type = JointType::kSlider, .limits = {{-1, 0.2F}}},
       {{{}, {}, {-1, 0.2F}, {}, {}, {}}}},
      {"fixed", {.type = JointType::kFixed}, {}},
      {"universal",
       {.type = JointType::kUniversal, .swing = 0.7F},
       {{{}, {}, {}, kSwing, kSwing, {}}}},
  };
  return kAll;
}

std::array<float, 6> coordinates(const World& world, JointId joint) {
  const auto [a, b] = world.joints().frames(joint);
  const Vec3 offset = rotate(inverse(a.rotation), b.position - a.position);
  const Quat q = inverse(a.rotation) * b.rotation;
  const Quat swing = q * inverse(normalised(Quat{0, 0, q.z, q.w}));
  return {offset.x,
          offset.y,
          offset.z,
          2 * std::atan(swing.x / swing.w),
          2 * std::atan(swing.y / swing.w),
          2 * std::atan(q.z / q.w)};
}

class EachJoint : public testing::TestWithParam<std::size_t> {
 protected:
  static const Freedom& freedom() { return freedoms()[GetParam()]; }
  static float tolerance(std::size_t coordinate) { return coordinate < 3 ? 0.01F : 0.03F; }
};

INSTANTIATE_TEST_SUITE_P(Types, EachJoint, testing::Range<std::size_t>(0, 7),
                         [](const auto& entry) { return freedoms()[entry.param].name; });

TEST_P(EachJoint, AllowsExactlyItsOwnMotions) {
  for (std::size_t pushed = 0; pushed < 6; ++pushed) {
    for (const float sign : {-1.0F, 1.0F}) {
      World world = world_on({});
      const PropId brick = world.props().add(box({0.25F, 0.7F, 1}, {}, 5));
      JointDef def = freedom().def;
      def.axis = kZ;
      const JointId joint = world.joints().add(def, {}, brick);
      const Vec3 direction = std::array{kX, kY, kZ}[pushed % 3] * sign;
      float farthest = 0;
      for (int tick = 0; tick < 60; ++tick) {
        world.props().apply_impulse(brick,
                                    kY * (5 * kGravity / 60) + direction * (pushed < 3 ? 2 : 0));
        world.props().apply_angular_impulse(brick, direction * (pushed < 3 ? 0 : 0.2F));
        world.step();
        const std::array<float, 6> now = coordinates(world, joint);
        farthest = std::max(farthest, now[pushed] * sign);
        for (std::size_t i = 0; i < 6 && farthest < 2; ++i) {
          ASSERT_TRUE(i == pushed || std::abs(now[i]) < tolerance(i)) << pushed << " moved " << i;
        }
      }
      const JointLimits range = freedom().ranges[pushed];
      const float limit = sign > 0 ? range.upper : -range.lower;
      EXPECT_NEAR(std::min(farthest, 2.0F), std::min(limit, 2.0F), tolerance(pushed)) << pushed;
    }
  }
}

TEST_P(EachJoint, HoldsItsLimitsUnderBlows) {
  for (const bool hung : {true, false}) {
    World world = world_on({});
    const PropDef holder = turned(box({0.25F, 0.7F, 1}, {0, 0, 4}, 8), {1, 2, 3}, 1);
    PropDef held = box({0.25F, 0.7F, 1}, {0, 0, 3}, 5);
    const PropId a = world.props().add(hung ? fixed(holder) : holder), b = world.props().add(held);
    JointDef def = freedom().def;
    def.anchor = {0, 0, 3.5};
    def.axis = {0.2F, 0.1F, 1};
    const JointId joint = world.joints().add(def, a, b);
    Dice dice(7);
    run(world, 10, [&] {
      const std::array<float, 6> now = coordinates(world, joint);
      for (std::size_t i = 0; i < 6; ++i) {
        ASSERT_GT(now[i], freedom().ranges[i].lower - tolerance(i)) << i << " at " << world.tick();
        ASSERT_LT(now[i], freedom().ranges[i].upper + tolerance(i)) << i << " at " << world.tick();
      }
      const auto [one, other] = world.joints().frames(joint);
      const float cosine = dot(rotate(one.rotation, kZ), rotate(other.rotation, kZ));
      ASSERT_TRUE(def.type != JointType::kSwingTwist || cosine > std::cos(0.73F));
      const Vec3 blow = dice.vector(15);
      if (world.tick() % 20 == 0)
        world.props().apply_impulse(b, blow, where(world, b) + dice.vector(0.3F));
    });
  }
}

TEST(JointDrives, MotorHoldsItsSpeedAndStopsAtALimit) {
  World world = world_on({});
  const PropId gate = world.props().add(box({4, 1, 0.1F}, {2, 0, 0}, 40));
  const JointId hinge = world.joints().add(
      {.type = JointType::kHinge, .limits = {{-1, 1.5F}}, .motor = {{0.5F, 1e9F}}}, {}, gate);
  run(world, 2);
  EXPECT_NEAR(world.joints().position(hinge), 1, 0.01);
  run(world, 3);
  EXPECT_NEAR(world.joints().position(hinge), 1.5, 0.001);
  EXPECT_TRUE(world.props().asleep(gate));
  world.joints().set_motor(hinge, {{-0.002F, 100}});
  run(world, 5);
  EXPECT_NEAR(world.joints().position(hinge), 1.49, 0.001);
}

TEST(JointDrives, MotorGivesNoMoreThanItsForce) {
  for (const float force : {50.0F, 150.0F}) {
    World world = world_on({});
    const PropId lift = world.props().add(box({1, 1, 1}, {}, 10));
    world.joints().add({.type = JointType::kSlider, .motor = {{100, force}}}, {}, lift);
    run(world, 1);
    EXPECT_NEAR(world.props().state(lift).velocity.y, force / 10 - kGravity, 0.05);
  }
}

TEST(JointDrives, SpringHasItsFrequencyAndSettlesAtItsTarget) {
  for (const JointType type : {JointType::kHinge, JointType::kSlider}) {
    World world = world_on({});
    const PropId door = world.props().add(box({2, 1, 0.1F}, {1, 0, 0}, 30));
    const JointId joint = world.joints().add(
        {.type = type, .axis = type == JointType::kHinge ? kY : kX, .spring = {{1, 0, 0.3F}}}, {},
        door);
    run(world, 0.5);
    EXPECT_NEAR(world.joints().position(joint), 0.6, 0.02);
    run(world, 1.75);
    EXPECT_NEAR(world.joints().position(joint), 0.3, 0.02);
    world.joints().set_spring(joint, {{1, 1, -0.2F}});
    run(world, 3);
    EXPECT_NEAR(world.joints().position(joint), -0.2, 0.002);
  }
}

TEST(JointBreaking, GoesAboveItsForceOrTorqueAndNotBelow) {
  constexpr float kWeight = 10 * kGravity;
  for (const bool by_torque : {false, true}) {
    for (const float strength : {0.98F, 1.02F}) {
      World world = world_on({});
      const PropId arm = world.props().add(box({4, 0.2F, 0.2F}, {2, 0, 0}, 10));
      JointDef def{.type = JointType::kFixed};
      (by_torque ? def.break_torque : def.break_force) = strength * kWeight * (by_torque ? 2 : 1);
      const JointId joint = world.joints().add(def, {}, arm);
      std::vector<JointBreak> breaks;
      run(world, 1, [&] {
        breaks.insert(breaks.end(), world.joint_breaks().begin(), world.joint_breaks().end());
      });
      ASSERT_EQ(breaks.size(), strength < 1 ? 1U : 0U);
      EXPECT_EQ(world.joints().broken(joint), strength < 1);
      EXPECT_EQ(where(world, arm).y < -4, strength < 1);
      EXPECT_NEAR(world.joints().load(joint).force, strength < 1 ? 0 : kWeight, 0.1);
      if (strength < 1) {
        EXPECT_EQ(breaks[0].joint, joint);
        EXPECT_NEAR(breaks[0].torque, 2 * kWeight, 1);
      }
    }
  }
}

TEST_P(EachJoint, IsCutAndRestoredWhileTheWorldRuns) {
  World world = world_on(plane());
  const PropId brick = world.props().add(box({0.5F, 0.5F, 0.5F}, {0, 3, 0}));
  run(world, 0.1);
  JointDef def = freedom().def;
  def.anchor = where(world, brick) + kY * 0.5F;
  def.axis = kZ;
  def.break_force = 5000;
  const JointId joint = world.joints().add(def, {}, brick);
  run(world, 1);
  EXPECT_TRUE(world.props().asleep(brick));
  world.joints().cut(joint);
  world.props().apply_impulse(brick, {30, 0, 0}, where(world, brick) + Vec3{0, 0.1F, 0.1F});
  world.step();
  EXPECT_EQ(world.joints().changed().size(), 1U);
  run(world, 2);
  EXPECT_LT(where(world, brick).y, 0.5);
  EXPECT_TRUE(world.joints().changed().empty());
  world.joints().restore(joint);
  run(world, 3, [&] { ASSERT_LT(speed_of(world, brick), 8); });
  EXPECT_FALSE(world.joints().broken(joint));
  const std::array<float, 6> now = coordinates(world, joint);
  EXPECT_LT(std::hypot(now[0], now[1]), 0.005);
}

TEST(Joints, JoinedBodiesCollideOnlyIfAsked) {
  for (const bool collide : {false, true}) {
    World world = world_on({});
    const PropId base = world.props().add(fixed(box({1, 1, 1}, {})));
    const PropId top = world.props().add(box({1, 1, 1}, {0, 1.5, 0}));
    const JointId joint = world.joints().add(
        {.type = JointType::kSlider, .limits = {{-1, 0}}, .collide = collide}, base, top);
    run(world, 2);
    EXPECT_NEAR(where(world, top).y, collide ? 1 : 0.5, 0.002);
    world.joints().cut(joint);
    run(world, 2);
    EXPECT_NEAR(where(world, top).y, 1, 0.002);
  }
}

TEST(Joints, ChainsStayTightWhateverHangsFromThem) {
  for (const float end_mass : {1.0F, 100.0F, 2000.0F}) {
    World world = world_on({});
    const PropId end = add_chain(world, {}, 20, end_mass);
    run(world, 8, [&] {
      ASSERT_LT(widest_gap(world), 0.02F) << end_mass << " kg at " << world.tick();
      double energy = 0;
      for (const PropId link : world.props().all()) {
        energy += (link == end ? end_mass : 1) *
                  (kGravity * where(world, link).y + std::pow(speed_of(world, link), 2) / 2);
      }
      ASSERT_LT(energy / ((19 + end_mass) * kGravity), 0.05) << "metres of height gained";
    });
  }
}

TEST(Joints, RedundantMeshesAndHubsHold) {
  World world = world_on({});
  constexpr int kSide = 7;
  std::vector<PropId> bricks;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int column = i % kSide, row = i / kSide;
    const Position at{column + 0.5, 0, row + 0.5};
    bricks.push_back(world.props().add(box({0.9F, 0.3F, 0.9F}, at)));
    const auto weld = [&](BodyId other, Vec3 offset) {
      world.joints().add({.type = JointType::kFixed, .anchor = at + offset}, other, bricks.back());
    };
    weld(column > 0 ? bricks[bricks.size() - 2] : PropId{}, kX * -0.5F);
    weld(row > 0 ? bricks[bricks.size() - 1 - kSide] : PropId{}, kZ * -0.5F);
  }
  const PropId hub = world.props().add(box({60, 1, 1}, {0, 20, 0}, 100));
  world.joints().add({.type = JointType::kFixed, .anchor = {0, 20, 0}}, {}, hub);
  for (int i = 0; i < 60; ++i) {
    world.joints().add({.anchor = {i - 30.0, 19.5, 0}}, hub,
                       world.props().add(sphere(0.2F, {i - 30.0, 19, 1})));
  }
  run(world, 2, [&] { ASSERT_LT(widest_gap(world), 0.01F) << world.tick(); });
  EXPECT_GT(where(world, bricks.back()).y, -0.03);
}

TEST(Joints, FollowAKinematicProp) {
  World world = world_on({});
  PropDef arm = thrown(box({1, 1, 1}, {}), kX, kY);
  arm.motion = Motion::kKinematic;
  const PropId driver = world.props().add(arm),
               rider = world.props().add(box({1, 1, 1}, {0, 0, 3}));
  world.joints().add({.type = JointType::kFixed, .anchor = {0, 0, 1}}, driver, rider);
  run(world, 2);
  EXPECT_LT(distance(where(world, rider), {2 + 3 * std::sin(2), 0, 3 * std::cos(2)}), 0.01);
}

TEST(Joints, MirrorIntoAnotherWorldMidSwing) {
  World source = world_on({}), mirror = world_on({});
  const PropId end = add_chain(source, {}, 3, 5);
  run(source, 0.7);
  for (const PropId prop : source.props().all()) {
    mirror.props().set_state(mirror.props().add(source.props().def(prop)),
                             source.props().state(prop));
  }
  for (const JointId joint : source.joints().all())
    mirror.joints().add(source.joints().def(joint), source.joints().ends(joint));
  run(source, 0.5);
  run(mirror, 0.5);
  EXPECT_LT(distance(where(source, end), where(mirror, end)), 0.001);
}

}  // namespace
}  // namespace pileup::yard
