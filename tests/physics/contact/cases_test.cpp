// The levels in cases/, as they stand and with other sizes, masses and speeds.
#include <fmt/format.h>

#include "playthrough.h"

namespace pileup::yard {
namespace {

void expect_nothing_thrown(const std::string& text) {
  SCOPED_TRACE(text);
  Playthrough played(text);
  const double start = played.car().position.y;
  double highest = start;
  float car_speed = length(played.car().velocity), prop_speed = 0;
  played.play(360, [&] {
    highest = std::max(highest, played.car().position.y);
    car_speed = std::max(car_speed, length(played.car().velocity));
    for (const PropId prop : played.world.props().all())
      prop_speed = std::max(prop_speed, speed_of(played.world, prop));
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
      Playthrough played(
          case_text("low-wall-seams", {{"height = 1.5", fmt::format("height = {}", height)},
                                       {"panels = 80", fmt::format("panels = {}", panels)}}));
      played.play(360);
      return played.car().velocity.z;
    };
    const float whole = speed_along(1);
    EXPECT_GT(whole, 15);
    for (const int panels : {80, 900})
      EXPECT_NEAR(speed_along(panels), whole, 0.05 * whole) << height;
  }
}

TEST(ContactCase, TrucksCannotPushACarThroughAFixedProp) {
  for (const char* box : {"box = [60, 5, 1]", "box = [60, 5, 0.05]"}) {
    Playthrough played(case_text("through-a-fixed-prop", {{"box = [60, 5, 1]", box}}));
    played.play(600);
    EXPECT_LT(played.car("v").position.z, 20);
  }
}

TEST(ContactCase, AHeavyWeightOnALightChainStaysBelowItsStart) {
  Playthrough played(case_text("heavy-chain"));
  const PropId weight = played.world.props().all().back();
  const double start = where(played.world, weight).y;
  double highest = 0;
  played.play(3600, [&] { highest = std::max(highest, where(played.world, weight).y); });
  EXPECT_LE(highest, start);
}

TEST(ContactCase, ANetComesToRest) {
  Playthrough played(case_text("net", {{"k = 24", "k = 14"}}));
  played.play(900);
  EXPECT_TRUE(played.world.props().moved().empty());
}

TEST(ContactCase, BrickWallsStandAtAnySize) {
  for (const char* size : {"columns = 20, rows = 10", "columns = 2, rows = 40",
                           "columns = 60, rows = 3", "columns = 24, rows = 24",
                           "columns = 12, rows = 80", "columns = 8, rows = 6, mass = 400"}) {
    Playthrough played(case_text("large-brick-wall", {{"columns = 20, rows = 10", size}}));
    std::size_t breaks = 0;
    played.play(120, [&] { breaks += played.world.joint_breaks().size(); });
    EXPECT_EQ(breaks, 0U) << size;
    EXPECT_TRUE(played.world.props().moved().empty()) << size;
  }
}

TEST(ContactCase, ATallStackOfCratesFallsAsleep) {
  Playthrough played(case_text(
      "large-brick-wall", {{"brick-wall", "crates"}, {"columns = 20, rows = 10", "rows = 30"}}));
  played.play(600);
  EXPECT_TRUE(played.world.props().moved().empty());
}

TEST(ContactCase, AMotorStopsAtAHalfTurnLimit) {
  for (const char* speed : {"speed = 15", "speed = -15", "speed = 90"}) {
    Playthrough played(case_text("half-turn-limits", {{"speed = 15", speed}}));
    played.play(300);
    EXPECT_NEAR(std::abs(played.world.joints().position(played.world.joints().all()[0])), kPi,
                0.02);
    EXPECT_LT(length(played.prop("d").spin), 0.01) << speed;
  }
}

TEST(ContactCase, ASpinningArmHitsWhatIsInItsWay) {
  for (const char* spin : {"spin = [0, 30, 0]", "spin = [0, 60, 0]", "spin = [0, 95, 0]"}) {
    Playthrough ball(case_text("spinning-arm", {{"spin = [0, 30, 0]", spin}}));
    ball.play(6);
    EXPECT_GT(length(ball.prop("t").velocity), 50) << spin;

    Playthrough car(case_text("spinning-arm", {{"spin = [0, 30, 0]", spin}, {"[0.8467,", "[50,"}}) +
                    "[[car]]\nname = 'a'\nposition = [0, 0, -4.5]\n");
    for (int tick = 0; tick < 6; ++tick) car.referee.advance(car.world);
    EXPECT_GT(length(car.car().velocity), 20) << spin;
  }
}

TEST(ContactCase, ABrakedCarKeepsItsPlaceOnATurntable) {
  Playthrough played(case_text("turntable"));
  const auto place = [&] {
    const Pose table = played.prop("p").pose;
    return rotate(inverse(table.rotation), played.car().position - table.position);
  };
  const Vec3 start = place();
  played.play(3600);
  EXPECT_LT(length(place() - start), 0.02);
}

TEST(ContactCase, SmallBumpsDoNotHoldACar) {
  const auto distance_over = [](const char* bumps, const char* cell) {
    Playthrough played(case_text("rough-ground", {{"0.03*random", bumps}, {"cell = 0.1", cell}}));
    played.play(300);
    return played.car().position.z;
  };
  const double smooth = distance_over("0*random", "cell = 5");
  for (const char* cell : {"cell = 0.1", "cell = 0.25"})
    EXPECT_NEAR(distance_over("0.03*random", cell), smooth, 0.2 * smooth) << cell;
}

TEST(ContactCase, RidingAWallIsSlowerThanBraking) {
  constexpr int kBrakingTicks = 726;  // 12.1 s, at the limit of grip.
  for (const char* steer : {"2.4, steer = 0", "2.4, steer = 0.3", "2.4, steer = 1"}) {
    Playthrough played(case_text("wall-riding", {{"2.4, steer = 0", steer}}));
    played.play(kBrakingTicks);
    EXPECT_GT(played.car().position.z, -100) << steer;
  }
}

}  // namespace
}  // namespace pileup::yard
