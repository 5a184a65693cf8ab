#include <fmt/format.h>

#include <random>

#include "import_testing.h"

namespace pileup {
namespace {

std::string cone_row(const char* tag, double radius, double angle, double x = 0) {
  return fmt::format("{},{:.2f},{:.2f}\n", tag, x + radius * std::cos(angle),
                     radius * std::sin(angle));
}

std::string cone_file(const std::vector<std::string>& rows, std::string text = "tag,x,y\n") {
  for (const std::string& row : rows) text += row;
  return text;
}

TEST(ConeMap, TheRoadLiesBetweenBlueAndYellow) {
  const LoadedLevel loaded = load_level(case_file("cones.csv"));
  EXPECT_THAT(loaded.report.warnings, IsEmpty());
  EXPECT_NEAR(loaded.report.lap_length_m.value(), 188.5, 0.2);
  for (const RoutePoint& point : loaded.level.route.points)
    ASSERT_NEAR(point.left + point.right, 4, 0.05);
  ASSERT_EQ(loaded.level.props.size(), 48U);
  EXPECT_EQ(loaded.level.props[0].def.motion, Motion::kMoving);
  // Blue is inside and on the left, so the lap runs anticlockwise from above.
  const RoutePoint &a = loaded.level.route.points[0], &b = loaded.level.route.points[1];
  EXPECT_GT(cross(a.position - Position{}, b.position - Position{}).y, 0);
}

TEST(ConeMap, TheOrderOfTheRowsDoesNotMatter) {
  std::vector<std::string> rows{cone_row("Orange_Big", 34, 0.02), cone_row("big_orange", 42, 0.02)};
  for (const auto& [tag, count, offset] : {std::tuple{"blue", 61, 0.0}, {"YELLOW", 70, 3.6}}) {
    for (int i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * i / count;
      if (i != 17) rows.push_back(cone_row(tag, 28 + 8 * std::cos(3 * angle) + offset, angle));
    }
  }
  const LoadedLevel listed = load_level_from_memory("a.csv", cone_file(rows));
  EXPECT_TRUE(listed.level.route.closed);
  EXPECT_NEAR(listed.report.lap_length_m.value(), 215, 3);
  EXPECT_NEAR(listed.level.route.points.at(0).position.x, 38, 1);
  std::mt19937 random(1);
  for (const char* header : {"tag,x,y\n", ""}) {
    std::shuffle(rows.begin(), rows.end(), random);
    EXPECT_TRUE(load_level_from_memory("a.csv", cone_file(rows, header)).level == listed.level);
  }
}

TEST(ConeMap, AStraightIsAStageAndAFigureOfEightIsAPlaceToDrive) {
  std::vector<std::string> straight, eight;
  for (int i = 0; i < 16; ++i) {
    straight.push_back(fmt::format("blue,{0},1.5\nyellow,{0},-1.5\n", 5 * i));
    const double angle = std::numbers::pi * i / 8;
    eight.insert(eight.end(),
                 {cone_row("blue", 7.6, angle, -9.1), cone_row("yellow", 7.6, angle, 9.1)});
    if (std::cos(angle) < 0.9)
      eight.insert(eight.end(),
                   {cone_row("yellow", 10.6, angle, -9.1), cone_row("blue", -10.6, angle, 9.1)});
  }
  const LoadedLevel stage = load_level_from_memory("a.csv", cone_file(straight));
  EXPECT_FALSE(stage.level.route.closed);
  EXPECT_NEAR(stage.report.lap_length_m.value(), 75, 0.5);
  const LoadedLevel pad = load_level_from_memory("a.csv", cone_file(eight));
  EXPECT_THAT(pad.level.route.points, IsEmpty());
  EXPECT_GT(pad.level.spawns.size(), 20U);
  EXPECT_THAT(pad.report.warnings, ElementsAre(HasSubstr("a place to drive")));
  EXPECT_THAT(refusal("a.csv", cone_file(straight) + "bleu,1,1\n"),
              HasSubstr("a.csv:34: \"bleu\" is not blue"));
}

}  // namespace
}  // namespace pileup
