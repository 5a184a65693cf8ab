// The levels in cases/, as they stand and with other sizes, masses and speeds.
#include <fmt/format.h>

#include "trial.h"

namespace pileup::yard {
namespace {

void expect_nothing_thrown(const std::string& text) {
  SCOPED_TRACE(text);
  Trial trial(text);
  const double start = trial.car().position.y;
  double highest = start;
  float car_speed = length(trial.car().velocity), prop_speed = 0;
  trial.play(360, [&] {
    highest = std::max(highest, trial.car().position.y);
    car_speed = std::max(car_speed, length(trial.car().velocity));
    for (const PropId prop : trial.world.props().all())
      prop_speed = std::max(prop_speed, speed_of(trial.world, prop));
  });
  EXPECT_LT(highest - start, 0.5);
  EXPECT_LT(prop_speed, 3 * car_speed);
}

TEST(ContactCase, ACarRunsOverSmallThingsAndThrowsNothing) {
  for (const int speed : {3, 6, 15, 35}) {
    const std::string velocity = fmt::format("velocity = [0, 0, {}]", speed);
    for (const char* name : {"over-a-cone", "over-a-light-box"})
      expect_nothing_thrown(case_text(name, {{"velocity = [0, 0, 6]", velocity}}));
  }
  for (const char* name : {"over-a-ragdoll", "through-dummies"})
    expect_nothing_thrown(case_text(name));
  expect_nothing_thrown(case_text("over-a-ragdoll", {{"[0.5, 0, 8]", "[0.9, 0, 8]"}}));
  expect_nothing_thrown(case_text("over-a-light-box", {{"mass = 0.5", "mass = 0.02"}}));
}

TEST(ContactCase, AWallOfPanelsIsAsOnePiece) {
  for (const char* height : {"0.6", "1.5", "4"}) {
    const auto speed_along = [&](int panels) {
      Trial trial(
          case_text("low-wall-seams", {{"height = 1.5", fmt::format("height = {}", height)},
                                       {"panels = 80", fmt::format("panels = {}", panels)}}));
      trial.play(360);
      return trial.car().velocity.z;
    };
    const float whole = speed_along(1);
    EXPECT_GT(whole, 15);
    for (const int panels : {80, 900})
      EXPECT_NEAR(speed_along(panels), whole, 0.05 * whole) << height;
  }
}

TEST(ContactCase, TrucksCannotPushACarThroughAFixedProp) {
  for (const char* box : {"box = [60, 5, 1]", "box = [60, 5, 0.05]"}) {
    Trial trial(case_text("through-a-fixed-prop", {{"box = [60, 5, 1]", box}}));
    trial.play(600);
    EXPECT_LT(trial.car("v").position.z, 20);
  }
}

TEST(ContactCase, AHeavyWeightOnALightChainStaysBelowItsStart) {
  Trial trial(case_text("heavy-chain"));
  const PropId weight = trial.world.props().all().back();
  const double start = where(trial.world, weight).y;
  double highest = 0;
  trial.play(3600, [&] { highest = std::max(highest, where(trial.world, weight).y); });
  EXPECT_LE(highest, start);
}

TEST(ContactCase, ANetComesToRest) {
  Trial trial(case_text("net", {{"k = 24", "k = 14"}}));
  trial.play(900);
  EXPECT_TRUE(trial.world.props().moved().empty());
}

TEST(ContactCase, BrickWallsStandAtAnySize) {
  for (const char* size :
       {"columns = 20, rows = 10", "columns = 2, rows = 40", "columns = 60, rows = 3",
        "columns = 24, rows = 24", "columns = 8, rows = 6, mass = 400"}) {
    Trial trial(case_text("large-brick-wall", {{"columns = 20, rows = 10", size}}));
    std::size_t breaks = 0;
    trial.play(120, [&] { breaks += trial.world.joint_breaks().size(); });
    EXPECT_EQ(breaks, 0U) << size;
    EXPECT_TRUE(trial.world.props().moved().empty()) << size;
  }
}

TEST(ContactCase, AMotorStopsAtAHalfTurnLimit) {
  for (const char* speed : {"speed = 15", "speed = -15", "speed = 90"}) {
    Trial trial(case_text("half-turn-limits", {{"speed = 15", speed}}));
    trial.play(300);
    EXPECT_NEAR(std::abs(trial.world.joints().position(trial.world.joints().all()[0])), kPi, 0.02);
    EXPECT_LT(length(trial.prop("d").spin), 0.01) << speed;
  }
}

TEST(ContactCase, ASpinningArmHitsWhatIsInItsWay) {
  for (const char* spin : {"spin = [0, 30, 0]", "spin = [0, 60, 0]", "spin = [0, 95, 0]"}) {
    Trial ball(case_text("spinning-arm", {{"spin = [0, 30, 0]", spin}}));
    ball.play(6);
    EXPECT_GT(length(ball.prop("t").velocity), 50) << spin;

    Trial car(case_text("spinning-arm", {{"spin = [0, 30, 0]", spin}, {"[0.8467,", "[50,"}}) +
              "[[car]]\nname = 'a'\nposition = [0, 0, -4.5]\n");
    for (int tick = 0; tick < 6; ++tick) car.referee.advance(car.world);
    EXPECT_GT(length(car.car().velocity), 20) << spin;
  }
}

TEST(ContactCase, ABrakedCarKeepsItsPlaceOnATurntable) {
  Trial trial(case_text("turntable"));
  const auto place = [&] {
    const Pose table = trial.prop("p").pose;
    return rotate(inverse(table.rotation), trial.car().position - table.position);
  };
  const Vec3 start = place();
  trial.play(3600);
  EXPECT_LT(length(place() - start), 0.02);
}

TEST(ContactCase, SmallBumpsDoNotHoldACar) {
  const auto distance_over = [](const char* bumps, const char* cell) {
    Trial trial(case_text("rough-ground", {{"0.03*random", bumps}, {"cell = 0.1", cell}}));
    trial.play(300);
    return trial.car().position.z;
  };
  const double smooth = distance_over("0*random", "cell = 5");
  for (const char* cell : {"cell = 0.1", "cell = 0.25"})
    EXPECT_NEAR(distance_over("0.03*random", cell), smooth, 0.2 * smooth) << cell;
}

TEST(ContactCase, RidingAWallIsSlowerThanBraking) {
  constexpr int kBrakingTicks = 726;  // 12.1 s, at the limit of grip.
  for (const char* steer : {"2.4, steer = 0", "2.4, steer = 0.3", "2.4, steer = 1"}) {
    Trial trial(case_text("wall-riding", {{"2.4, steer = 0", steer}}));
    trial.play(kBrakingTicks);
    EXPECT_GT(trial.car().position.z, -100) << steer;
  }
}

}  // namespace
}  // namespace pileup::yard
