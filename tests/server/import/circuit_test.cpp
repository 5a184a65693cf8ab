#include <fmt/core.h>

#include <functional>

#include "import_testing.h"

namespace pileup {
namespace {

constexpr double kTurn = 2 * 3.14159265358979323846;

/// Rows of a circle, anticlockwise in the file, each written by `row` from its x and y.
std::string circle_rows(const std::function<std::string(double, double)>& row, int count = 120,
                        double radius = 200) {
  std::string text;
  for (int i = 0; i < count; ++i)
    text += row(radius * std::cos(kTurn * i / count), radius * std::sin(kTurn * i / count)) + '\n';
  return text;
}

std::string usual_row(double x, double y) { return fmt::format("{:.3f},{:.3f},4.125,6.250", x, y); }

std::string with_every(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string as_utf16(std::string_view text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

LoadedLevel circuit_of(std::string_view text) { return load_level_from_memory("track.csv", text); }

const std::string kCircleHeader = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n";
const std::string kCircleRows = circle_rows(usual_row);

TEST(Circuit, BecomesARoadWithVergesWallsAndAGrid) {
  const LoadedLevel loaded = circuit_of(kCircleHeader + kCircleRows);
  EXPECT_THAT(loaded.report.warnings, IsEmpty());
  EXPECT_NEAR(loaded.report.lap_length_m.value(), 120 * 400 * std::sin(kTurn / 240), 0.01);
  EXPECT_TRUE(loaded.level.route.closed);
  expect_open_road(loaded);

  // The file's +y is -Z, so the lap starts toward -Z with the circle's middle on the left.
  EXPECT_NEAR(std::abs(loaded.level.checkpoints.at(0).heading), kPi, 0.01);
  EXPECT_EQ(material_under(loaded, {194, 5, 0}).surface, Surface::kRoad);
  EXPECT_EQ(material_under(loaded, {206, 5, 0}).surface, Surface::kGrass);
  EXPECT_NEAR(loaded.ground->cast_ray({200, 0.5, 0}, {1, 0, 0}, 50).value().distance, 10.1, 0.3);

  const std::vector<Spawn>& grid = loaded.level.spawns;
  ASSERT_GT(grid.size(), 300U);
  EXPECT_NEAR(grid[0].position.z, 8, 0.3);
  for (std::size_t i = 1; i < grid.size(); ++i) {
    EXPECT_EQ(material_under(loaded, grid[i].position + Vec3{0, 1, 0}).surface, Surface::kRoad);
    EXPECT_GT(distance(grid[i].position, grid[i - 1].position), 4.5);
  }
}

TEST(Circuit, EverySpellingGivesTheSameLevel) {
  const std::string clean = kCircleHeader + kCircleRows;
  const std::string semicolons = with_every(clean, ",", ";");
  const std::string first_row = kCircleRows.substr(0, kCircleRows.find('\n') + 1);
  const std::pair<const char*, std::string> spellings[] = {
      {"no header", kCircleRows},
      {"semicolons", semicolons},
      {"tabs", with_every(clean, ",", "\t")},
      {"spaces", with_every(clean, ",", "  ")},
      {"decimal commas", with_every(semicolons, ".", ",")},
      {"decimal commas and spaces", with_every(with_every(kCircleRows, ",", " "), ".", ",")},
      {"quoted", with_every(with_every('"' + clean, ",", "\",\""), "\n", "\"\n\"") + '"'},
      {"byte-order mark", "\xEF\xBB\xBF" + clean},
      {"UTF-16", as_utf16(with_every(clean, "\n", "\r\n"), false)},
      {"UTF-16, big-endian", as_utf16(clean, true)},
      {"old Mac", with_every(clean, "\n", "\r")},
      {"Latin-1 title", "N\xFCrburg, 2024\n\n" + clean},
      {"blank rows", with_every(clean, "\n", ",\n,,,,\n\n")},
      {"units", kCircleHeader + with_every(kCircleRows, ",", " m,")},
      {"minus signs", with_every(clean, "-", "\u2212")},
      {"repeated points", kCircleHeader + circle_rows([](double x, double y) {
                            return usual_row(x, y) + '\n' + usual_row(x, y);
                          })},
      {"repeated last row", clean + first_row},
      {"columns by name", "Width Left,note,Y,X,widthRight\n" + circle_rows([](double x, double y) {
                            return fmt::format("6.25,fast,{:.3f},{:.3f},4.125", y, x);
                          })}};
  const Level wanted = circuit_of(clean).level;
  for (const auto& [name, text] : spellings) EXPECT_TRUE(circuit_of(text).level == wanted) << name;
}

TEST(Circuit, ReadsThousandsAndUnits) {
  const std::string grouped = "x;y;width\n0;0;10,5\n1.000,5;0;10,5\n2 001;0;10,5\n";
  EXPECT_NEAR(circuit_of(grouped).report.lap_length_m.value(), 2001, 1e-9);
  EXPECT_NEAR(circuit_of("x (ft),y (ft),width_m\n0,0,9\n1000,0,9").report.lap_length_m.value(),
              304.8, 1e-9);
}

TEST(Circuit, SaysWhatIsWrongAndWhere) {
  const std::pair<const char*, const char*> faults[] = {
      {"", "track.csv: no rows of numbers"},
      {"x,y,w_right,w_left\n0,0,5,5\n50,nan,5,5\n", "track.csv:3: y is \"nan\""},
      {"#DIV/0!,0,5,5\n50,0,5,5\n90,0,5,5\n", "track.csv:1: column 1 is \"#DIV/0!\""},
      {"0,0,5,5\n#N/A,0,5,5\n90,0,5,5\n", "track.csv:2: column 1 is \"#N/A\""},
      {"x,y,w_right,w_left\n0,0,5,5\n50,0,5\n", "track.csv:3: w_left has no value"},
      {"x,y,w_right,w_left\n0,0,5,5\n50,0,-5,5\n", "track.csv:3: the widths are -5 and 5"},
      {"x,y,w_right,w_left\n0,5,0,5,5,5,5,5\n9,5,0,5,5,5,5,5\n", "decimal commas"},
      {"x,y,w_right\n0,0,5\n50,0,5\n", "has w_right but no w_left"},
      {"x,y,X,w\n0,0,5,9\n50,0,5,9\n", "a second column for x"},
      {"0,0,3,5,5\n50,0,4,5,5\n", "could be x,y,z,w_right,w_left or x,y,w_right,w_left,z"},

      {"x,y,width,bank\n0,0,9,12\n50,0,9,12\n", "name the column banking_deg"},
      {"0,0,5,5\n0,0,5,5\n", "too few points"},
      {"0,0,5,5\n900000,0,5,5\n", "use --scale"}};
  for (const auto& [text, cause] : faults)
    EXPECT_THAT(refusal("track.csv", text), HasSubstr(cause));
}

TEST(Circuit, AnySpacingGivesTheSameRoad) {
  for (const int rows : {16, 120, 30'000}) {
    const LoadedLevel loaded = circuit_of(circle_rows(usual_row, rows));
    EXPECT_TRUE(loaded.level.route.closed);
    EXPECT_LT(loaded.report.triangles, 2500U);
    for (const RoutePoint& point : loaded.level.route.points)
      ASSERT_NEAR(distance(point.position, {}), 200, 0.2) << rows;
  }
}

TEST(Circuit, TakesHeightAndBanking) {
  const LoadedLevel loaded =
      circuit_of("x,y,z,width,banking_deg\n" + circle_rows([](double x, double y) {
                   return fmt::format("{},{},{},12,-10", x, y, x / 20);
                 }));
  const double slope = std::tan(10 * kTurn / 360);
  EXPECT_NEAR(ground_under(loaded, {204, 50, 0}).value().position.y, 10 + 4 * slope, 0.03);
  EXPECT_NEAR(ground_under(loaded, {-196, 50, 0}).value().position.y, -10 - 4 * slope, 0.03);
  expect_open_road(loaded);
}

TEST(Circuit, TakesEdgesWithOrWithoutAHeader) {
  const std::string rows = circle_rows([](double x, double y) {
    return fmt::format("{},{},3,{},{},2", x * 1.025, y * 1.025, x * 0.975, y * 0.975);
  });
  const LoadedLevel loaded = circuit_of("right_x,right_y,right_z,left_x,left_y,left_z\n" + rows);
  EXPECT_NEAR(ground_under(loaded, {204, 50, 0}).value().position.y, 2.9, 0.02);
  EXPECT_NEAR(loaded.level.route.points[0].left, 5, 0.01);
  EXPECT_TRUE(circuit_of(rows).level == loaded.level);
}

TEST(Circuit, TheRouteAndGridGoStraightPastALayBy) {
  // How far each edge swings out, and over how many rows it gets there.
  for (const auto& [outer, inner, ramp] :
       {std::tuple{30.0, 0.0, 1}, {0.0, 9.0, 1}, {12.0, 0.0, 8}, {8.0, 8.0, 1}}) {
    for (const bool edges : {true, false}) {
      SCOPED_TRACE(fmt::format("{} {} {} {}", outer, inner, ramp, edges));
      std::string text = edges ? "left_x,left_y,right_x,right_y\n" : "x,y,w_left,w_right\n";
      for (int i = 0; i < 400; ++i) {
        const double share = std::clamp(
            std::min((i + 20) % 400, 50 - (i + 20) % 400) / static_cast<double>(ramp), 0.0, 1.0);
        const double left = 6 + inner * share, right = 6 + outer * share;
        const double x = std::cos(kTurn * i / 400), y = std::sin(kTurn * i / 400);
        text += edges ? fmt::format("{},{},{},{}\n", x * (100 - left), y * (100 - left),
                                    x * (100 + right), y * (100 + right))
                      : fmt::format("{},{},{},{}\n", 100 * x, 100 * y, left, right);
      }
      const LoadedLevel loaded = circuit_of(text);
      EXPECT_NEAR(loaded.report.lap_length_m.value(), 100 * kTurn, 2);
      for (const RoutePoint& point : loaded.level.route.points) {
        ASSERT_NEAR(distance(point.position, {}), 100, 1.3);
        ASSERT_LT(std::max(point.left, point.right), 9);
      }
      for (const Spawn& spawn : loaded.level.spawns)
        ASSERT_NEAR(distance(spawn.position, {}), 100, 5.5);
      EXPECT_EQ(material_under(loaded, {104 + outer, 5, 0}).surface, Surface::kRoad);
    }
  }
}

TEST(Circuit, SeveralLapsGiveOneButASpiralIsKept) {
  const LoadedLevel laps = circuit_of(kCircleRows + kCircleRows + kCircleRows);
  EXPECT_NEAR(laps.report.lap_length_m.value(), 200 * kTurn, 1);
  EXPECT_THAT(laps.report.warnings, ElementsAre(HasSubstr("about 3 times")));
  double height = 0;
  const auto climbing = [&](double x, double y) {
    return fmt::format("{},{},{},9", x, y, height += 0.05);
  };
  const std::string first = circle_rows(climbing);
  EXPECT_GT(circuit_of("x,y,z,width\n" + first + circle_rows(climbing)).report.lap_length_m, 2400);
}

TEST(Circuit, AStageHasItsGridBehindTheStartAndEndsAtItsLastRow) {
  const LoadedLevel loaded = circuit_of("0,0,5,5\n200,0,5,5\n400,0,5,5\n");
  EXPECT_FALSE(loaded.level.route.closed);
  EXPECT_EQ(loaded.report.lap_length_m, 400);
  EXPECT_THAT(loaded.level.checkpoints.front().position, is_at(0, 0, 0));
  EXPECT_THAT(loaded.level.checkpoints.back().position, is_at(400, 0, 0));
  for (std::size_t i = 0; i < 20; ++i) EXPECT_LT(loaded.level.spawns.at(i).position.x, -5);
  EXPECT_TRUE(loaded.ground->cast_ray({400, 0.5, 0}, {1, 0, 0}, 200));
}

/// Out along y = 0, round a half circle and back along y = `gap`.
std::string hairpin_rows(double gap, double climb) {
  std::string text = "x,y,z,w_right,w_left\n";
  double height = 0;
  const auto row = [&](double x, double y, double step) {
    text += fmt::format("{},{},{},5,5\n", x, y, height += climb * step);
  };
  for (int x = 0; x < 200; x += 2) row(x, 0, 2);
  for (int i = 0; i < 12; ++i) {
    row(200 + gap / 2 * std::sin(kTurn * i / 24), gap / 2 * (1 - std::cos(kTurn * i / 24)),
        gap / 8);
  }
  for (int x = 200; x >= 0; x -= 2) row(x, gap, 2);
  return text;
}

TEST(Circuit, HairpinsAndCloseStraightsHaveNoWallOnTheRoad) {
  for (const double gap : {6.0, 9.0, 10.5, 13.0, 20.0, 30.0}) {
    SCOPED_TRACE(gap);
    const LoadedLevel loaded = circuit_of(hairpin_rows(gap, gap > 12 ? 0.06 : 0));
    EXPECT_FALSE(loaded.level.route.closed);
    expect_open_road(loaded);
  }
  const LoadedLevel apart = circuit_of(hairpin_rows(13, 0));
  EXPECT_NEAR(apart.ground->cast_ray({100, 0.5, 0}, {0, 0, -1}, 13).value().distance, 6.5, 0.2);
}

TEST(Circuit, ACrossingIsLevelOrABridge) {
  for (const double rise : {0.0, 1.0, 4.0}) {
    SCOPED_TRACE(rise);
    const LoadedLevel loaded =
        circuit_of("x,y,z,width\n" + circle_rows([&](double x, double y) {
                     return fmt::format("{},{},{},11", x, x * y / 200, rise * y / 200);
                   }));
    expect_open_road(loaded);
    EXPECT_NEAR(ground_under(loaded, {0, 50, 0}).value().position.y, rise == 4 ? 4 : 0, 0.06);
    EXPECT_EQ(loaded.report.warnings.size(), rise == 4 ? 0U : 1U);
  }
}

TEST(Circuit, AScaleModelSuggestsAScale) {
  const std::string model =
      circle_rows([](double x, double y) { return fmt::format("{},{},1.1,1.1", x / 10, y / 10); });
  EXPECT_THAT(circuit_of(model).report.warnings, Contains(HasSubstr("--scale 5")));
  const LoadedLevel scaled = load_level_from_memory("track.csv", model, {.scale = 5});
  EXPECT_THAT(scaled.report.warnings, IsEmpty());
  EXPECT_NEAR(scaled.report.lap_length_m.value(), 100 * kTurn, 0.1);
}

TEST(Circuit, MapCoordinatesAreBroughtToTheOrigin) {
  const LoadedLevel loaded = circuit_of(
      circle_rows([](double x, double y) { return usual_row(x + 521'000, y + 5'051'000); }));
  EXPECT_THAT(loaded.report.warnings, ElementsAre(HasSubstr("was moved")));
  EXPECT_LT(distance(loaded.level.spawns.at(0).position, {}), 20);
}

TEST(Circuit, WithoutWallsHasLandToDriveOn) {
  const testing::TempDir folder;
  folder.write("track.csv", kCircleRows);
  const LoadedLevel loaded = load_level(folder.write(
      "a.toml", "[[ground]]\ncircuit = 'track.csv'\nwalls = false\nposition = [0, 7, 0]"));
  EXPECT_FALSE(loaded.ground->cast_ray({200, 7.5, 0}, {1, 0, 0}, 50));
  EXPECT_NEAR(ground_under(loaded, {260, 50, 0}).value().position.y, 7, 0.06);
  EXPECT_NEAR(loaded.level.spawns.at(0).position.y, 7, 1e-3);
}

}  // namespace
}  // namespace pileup
