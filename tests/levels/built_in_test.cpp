// Drives through the gallery and the playground.
#include <fmt/core.h>

#include "pileup/import/load_level.h"
#include "yard.h"

namespace pileup::yard {
namespace {

TEST(Gallery, HasOnePairOfBricksForEachJoint) {
  const LoadedLevel loaded = load_level("gallery");
  EXPECT_EQ(loaded.report.warnings, std::vector<std::string>{});
  EXPECT_EQ(loaded.ground->bounds(), (Bounds{{-15, -1, -15}, {15, 0, 15}}));
  World world(loaded.level, {}, loaded.ground);
  ASSERT_EQ(world.props().all().size(), 12U);
  run(world, 3, [&] { ASSERT_LT(widest_gap(world), 0.005F); });
  std::uint32_t index = 0;
  for (const char* name : {"ball", "swing-twist", "hinge", "slider", "fixed", "universal"}) {
    const JointId joint = world.joints().find(name);
    ASSERT_TRUE(joint) << name;
    EXPECT_EQ(joint.index, index);
    EXPECT_EQ(world.joints().def(joint).type, static_cast<JointType>(index));
    EXPECT_TRUE(world.joints().def(joint).collide);
    const auto [mount, brick] = world.joints().ends(joint);
    EXPECT_EQ(where(world, mount.body.prop), (Position{index - 2.0, 1.5, 4}));
    EXPECT_EQ(world.props().def(brick.body.prop).pose.position, (Position{index - 2.0, 1.5, 3}));
    EXPECT_FALSE(collides(world.props().def(mount.body.prop).filter,
                          world.props().def(brick.body.prop).filter));
    ++index;
  }
  EXPECT_NEAR(world.joints().position(world.joints().find("hinge")), -0.5, 0.005);
  EXPECT_NEAR(where(world, world.props().find("universal")).y, 1.5 - 0.5 * std::sin(0.7), 0.005);
}

TEST(Groups, EachLoadsAloneAtAnyHeadingWithoutAWarning) {
  for (const char* group : {"brick-wall", "bridge", "crates", "doors", "gate", "loop", "ragdoll",
                            "ramp", "see-saw", "trailer", "wrecking-ball"}) {
    const LoadedLevel loaded = load_level_from_memory("one.toml", fmt::format(R"(
      [[ground]]
      plane = [200, 200]
      [[spawn]]
      position = [-80, 0, -80]
      [[place]]
      group = "{}"
      position = [20, 0, 5]
      heading = 1)",
                                                                              group));
    EXPECT_EQ(loaded.report.warnings, std::vector<std::string>{}) << group;
    World world(loaded.level, {}, loaded.ground);
    run(world, 2,
        [&] { ASSERT_TRUE(widest_gap(world) < 0.01F && world.joint_breaks().empty()) << group; });
  }
}

class Playground : public testing::Test {
 protected:
  static const LoadedLevel& loaded() {
    static const LoadedLevel kLoaded = load_level("playground");
    return kLoaded;
  }

  void start(double x, double z, float speed) {
    if (car) world.cars().remove(car);
    car = world.cars().add({.spawn = {{x, 0, z}}, .velocity = kZ * speed});
  }
  /// Drives straight on, and takes the triggers' `on` actions as the game would.
  template <class Each>
  void drive(float speed, double seconds, const Each& each) {
    run(world, seconds, [&] {
      const float shortfall = speed - dot(motion().velocity, motion().forward);
      world.cars().set_controls(car, {.throttle = std::clamp(shortfall, 0.0F, 1.0F),
                                      .brake = std::clamp(-shortfall - 1, 0.0F, 1.0F)});
      for (const TriggerEvent& event : world.trigger_events()) {
        if (!event.on) continue;
        for (const MotorAction& action : world.triggers()[event.trigger].on) {
          const JointId joint = world.joints().find(action.joint);
          world.joints().set_motor(joint,
                                   {{action.speed, world.joints().def(joint).motor->max_force}});
        }
      }
      each();
    });
  }
  void drive(float speed, double seconds) {
    drive(speed, seconds, [] {});
  }
  CarMotion motion() const { return world.cars().motion(car); }
  float position_of(const char* joint) const {
    return world.joints().position(world.joints().find(joint));
  }
  Position prop(const char* name) const { return where(world, world.props().find(name)); }
  float gap_in(std::string_view group) const {
    double widest = 0;
    for (const JointId joint : world.joints().all()) {
      if (!world.joints().def(joint).name.starts_with(group) || world.joints().broken(joint))
        continue;
      const auto [a, b] = world.joints().frames(joint);
      widest = std::max(widest, distance(a.position, b.position));
    }
    return static_cast<float>(widest);
  }

  World world{loaded().level, {}, loaded().ground};
  CarId car;
};

TEST_F(Playground, GoesToSleepUnbrokenButForWhatSwingsAndTows) {
  EXPECT_EQ(loaded().report.warnings, std::vector<std::string>{});
  run(world, 20,
      [&] { ASSERT_TRUE(world.joint_breaks().empty() && world.trigger_events().empty()); });
  for (const PropId id : world.props().moved()) {
    const std::string& name = world.props().def(id).name;
    EXPECT_TRUE(name.starts_with("wrecker.") || name.starts_with("trailer.")) << name;
  }
}

TEST_F(Playground, DoorsSwingOpenAndShutAgain) {
  start(0, -20, 8);
  float widest = 0;
  drive(8, 3, [&] { widest = std::max(widest, std::abs(position_of("doors.hinge-0"))); });
  EXPECT_GT(widest, 0.8);
  EXPECT_GT(motion().position.z, 0);
  drive(0, 8);
  EXPECT_NEAR(position_of("doors.hinge-0"), 0, 0.03);
}

TEST_F(Playground, TheGateStopsACarUntilTheButtonIsPressed) {
  start(20, 0, 10);
  drive(10, 3);
  EXPECT_LT(motion().position.z, 8.3);
  EXPECT_LT(position_of("gate.lift"), 0.1);
  start(27, -10, 3);
  drive(3, 4);
  EXPECT_NEAR(position_of("gate.plunger"), 0.7, 0.01);
  start(20, -10, 10);
  drive(10, 3);
  EXPECT_NEAR(position_of("gate.plunger"), 0, 0.02);
  EXPECT_NEAR(position_of("gate.lift"), 3, 0.01);
  EXPECT_GT(motion().position.z, 15);
}

TEST_F(Playground, TheWallBreaksApartAndSlowsTheCar) {
  start(0, 40, 20);
  std::size_t breaks = 0;
  float slowest = 20;
  drive(20, 2, [&] {
    breaks += world.joint_breaks().size();
    slowest = std::min(slowest, motion().velocity.z);
  });
  EXPECT_GT(breaks, 20U);
  EXPECT_GT(slowest, 10);
  EXPECT_LT(slowest, 19);
  EXPECT_GT(motion().position.z, 62);
  EXPECT_GT(prop("wall.brick-2-4").z, 53);
}

TEST_F(Playground, TheBridgeCarriesACar) {
  for (const float speed : {4.0F, 12.0F}) {
    start(-28, -20, speed);
    drive(speed, 64 / speed, [&] {
      ASSERT_LT(gap_in("bridge."), 0.02F);
      ASSERT_TRUE(std::abs(motion().position.z - 10) > 6 || motion().position.y > 2.3);
    });
    EXPECT_GT(motion().position.z, 36);
    EXPECT_GT(motion().up.y, 0.95);
  }
}

TEST_F(Playground, TheSeeSawTipsAndTipsBack) {
  start(-14, -12, 3);
  float tipped = 0;
  drive(3, 12, [&] { tipped = std::max(tipped, position_of("see-saw.pivot")); });
  EXPECT_GT(tipped, 0.25);
  EXPECT_GT(motion().position.z, 15);
  EXPECT_NEAR(position_of("see-saw.pivot"), 0, 0.02);
}

TEST_F(Playground, TheJumpLandsInTheCrates) {
  start(-44, -10, 22);
  drive(22, 4);
  EXPECT_GT(motion().position.z, 55);
  EXPECT_LT(prop("jump-crates.crate-5-0").y, 4.5);
}

TEST_F(Playground, TheLoopCanBeDrivenWithoutSteering) {
  start(-64, 20, 30);
  float least_up = 1;
  drive(30, 4.5, [&] { least_up = std::min(least_up, motion().up.y); });
  EXPECT_LT(least_up, -0.98);
  EXPECT_GT(motion().up.y, 0.95);
  EXPECT_GT(motion().position.z, 65);
}

TEST_F(Playground, DummiesFlyAndStayInOnePiece) {
  start(20, 35, 20);
  drive(20, 3, [&] { ASSERT_LT(gap_in("dummy"), 0.03F); });
  EXPECT_TRUE(world.joints().broken(world.joints().find("dummy-0-0.stand")));
  EXPECT_GT(prop("dummy-0-0.chest").z, 50);
}

TEST_F(Playground, TheWreckingBallShovesACar) {
  start(46, 10, 0);
  drive(0, 4, [&] { ASSERT_LT(gap_in("wrecker."), 0.02F); });
  EXPECT_LT(motion().position.x, 45.8);
}

TEST_F(Playground, TheTowTruckKeepsItsWreck) {
  car = world.cars().find("tow-truck");
  const CarId wreck = world.cars().find("wreck");
  const std::vector<ScriptStep>& script = loaded().level.cars[car.index].script;
  world.cars().set_controls(wreck, {0, *loaded().level.cars[wreck.index].script[0].steer});
  world.cars().set_controls(car, {*script[0].throttle, *script[0].steer});
  run(world, script[1].at);
  world.cars().set_controls(car, {*script[1].throttle, *script[0].steer});
  run(world, 120, [&] {
    const Position at = motion().position;
    ASSERT_TRUE(at.x > 55 && at.x < 116 && at.z > 60 && at.z < 145) << at.x << ", " << at.z;
    ASSERT_LT(distance(world.cars().motion(wreck).position, at), 9.3);
  });
  EXPECT_GT(length(world.cars().motion(wreck).velocity), 3);
}

TEST_F(Playground, TheTractorKeepsItsTrailerAndItsLoad) {
  car = world.cars().find("tractor");
  const std::vector<ScriptStep>& script = loaded().level.cars[0].script;
  world.cars().set_controls(car, {*script[0].throttle, *script[0].steer});
  run(world, script[1].at);
  world.cars().set_controls(car, {*script[1].throttle, *script[0].steer});
  run(world, 90, [&] {
    ASSERT_TRUE(motion().position.x > 60 && motion().position.x < 116) << motion().position.x;
    ASSERT_LT(distance(prop("trailer.load"), motion().position), 6);
  });
  EXPECT_GT(length(motion().velocity), 3);
}

}  // namespace
}  // namespace pileup::yard
