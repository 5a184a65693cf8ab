// How a surface is cut up, and whether it is ground or fixed props, changes nothing.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "playthrough.h"

namespace pileup::yard {
namespace {

/// A slab from z = -20 to 180, in `pieces`: boxes of ground, or fixed props.
std::string slab(bool props, int pieces, Vec3 size, double x, double y) {
  return fmt::format(
      "[[{}]]\n{}repeat = {{ i = {} }}\nbox = [{}, {}, {}]\nposition = [{}, {}, '-20 + (i + 0.5) * "
      "{}']\n",
      props ? "prop" : "ground", props ? "fixed = true\n" : "", pieces, size.x, size.y,
      200.0 / pieces, x, y, 200.0 / pieces);
}

/// Expects `measure(text)` to be the same, whichever way the slab is made.
template <class Measure>
void expect_one_surface(const std::string& rest, Vec3 size, double x, double y,
                        const Measure& measure) {
  const std::string around =
      "[[ground]]\nplane = [900, 900]\nposition = [0, -1, 0]\n[[spawn]]\nposition = [-99, -1, "
      "0]\n" +
      rest;
  const auto measure_with = [&](bool props, int pieces) {
    Playthrough played(around + slab(props, pieces, size, x, y));
    played.play(150);
    return measure(played);
  };
  const double whole = measure_with(false, 1);
  EXPECT_GT(whole, 10) << rest;
  for (const auto& [props, pieces] : {std::pair(false, 150), {true, 1}, {true, 150}})
    EXPECT_NEAR(measure_with(props, pieces), whole, 0.03 * whole) << rest << props << pieces;
}

double car_travel(const Playthrough& played) { return played.car().position.z; }

TEST(Surfaces, AFloorIsOneForWheelsAndForAllShapes) {
  expect_one_surface(
      "[[car]]\nname = 'a'\nvelocity = [0, 0, 30]\ncontrols = [{ at = 1, brake = 1 }]\n",
      {20, 1, 0}, 0, -0.5, car_travel);
  for (const char* shape : {"box = [1, 0.4, 1]", "sphere = 0.2", "capsule = [0.1, 0.2]"}) {
    expect_one_surface(fmt::format("[[prop]]\nname = 'p'\n{}\nposition = [0, 0.2, 0]\nvelocity = "
                                   "[0, 0, 25]\nfriction = 0.6\n",
                                   shape),
                       {90, 1, 0}, 0, -0.5,
                       [](const Playthrough& played) { return played.prop("p").pose.position.z; });
  }
}

TEST(Surfaces, AWallOfAnyHeightIsOne) {
  for (const float height : {0.7F, 1.2F, 5.0F}) {
    expect_one_surface(
        "[[car]]\nname = 'a'\nposition = [0, -1, 0]\nheading = 0.15\nvelocity = [4.5, 0, 30]\n"
        "controls = [{ at = 0, throttle = 1, steer = -0.1 }]\n",
        {1, height, 0}, 3, height / 2 - 1, car_travel);
  }
}

TEST(Surfaces, ACeilingIsOne) {
  expect_one_surface(
      "[[prop]]\nname = 'p'\nbox = [1, 0.4, 1]\nposition = [0, 2.5, 0]\nvelocity = [0, 6, "
      "40]\nfriction = 0.6\n",
      {20, 1, 0}, 0, 3.5,
      [](const Playthrough& played) { return played.prop("p").pose.position.z; });
}

TEST(Resting, ABoxSinksLittleUnderAHundredTimesItsMass) {
  for (const float side : {0.2F, 1.0F}) {
    World world = world_on(plane());
    const Vec3 cube{side, side, side};
    world.props().add(box(cube, {0, side / 2, 0}, 2));
    const PropId top = world.props().add(box(cube, {0, 1.5 * side, 0}, 200));
    run(world, 5, [&] { ASSERT_GT(where(world, top).y, 1.5 * side - 0.01); });
    EXPECT_TRUE(world.props().asleep(top));
  }
}

TEST(Resting, PropsSleepUnderAParkedCar) {
  Playthrough played(R"(
    [[ground]]
    plane = [100, 100]
    [[prop]]
    repeat = { i = 2 }
    box = [0.6, 0.1, 5]
    position = ["1.8 * i - 0.9", 0.05, 0]
    mass = 15
    [[car]]
    name = "a"
    position = [0, 0.1, 0]
    controls = [{ at = 0, brake = 1 }])");
  played.play(300);
  EXPECT_TRUE(played.world.props().moved().empty());
  EXPECT_EQ(played.world.cars().grounded_wheels(played.world.cars().all()[0]), 15U);
}

TEST(Resting, LoadingWarnsOfMassesPastWhatIsSupported) {
  const auto warnings = [](int mass, const char* more) {
    return load_level_from_memory("masses.toml", fmt::format(R"(
      [[ground]]
      plane = [100, 100]
      [[prop]]
      repeat = {{ i = 2 }}
      name = "p{{i}}"
      box = [1, 1, 1]
      position = [9, "0.5 + i * {}", 0]
      mass = "1 + ({} - 1) * i"
      {})",
                                                             *more != 0 ? 3 : 1, mass, more))
        .report.warnings;
  };
  const char* joint = "[[joint]]\ntype = 'ball'\na = 'p0'\nb = 'p1'";
  EXPECT_THAT(warnings(100, ""), ::testing::IsEmpty());
  EXPECT_THAT(warnings(150, ""),
              ::testing::ElementsAre(::testing::HasSubstr("of 150 times its mass")));
  EXPECT_THAT(warnings(200, joint), ::testing::IsEmpty());
  EXPECT_THAT(warnings(300, joint),
              ::testing::ElementsAre(::testing::HasSubstr("joints link the prop \"p0\"")));
}

}  // namespace
}  // namespace pileup::yard
