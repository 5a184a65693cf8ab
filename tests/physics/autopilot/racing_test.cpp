#include <algorithm>

#include "outing.h"

namespace pileup::outing {
namespace {

/// On the paperclip's first straight, whose hairpin turns left.
double metres_left(const Outing& outing, CarId car) { return outing.motion(car).position.x; }

void run_to(Outing& outing, CarId car, float along) {
  for (int tick = 0; tick < 3000 && outing.map.distance_along(outing.motion(car).position) < along;
       ++tick)
    outing.step();
}

TEST(Racing, GoesWideBeforeABendAndClipsItsInside) {
  Outing outing(paperclip());
  const CarId car = outing.add({{0, 0, 10}});
  run_to(outing, car, 270);
  EXPECT_LT(metres_left(outing, car), -2.5);
  run_to(outing, car, 300 + 9 * kPi);
  EXPECT_LT(distance(outing.motion(car).position, {18, 0.7, 300}), 16);
}

TEST(Racing, TheLineKeepsOffAnEdgeThatTheRouteDoesNotKnowOf) {
  Level level = paperclip();
  level.mesh = {};
  add_quad(level, {-2.5, 0, -30}, {60, 0, 0}, {0, 0, 360});
  Outing outing(level);
  const CarId car = outing.add({{0, 0, 10}});
  run_to(outing, car, 280);
  EXPECT_GT(metres_left(outing, car), -1.8);
  EXPECT_LT(outing.lap().first, 40);
}

TEST(Racing, EachSkillIsQuickerThanTheLast) {
  double last = 1e9;
  for (const Skill skill : {Skill::kBeginner, Skill::kAmateur, Skill::kAdvanced, Skill::kExpert}) {
    Outing outing(paperclip());
    outing.add({{0, 0, 10}}, skill);
    const double seconds = outing.lap().first + outing.lap().first;
    EXPECT_LT(seconds, 0.99 * last) << kSkillNames[static_cast<std::size_t>(skill)];
    last = seconds;
  }
}

TEST(Racing, ABeginnersLapsVaryAndASteadyDriversDoNot) {
  const auto spread = [](Skill skill) {
    Outing outing(paperclip());
    outing.add({{0, 0, 10}}, skill);
    outing.lap();
    std::vector<double> laps(5);
    for (double& lap : laps) lap = outing.lap().first;
    return std::ranges::max(laps) - std::ranges::min(laps);
  };
  EXPECT_LT(spread(Skill::kSteady), 0.1);
  EXPECT_GT(spread(Skill::kBeginner), 0.3);
}

TEST(Racing, AnExpertPassesAnAmateurInTheSameCarWithoutAHit) {
  Outing outing(paperclip());
  const CarId expert = outing.add({{0, 0, 10}}, Skill::kExpert);
  const CarId amateur = outing.add({{0, 0, 30}}, Skill::kAmateur);
  outing.lap();
  outing.lap();
  const auto along = [&](CarId car) {
    return outing.map.distance_along(outing.motion(car).position);
  };
  EXPECT_GT(std::remainder(along(expert) - along(amateur), outing.map.route_length()), 10);
  EXPECT_LT(outing.hardest_hit, 2);
}

TEST(Racing, TakesTheInsideOnlyWhenPressedAndOnlyIfItDefends) {
  const auto inmost = [](Skill skill, bool pressed) {
    Outing outing(paperclip());
    const CarId car = outing.add({{0, 0, 10}}, skill);
    outing.lap();
    // Put in its mirrors, with no car there to get in the way.
    double most = -9;
    while (outing.motion(car).position.z < 220) {
      CarMotion rival = outing.motion(car);
      rival.position += rival.forward * -12;
      if (pressed) outing.pilot().look(outing.motion(car), {&rival, 1});
      outing.step();
      if (outing.motion(car).position.z > 120) most = std::max(most, metres_left(outing, car));
    }
    return most;
  };
  EXPECT_GT(inmost(Skill::kExpert, true), 2);
  EXPECT_LT(inmost(Skill::kExpert, false), 0);
  EXPECT_LT(inmost(Skill::kSteady, true), 0);
}

TEST(Racing, SteersRoundLoosePropsAndShovesThroughThoseThatFillTheRoad) {
  for (const float mass : {5.0F, 400.0F}) {
    Level level = paperclip();
    for (const Position place : {Position{-3, 0.5, 150}, {0, 0.5, 230}, {39, 0.5, 180}})
      level.props.push_back({{.shapes = {{}}, .pose = {place}, .mass = mass}});
    Outing clear(level);
    clear.add({{0, 0, 10}});
    EXPECT_LT(clear.lap().first, 40) << mass;
    EXPECT_EQ(clear.prop_hits, 0) << mass;

    level.props.clear();
    for (const double x : {-4, -2, 0, 2, 4})
      level.props.push_back({{.shapes = {{}}, .pose = {{x, 0.5, 150}}, .mass = mass / 4}});
    Outing blocked(level);
    const CarId car = blocked.add({{0, 0, 10}});
    EXPECT_LT(blocked.lap().first, 70) << mass;
    EXPECT_GT(blocked.prop_hits, 0) << mass;
    EXPECT_LT(blocked.world.cars().damage(car), 0.01) << mass;
  }
}

}  // namespace
}  // namespace pileup::outing
