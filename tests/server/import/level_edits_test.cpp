#include "pileup/import/level_edits.h"

#include "import_testing.h"

namespace pileup {
namespace {

TEST(LevelEdits, EverythingPlaceableLoadsAndCanBeTakenBack) {
  const testing::TempDir folder;
  const auto mesh =
      folder.write("a \"b\".obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n");
  import::LevelEdits edits(mesh, {.scale = 5});
  const std::string bare = edits.file_text("Mine");
  for (const std::string& thing : import::LevelEdits::placeable()) {
    SCOPED_TRACE(thing);
    edits.place(thing, {{1, 0, 2}, 0.5F});
    const LoadedLevel loaded =
        load_level(folder.write("a.toml", edits.file_text("Mine")), edits.options());
    EXPECT_GE(loaded.report.bounds.max.x, 45);
    loaded.report.groups.empty() ? edits.remove(loaded.level.props.at(0).def)
                                 : edits.remove(loaded.report.groups[0]);
    EXPECT_EQ(edits.file_text("Mine"), bare);
  }
  EXPECT_THAT(refusal_of([&] { edits.place("../ramp.toml", {}); }), HasSubstr("There is no"));
}

TEST(LevelEdits, RemoveFromABuiltInLevel) {
  const testing::TempDir folder;
  const LoadedLevel before = load_level("playground");
  import::LevelEdits edits("playground", {});
  edits.remove(before.report.groups.at(0));
  edits.remove(before.level.props.back().def);
  const LoadedLevel after = load_level(folder.write("a.toml", edits.file_text("Mine")));
  EXPECT_EQ(after.level.name, "Mine");
  EXPECT_EQ(after.report.groups.size() + 1, before.report.groups.size());
  EXPECT_NE(after.level.props.back(), before.level.props.back());
}

TEST(RouteRecorder, ClosesALapWithoutItsResetsAndReversals) {
  import::RouteRecorder recorder(10);
  const auto drive = [&](int from, int to, double radius = 50) {
    for (int i = from; i != to; i += to > from ? 1 : -1)
      recorder.add({radius * std::cos(i * 0.08), 0, radius * std::sin(i * 0.08)}, false);
  };
  drive(0, 20);
  drive(20, 17);
  drive(17, 40);
  for (const double radius : {55.0, 60.0, 65.0}) drive(40, 41, radius);
  recorder.add({50 * std::cos(3.0), 0, 50 * std::sin(3.0)}, true);
  drive(38, 70);
  EXPECT_FALSE(recorder.route().closed);
  drive(70, 99);
  const Route route = recorder.route();
  EXPECT_TRUE(route.closed);
  for (std::size_t i = 0; i < route.points.size(); ++i) {
    const Position here = route.points[i].position,
                   next = route.points[(i + 1) % route.points.size()].position;
    EXPECT_NEAR(distance(here, {}), 50, 0.01);
    EXPECT_LT(cross(here - Position{}, next - Position{}).y, 0);
  }
}

}  // namespace
}  // namespace pileup
