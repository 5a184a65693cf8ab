// Spawns, resets, shooting and a level's machinery.

#include <algorithm>
#include <limits>

#include "fixtures.h"
#include "pileup/import/load_level.h"

namespace pileup::testing {
namespace {

void expect_everyone_placed_apart(const Table& table, std::size_t count) {
  ASSERT_EQ(table.cars().all().size(), count);
  for (const CarId car : table.cars().all()) ASSERT_FALSE(table.cars().overlaps_another(car));
}

TEST(Spawns, NeverOverlap) {
  expect_everyone_placed_apart(Table(yard(), Rules{.cars = 10}), 10);
  expect_everyone_placed_apart(Table(yard(400), Rules{.cars = 10'000}), 10'000);
  expect_everyone_placed_apart(Table(ring(), Rules{.cars = 400}), 400);
}

TEST(Spawns, StayInsideWallsAndOutOfProps) {
  Level level = pen(60);
  add_quad(level.mesh, {30, 0, -30}, {100, 0, 0}, {0, 0, 60});
  level.props.push_back({box_prop("shed", {0, 2, 0}, {12, 4, 12})});
  level.props[0].def.motion = Motion::kFixed;
  const Table table(level, Rules{.cars = 100});
  expect_everyone_placed_apart(table, 100);
  for (const CarId car : table.cars().all()) {
    const Position p = table.cars().motion(car).position;
    EXPECT_LT(p.x, 30);
    EXPECT_TRUE(std::abs(p.x) > 6.8 || std::abs(p.z) > 7.9);
  }
}

TEST(Spawns, APlayerWaitsUntilThereIsRoom) {
  Table table(pen(6));
  std::vector<PlayerId> ids;
  do {
    ids.push_back(table.join("Ann"));
  } while (table.game.car(ids.back()) && ids.size() < 10);
  table.run(1.5);
  EXPECT_TRUE(table.game.player(ids.back())->watching);
  EXPECT_TRUE(table.heard(ids.back(), "no room"));
  table.game.apply(LeaveCommand{ids.front()});
  table.run(1.5);
  EXPECT_TRUE(table.game.car(ids.back()));
}

TEST(Spawns, ALevelWithNoGroundHasOnlyWatchers) {
  Table table(Level{}, Rules{.cars = 2});
  const PlayerId ann = table.join("Ann");
  table.run(2);
  EXPECT_TRUE(table.game.player(ann)->watching);
}

TEST(Resets, RightACarWhereItLiesAndAreRateLimited) {
  Table table(yard());
  const PlayerId ann = table.join("Ann");
  table.world().cars().set_state(
      table.game.car(ann), rigid_car_state({}, {{30, 1.2, 30}, rotation_about({0, 0, 1}, kPi)}));
  table.game.set_input(ann, {.buttons = kButtonReset});
  table.step();
  EXPECT_GT(table.motion(ann).up.y, 0.99F);
  EXPECT_LT(distance(table.motion(ann).position, {30, 1, 30}), 2);
  table.run(2.9);
  EXPECT_EQ(table.game.respawns(), 1U);
  table.run(0.2);
  EXPECT_EQ(table.game.respawns(), 2U);
  EXPECT_LT(distance(table.motion(ann).position, {}), 2) << "twice in one place goes to a spawn";
}

TEST(Resets, BringBackACarThatFellOffButNeverAScriptedOne) {
  Level level = yard(30);
  level.cars.push_back({.name = "a", .spawn = {{8, 0, 0}}, .script = {{.throttle = 1}}});
  Table table(level);
  const PlayerId ann = table.join("Ann");
  table.game.set_input(ann, {{.throttle = 1}});
  ASSERT_TRUE(table.run_until([&] { return table.game.respawns() == 1; }, 10));
  EXPECT_GT(table.motion(ann).position.y, 0);
  table.run(1);
  EXPECT_LT(table.cars().motion(table.cars().find("a")).position.y, -20);
}

TEST(Ghosting, LastsUntilTheCarIsClear) {
  Table table(yard());
  const PlayerId ann = table.join("Ann");
  table.step();
  const PlayerId bob = table.join("Bob");
  EXPECT_TRUE(table.cars().ghost(table.game.car(bob)));
  table.carry(ann, table.motion(bob).position);
  table.run(4);
  EXPECT_TRUE(table.cars().ghost(table.game.car(bob)));
  table.carry(ann, {-30, 0, -30});
  EXPECT_FALSE(table.cars().ghost(table.game.car(bob)));
}

TEST(Inputs, BadNumbersCountAsNothing) {
  Table table(yard());
  const PlayerId ann = table.join("Ann");
  const float nan = std::numeric_limits<float>::quiet_NaN();
  table.game.set_input(ann, {{nan, 1e30F, -nan}, kButtonFire, {1e30F, nan, 0}});
  table.game.set_input(999, {});
  table.run(0.1);
  EXPECT_EQ(table.cars().controls(table.game.car(ann)), Controls{.steer = 1});
  EXPECT_EQ(table.game.added_props().size(), 1U);
}

/// Two players side by side, facing two 5 kg plates that hang on ball joints.
class Range : public ::testing::Test {
 protected:
  static Level level() {
    Level level = yard();
    level.spawns = {{{0, 0, 0}}, {{4, 0, 0}}};
    level.restore_after_s = 6;
    for (const auto& [name, x] : {std::pair{"near", 0.0}, std::pair{"far", -4.0}}) {
      level.props.push_back({box_prop(name, {x, 1.6, 6}, {1, 1, 0.2F})});
      level.props.back().def.damping = 2;
      level.joints.push_back({{.name = name, .anchor = {x, 2.2, 6}}, "", name});
    }
    return level;
  }

  void shoot(PlayerId player, PropId prop) {
    const Vec3 way =
        props().pose(prop).position - (table_.motion(player).position + Vec3{0, 1.3F, 0});
    const float flight_s = length(way) / kBallSpeed;
    table_.game.set_input(player, {{}, kButtonFire, way + Vec3{0, 4.9F * flight_s * flight_s, 0}});
    table_.step();
    table_.game.set_input(player, {});
    table_.run(2);
  }
  const Props& props() const { return table_.game.world().props(); }
  bool cut(const char* name) const {
    return table_.game.world().joints().broken(table_.game.world().joints().find(name));
  }
  Selection selection(PlayerId player) const {
    return table_.game.selection(table_.game.car(player));
  }

  Table table_{level()};
  const PlayerId ann_ = table_.join("Ann"), bob_ = table_.join("Bob");
  const PropId near_ = props().find("near"), far_ = props().find("far");
};

TEST_F(Range, ABallLeavesFromAboveTheCarAndExpires) {
  table_.run(1);
  table_.game.set_input(ann_, {.buttons = kButtonFire, .aim = {-7, 0, 0}});
  table_.step();
  ASSERT_EQ(table_.game.added_props().size(), 1U);
  const AddedProp ball = table_.game.added_props()[0];
  const float roof = table_.cars().points(table_.game.car(ann_))[4].y;
  EXPECT_NEAR(ball.prop.def.pose.position.y, table_.motion(ann_).position.y + roof + 0.5, 0.02);
  EXPECT_NEAR(ball.prop.def.velocity.x, -15, 0.05);
  EXPECT_EQ(ball.prop.def.mass, 1);
  EXPECT_EQ(ball.shooter, ann_);

  table_.run(1.9);
  EXPECT_EQ(table_.all.props_added.size(), 8U) << "four a second, however fire is held";
  table_.game.set_input(ann_, {});
  table_.run(4);
  EXPECT_TRUE(table_.game.added_props().empty());
  EXPECT_EQ(table_.all.props_removed, table_.all.props_added);
}

TEST_F(Range, OneBallSelectsAndASecondInARowCuts) {
  shoot(ann_, near_);
  EXPECT_EQ(selection(ann_).prop, near_);
  EXPECT_FALSE(selection(bob_).prop);
  shoot(ann_, far_);
  EXPECT_EQ(selection(ann_).prop, far_);
  shoot(bob_, far_);
  shoot(ann_, near_);
  EXPECT_FALSE(cut("near") || cut("far"));
  shoot(ann_, near_);
  EXPECT_TRUE(cut("near"));
  EXPECT_EQ(table_.all.joints.size(), 1U);
}

TEST_F(Range, PullKeepsToTheJointAndHoversWhatIsCut) {
  shoot(ann_, near_);
  table_.game.set_input(ann_, {.buttons = kButtonPull});
  table_.run(2);
  EXPECT_LT(props().pose(near_).position.z, 5.6);
  EXPECT_NEAR(distance(props().pose(near_).position, {0, 2.2, 6}), 0.6, 0.02);

  table_.game.set_input(ann_, {});
  table_.run(2);
  shoot(ann_, near_);
  table_.game.set_input(ann_, {{.throttle = -0.3F}, kButtonPull});
  table_.run(8);
  const Vec3 above = props().pose(near_).position - table_.motion(ann_).position;
  EXPECT_LT(std::abs(above.x) + std::abs(above.z), 0.3F);
  EXPECT_NEAR(above.y, 2.5F, 0.5F);
  EXPECT_TRUE(cut("near")) << "it is not put back while it is held";

  table_.game.set_input(ann_, {});
  table_.run(1.1);
  EXPECT_FALSE(cut("near"));
  EXPECT_LT(distance(props().pose(near_).position, {0, 1.6, 6}), 0.02);
  EXPECT_FALSE(selection(ann_).prop);
}

TEST_F(Range, TheFirstToPullKeepsAPropUntilTheyGo) {
  shoot(ann_, near_);
  shoot(bob_, near_);
  table_.game.set_input(bob_, {.buttons = kButtonPull});
  table_.step();
  table_.game.set_input(ann_, {.buttons = kButtonPull});
  table_.run(0.5);
  EXPECT_EQ(selection(bob_), (Selection{near_, true}));
  EXPECT_EQ(selection(ann_), (Selection{near_, false}));
  table_.game.apply(LeaveCommand{bob_});
  table_.step();
  EXPECT_TRUE(selection(ann_).pulling);
}

TEST_F(Range, NobodyShootsInADerby) {
  table_.game.apply(RestartCommand{"derby"});
  ASSERT_TRUE(table_.run_until(Phase::kCountdown, 1));
  ASSERT_TRUE(table_.run_until(Phase::kRunning, 10));
  table_.game.set_input(ann_, {.buttons = kButtonFire});
  table_.run(0.5);
  EXPECT_TRUE(table_.all.props_added.empty());
}

TEST(Gallery, EachBrickCanBeSelectedCutAndFetched) {
  const Level gallery = load_level("gallery").level;
  for (const LevelJoint& joint : gallery.joints) {
    SCOPED_TRACE(joint.def.name);
    Level level = gallery;
    level.spawns = {{{joint.def.anchor.x, 0, -2}}};
    Table table(level);
    const PlayerId ann = table.join("Ann");
    const World& world = table.game.world();
    const PropId brick = world.props().find(joint.b);
    table.run(3);
    const auto selected = [&] { return table.game.selection(table.game.car(ann)).prop == brick; };
    const auto cut = [&] { return world.joints().broken(world.joints().find(joint.def.name)); };
    // Some bricks swing, so a ball may miss.
    const auto shoot_until = [&](const std::function<bool()>& done) {
      for (int shot = 0; shot < 8 && !done(); ++shot) {
        const Position muzzle = table.motion(ann).position + Vec3{0, 1.3F, 0};
        const Vec3 way = world.props().pose(brick).position - muzzle;
        table.game.set_input(ann,
                             {{}, kButtonFire, way + Vec3{0, length_squared(way) * 0.0218F, 0}});
        table.step();
        table.game.set_input(ann, {});
        table.run(1.1);
      }
      return done();
    };
    ASSERT_TRUE(shoot_until(selected));
    EXPECT_FALSE(cut());
    ASSERT_TRUE(shoot_until(cut));
    table.game.set_input(ann, {.buttons = kButtonPull});
    table.run(4);
    EXPECT_LT(
        distance(world.props().pose(brick).position, table.motion(ann).position + Vec3{0, 2.4F, 0}),
        0.5);
  }
}

TEST(Triggers, RunAMotorAndStopItAfterTheirDelay) {
  Level level = yard();
  level.props.push_back({box_prop("gate", {20, 2, 0}, {2, 1, 0.2F})});
  level.joints.push_back({{.name = "rail",
                           .type = JointType::kSlider,
                           .anchor = {20, 2, 0},
                           .axis = {1, 0, 0},
                           .limits = JointLimits{0, 2},
                           .motor = JointMotor{0, 500}},
                          "",
                          "gate"});
  level.triggers.push_back({.name = "mat",
                            .pose = {{0, 1, 20}},
                            .size = {4, 2, 4},
                            .on = {{"rail", 2}},
                            .off = {{"rail", -2}},
                            .off_delay_s = 2});
  Table table(level);
  const PlayerId ann = table.join("Ann");
  const auto opening = [&] {
    return table.world().joints().position(table.world().joints().find("rail"));
  };
  table.carry(ann, {0, 0, 20});
  table.run(1.5);
  EXPECT_NEAR(opening(), 2, 0.02);
  table.carry(ann, {0, 0, 30});
  table.run(1.5);
  EXPECT_NEAR(opening(), 2, 0.02);
  table.run(2);
  EXPECT_NEAR(opening(), 0, 0.02);
}

TEST(Scripts, HoldEachValueUntilItIsSetAgain) {
  Level level = yard();
  level.cars.push_back({.name = "a", .script = {{.throttle = 1}, {.at = 0.1, .steer = 0.5F}}});
  Table table(level);
  const CarId car = table.cars().find("a");
  table.run(0.1);
  EXPECT_EQ(table.cars().controls(car), Controls{.throttle = 1});
  table.step();
  EXPECT_EQ(table.cars().controls(car), (Controls{.throttle = 1, .steer = 0.5F}));
}

}  // namespace
}  // namespace pileup::testing
