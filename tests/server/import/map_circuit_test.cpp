// Circuits that were traced on a map or logged by GPS.
#include <fmt/format.h>
#include <zip.h>

#include <GeographicLib/Geodesic.hpp>
#include <random>

#include "import_testing.h"

namespace pileup {
namespace {

/// Metres east and north of some place, and a height.
struct GpsFix {
  double east = 0, north = 0, height = 0;
};
using GpsFixes = std::vector<GpsFix>;

struct MapOrigin {
  double latitude = 50, longitude = 10;
};

constexpr double kStadiumLength = 600 + 100 * std::numbers::pi;

/// `metres` round two straights of 300 m and two bends of radius 50, and `outward` from there.
GpsFix on_stadium(double metres, double outward = 0) {
  const double lap = metres - kStadiumLength * std::floor(metres / kStadiumLength);
  const bool far = lap >= kStadiumLength / 2;
  const double along = far ? lap - kStadiumLength / 2 : lap, side = far ? -1 : 1;
  const double angle = std::max(along - 300, 0.0) / 50, radius = 50 + outward;
  return {side * (std::min(along, 300.0) - 150 + radius * std::sin(angle)),
          -side * radius * std::cos(angle)};
}

GpsFixes stadium(int points, double outward = 0, double from = 0, double laps = 1) {
  GpsFixes fixes;
  for (int i = 0; i <= points; ++i)
    fixes.push_back(on_stadium(from + laps * kStadiumLength * i / points, outward));
  return fixes;
}

/// Each fix by `format`, in which {0} is its longitude, {1} its latitude and {2} its height.
std::string written(const GpsFixes& fixes, const char* format, const char* separator,
                    MapOrigin origin = {}) {
  std::string text;
  for (const GpsFix& fix : fixes) {
    double latitude = 0, longitude = 0;
    GeographicLib::Geodesic::WGS84().Direct(
        origin.latitude, origin.longitude, std::atan2(fix.east, fix.north) * 180 / std::numbers::pi,
        std::hypot(fix.east, fix.north), latitude, longitude);
    text += (text.empty() ? "" : separator) +
            fmt::format(fmt::runtime(format), fmt::format("{:.9f}", longitude),
                        fmt::format("{:.9f}", latitude), fix.height);
  }
  return text;
}

std::string feature(const GpsFixes& fixes, const std::string& name = "", MapOrigin origin = {}) {
  return R"({"type":"Feature","properties":{"name":")" + name +
         R"("},"geometry":{"type":"LineString","coordinates":[)" +
         written(fixes, "[{0},{1},{2}]", ",", origin) + "]}}";
}

std::string collection(const std::string& features) {
  return R"({"type":"FeatureCollection","features":[)" + features + "]}";
}

std::string kml_of(const GpsFixes& fixes) {
  return "<kml><Placemark><LineString><coordinates>" + written(fixes, "{0},{1},{2}", " ") +
         "</coordinates></LineString></Placemark></kml>";
}

std::string gpx_of(const GpsFixes& fixes) {
  return "<gpx><trk><trkseg>" +
         written(fixes, "<trkpt lat='{1}' lon='{0}'><ele>{2}</ele></trkpt>", "\n") +
         "</trkseg></trk></gpx>";
}

double route_metres(const Route& route) {
  double total = 0;
  for (std::size_t i = route.closed ? 0 : 1; i < route.points.size(); ++i)
    total += distance(route.points[i].position,
                      route.points[(i + route.points.size() - 1) % route.points.size()].position);
  return total;
}

void expect_stadium(const LoadedLevel& loaded, double tolerance = 0.005) {
  EXPECT_TRUE(loaded.level.route.closed);
  EXPECT_NEAR(loaded.report.lap_length_m.value() / kStadiumLength, 1, tolerance);
  EXPECT_NEAR(route_metres(loaded.level.route) / kStadiumLength, 1, tolerance);
  expect_open_road(loaded);
}

TEST(MapCircuit, TheOvalIsTheSameInEveryFormat) {
  const Level wanted = load_level(case_file("oval.geojson")).level;
  for (const char* name : {"oval.gpx", "oval.kml", "oval-latlon.csv", "oval-xy-degrees.csv"}) {
    const LoadedLevel loaded = load_level(case_file(name));
    EXPECT_NEAR(loaded.report.lap_length_m.value(), 1107, 0.1) << name;
    EXPECT_TRUE(loaded.level.mesh == wanted.mesh) << name;
  }
  EXPECT_THAT(load_level(case_file("oval-xy-degrees.csv")).report.warnings,
              Contains(HasSubstr("in degrees")));
}

TEST(MapCircuit, KeepsItsLengthAndHandednessAnywhereOnEarth) {
  for (const MapOrigin origin : {MapOrigin{-37.85, 144.97},
                                 {-23.7, -46.7},
                                 {0, 0},
                                 {-16.8, 180},
                                 {78.2, -179.999},
                                 {90, 0},
                                 {-89.9995, 33}}) {
    SCOPED_TRACE(fmt::format("{}, {}", origin.latitude, origin.longitude));
    const LoadedLevel loaded =
        load_level_from_memory("a.geojson", feature(stadium(90), "", origin));
    expect_stadium(loaded);
    const std::vector<RoutePoint>& points = loaded.level.route.points;
    const Vec3 ahead = points[1].position - points[0].position;
    EXPECT_GT(cross(ahead, points[points.size() / 2].position - points[0].position).y, 0);
  }
}

TEST(MapCircuit, ReadsEachProgramsSpelling) {
  const GpsFixes lap = stadium(90);
  const std::pair<const char*, std::string> files[] = {
      {"a.kml", "<k:kml><k:Polygon><k:outerBoundaryIs><k:LinearRing><k:coordinates>\r\n" +
                    written(lap, "{0}, {1}", "\r\n\t") +
                    "</k:coordinates></k:LinearRing></k:outerBoundaryIs></k:Polygon></k:kml>"},
      {"a.kml", "<kml><gx:Track>" + written(lap, "<gx:coord>{0} {1} 7</gx:coord>", "") +
                    "</gx:Track></kml>"},
      {"a.GPX", "<gpx><rte>" + written(lap, "<rtept lon='{0}' lat='{1}'/>", "") + "</rte></gpx>"},
      {"a.gpx", "<gpx>" + written(lap, "<wpt lon='{0}' lat='{1}'/>", "") + "</gpx>"},
      {"a.json",
       R"({"type":"MultiPolygon","coordinates":[[[)" + written(lap, "[{0},{1}]", ",") + "]]]}"},
      {"a.csv", "Time,LatAcc,LongAcc,X,Y,Longitude (°),Latitude (°),Speed\n12:00:00,1,2,3,4,,,5\n" +
                    written(lap, "12:00:01,0.1,0.2,1,9,{0},{1},30", "\n")}};
  for (const auto& [name, text] : files) {
    SCOPED_TRACE(text.substr(0, 30));
    expect_stadium(load_level_from_memory(name, text));
  }
}

TEST(MapCircuit, ReadsKmz) {
  const testing::TempDir folder;
  const std::string kml = kml_of(stadium(90)), path = folder.path() / "a.kmz";
  zip_t* archive = zip_open(path.c_str(), ZIP_CREATE, nullptr);
  zip_file_add(archive, "files/pin.png", zip_source_buffer(archive, "x", 1, 0), 0);
  zip_file_add(archive, "doc.kml", zip_source_buffer(archive, kml.data(), kml.size(), 0), 0);
  ASSERT_EQ(zip_close(archive), 0);
  expect_stadium(load_level(path));
  std::filesystem::resize_file(path, 200);
  EXPECT_THAT(refusal(path), HasSubstr("cut short"));
}

TEST(MapCircuit, SparsePointsKeepTheirStraightsStraight) {
  const GpsFixes corners{{0, 0}, {500, 0}, {500, 200}, {420, 260}, {0, 260}, {0, 0}};
  GpsFixes bends;
  for (const double start : {300.0, 300 + kStadiumLength / 2}) {
    for (int i = 0; i <= 6; ++i) bends.push_back(on_stadium(start + 50 * std::numbers::pi * i / 6));
  }
  bends.push_back(bends[0]);
  for (const GpsFixes& fixes : {corners, bends}) {
    const LoadedLevel loaded = load_level_from_memory("a.kml", kml_of(fixes));
    const double sign = fixes.size() == corners.size() ? 1 : -1;
    int on_straight = 0;
    for (const RoutePoint& point : loaded.level.route.points) {
      if (std::abs(sign * point.position.x - 150) > 110 || point.position.z < -40) continue;
      EXPECT_NEAR(point.position.z, 0, 0.05);
      ++on_straight;
    }
    EXPECT_GT(on_straight, 40);
    expect_open_road(loaded);
  }
}

TEST(MapCircuit, SteppedAndNoisyHeightsAreSmoothed) {
  std::mt19937 random(3);
  for (const bool noisy : {false, true}) {
    GpsFixes fixes = stadium(120);
    for (GpsFix& fix : fixes) {
      const double noise = static_cast<double>(random() % 601) / 100 - 3;
      fix.height = 400 + (noisy ? fix.east / 25 + noise : 3 * std::round(fix.east / 75));
    }
    fixes[30].height = 0;
    const std::vector<RoutePoint> points =
        load_level_from_memory("a.gpx", gpx_of(fixes)).level.route.points;
    double lowest = 1e9, highest = -1e9;
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
      const double y = points[i].position.y;
      EXPECT_LT(std::abs(points[i - 1].position.y - 2 * y + points[i + 1].position.y), 0.05);
      lowest = std::min(lowest, y), highest = std::max(highest, y);
    }
    EXPECT_NEAR(highest - lowest, 16, 3.5);
  }
}

TEST(MapCircuit, APhonesLogOfSeveralLapsGivesOne) {
  std::mt19937 random(5);
  const auto shake = [&](double metres) {
    return metres * (static_cast<double>(random() % 2001) / 1000 - 1);
  };
  for (const auto& [spacing, noise] : {std::pair{25.0, 2.0}, {8.0, 3.0}, {2.0, 0.6}}) {
    SCOPED_TRACE(spacing);
    GpsFixes fixes(40,
                   GpsFix{-200, -150});  // It stands in the paddock, and then drives to the track.
    for (double m = 0; m < 100; m += spacing) fixes.push_back({-200 + m, -150 + m});
    for (double m = 50; m < 3.4 * kStadiumLength; m += spacing)
      fixes.push_back(on_stadium(m, 2 * std::sin(m / 400)));
    for (GpsFix& fix : fixes)
      fix = {fix.east + shake(noise), fix.north + shake(noise), 90 + shake(4)};
    fixes[fixes.size() / 2].north += 300;
    const LoadedLevel loaded = load_level_from_memory("a.gpx", gpx_of(fixes));
    expect_stadium(loaded, 0.015);
    EXPECT_THAT(loaded.report.warnings,
                ElementsAre(HasSubstr("no widths"), HasSubstr("about 3 times")));
  }
}

TEST(MapCircuit, ALapThatEndsShortOrLongIsALoopAndHalfOfOneIsAStage) {
  for (const double laps : {0.985, 1.01, 1.2, 2.0}) {
    SCOPED_TRACE(laps);
    expect_stadium(load_level_from_memory("a.gpx", gpx_of(stadium(200, 0, 100, laps))));
  }
  const LoadedLevel half = load_level_from_memory("a.gpx", gpx_of(stadium(50, 0, 0, 0.5)));
  EXPECT_FALSE(half.level.route.closed);
  EXPECT_NEAR(half.report.lap_length_m.value(), kStadiumLength / 2, 1);
}

TEST(MapCircuit, EdgesMayBeSwappedReversedAndStartAnywhere) {
  const testing::TempDir folder;
  GpsFixes outer = stadium(70, 5, 333);
  std::ranges::reverse(outer);
  folder.write("inner.kml", kml_of(stadium(110, -5)));
  folder.write("outer.gpx", gpx_of(outer));
  const auto both =
      folder.write("both.geojson", collection(feature(stadium(110, -5)) + "," + feature(outer)));
  for (const auto& level :
       {folder.write("a.toml", "[[ground]]\ncircuit = ['inner.kml', 'outer.gpx']"),
        folder.write("b.toml", "[[ground]]\ncircuit = ['outer.gpx', 'inner.kml']"), both}) {
    const LoadedLevel loaded = load_level(level);
    expect_stadium(loaded);
    for (const RoutePoint& point : loaded.level.route.points)
      ASSERT_NEAR(point.left + point.right, 10, 0.3);
  }
  EXPECT_THAT(refusal(folder.write("c.toml", "[[ground]]\ncircuit = ['inner.kml', 'inner.kml']")),
              HasSubstr("not the edges of one road"));
}

TEST(MapCircuit, SaysWhichLineWasTakenAndJoinsPieces) {
  const testing::TempDir folder;
  GpsFixes backward = stadium(30, 0, kStadiumLength * 0.4, 0.25);
  std::ranges::reverse(backward);
  const auto file = folder.write(
      "a.geojson",
      collection(feature({on_stadium(0), {0, -400}, on_stadium(kStadiumLength * 0.4)}, "Pit Lane") +
                 "," + feature(stadium(40, 0, kStadiumLength * 0.65, 0.35), "Club") + "," +
                 feature(backward) + "," + feature(stadium(40, 0, 0, 0.4), "Start") + "," +
                 feature({{0, 900}, {200, 900}}, "Drag strip")));
  const LoadedLevel loaded = load_level(file);
  expect_stadium(loaded);
  EXPECT_THAT(loaded.report.warnings,
              Contains(AllOf(HasSubstr("line 4 (\"Start\", 366 m) joined to 2 more"),
                             HasSubstr("line = 1"))));
  const auto choose = [&](const std::string& line) {
    return folder.write("a.toml", "[[ground]]\ncircuit = 'a.geojson'\nwidth = 20\nline = " + line);
  };
  for (const char* line : {"5", "'drag STRIP'"}) {
    const LoadedLevel strip = load_level(choose(line));
    EXPECT_NEAR(strip.report.lap_length_m.value(), 200, 0.01);
    EXPECT_EQ(strip.level.route.points[0].left, 10);
    EXPECT_THAT(strip.report.warnings, IsEmpty());
  }
  EXPECT_THAT(refusal(choose("6")), HasSubstr("no line \"6\"; it has 1 (\"Pit Lane\""));
}

TEST(MapCircuit, SaysWhatIsWrongAndWhere) {
  const std::tuple<const char*, std::string, const char*> faults[] = {
      {"a.gpx", "<gpx>\n<trk><trkpt lat='50,1' lon='9'/></trk></gpx>", "a.gpx:2: lat is \"50,1\""},
      {"a.gpx", "<gpx>\n<trk>\n<trkpt lat=", "a.gpx:3: its XML is damaged or cut short"},
      {"a.kml", "<kml><NetworkLink/></kml>", "it has no line"},
      {"a.kml", "<kml><LineString><coordinates>9,50 9</coordinates></LineString></kml>",
       "needs longitude,latitude"},
      {"a.geojson", R"({"type":"LineString","coordinates":[[35,139],[35,139.1]]})",
       "coordinates[0]: a latitude of 139 is past the pole"},
      {"a.geojson", R"({"type":"LineString","coordinates":[[521000,5051000]]})", "WGS 84"},
      {"a.geojson", R"({"type":"LineString","coordinates":[[9,50],[9,50]]})", "too few points"},
      {"a.geojson", R"({"type":"LineString","coordinates":[[9,50],[19,50]]})", "limit of 200 km"},
      {"a.geojson", R"({"type":"Topology"})", "not a type of GeoJSON object"},
      {"a.csv", "lat,lon\n50,9\n50.1,\n", "a.csv:3: it has only one of latitude and longitude"},
      {"a.csv", "lat,lon\nn/a,9\n50.1,9\n50,9.1\n", "a.csv:2: the latitude is \"n/a\""},
      {"a.csv", "note,lat,lon\n\"a\nb\",50,9\nc,50.1,9\n",
       "a.csv:3: a quoted value has a line break"},
      {"a.csv", "lat,speed\n50,9\n50.1,9\n", "but no longitude"},
      {"a.csv", "50.001,9.001\n50.002,9.003\n50.004,9.001\n", "seem to be in degrees"}};
  for (const auto& [name, text, cause] : faults) EXPECT_THAT(refusal(name, text), HasSubstr(cause));
}

}  // namespace
}  // namespace pileup
