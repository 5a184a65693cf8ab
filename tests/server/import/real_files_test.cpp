#include "real_files.h"

#include "import_testing.h"

namespace pileup {
namespace {

TEST(RealFiles, CircuitsHaveTheirLengthAndAnOpenRoad) {
  SKIP_WITHOUT_DATA();
  for (const RealCircuit& circuit : kRealCircuits) {
    SCOPED_TRACE(circuit.path);
    const std::string_view path = circuit.path;
    const double scale = path.starts_with("f1tenth") ? 10 : 1;
    const LoadedLevel loaded =
        load_level(testing::data_dir() / "circuits" / path, {.scale = scale});
    // The middle of its edges jumps sideways at the pit lane, where the route goes straight on.
    const double straightened = path.starts_with("3d/") ? 3.2 : 0;
    EXPECT_NEAR(loaded.report.lap_length_m.value() / scale, circuit.length - straightened, 0.06);
    EXPECT_TRUE(loaded.level.route.closed);
    EXPECT_EQ(loaded.report.warnings.size(), path.ends_with("Suzuka.csv") ? 1U : 0U);
    EXPECT_GT(loaded.level.spawns.size(), circuit.length * scale / 4.4);
    expect_open_road(loaded);
  }
}

TEST(RealFiles, MapCircuitsAreWithinHalfAPercentOfTheGeodesic) {
  SKIP_WITHOUT_DATA();
  for (const RealCircuit& circuit : kRealMapCircuits) {
    SCOPED_TRACE(circuit.path);
    const LoadedLevel loaded = load_level(testing::data_dir() / "circuits" / circuit.path);
    EXPECT_NEAR(loaded.report.lap_length_m.value() / circuit.length, 1, 0.005);
    EXPECT_TRUE(loaded.level.route.closed);
    expect_open_road(loaded);
  }
}

TEST(RealFiles, AQuantisedDracoTownIsTheSizeOfTheOriginal) {
  SKIP_WITHOUT_DATA();
  const Bounds box =
      load_level(testing::data_dir() / "meshes/truck_town_glb/town-quantised-draco.glb")
          .report.bounds;
  EXPECT_LT(
      distance(box.min, {-87.188, -6.096, -77.139}) + distance(box.max, {32.321, 12.396, 16.61}),
      0.05);
}

TEST(RealFiles, MeshesHaveTheirTrianglesAndBounds) {
  SKIP_WITHOUT_DATA();
  for (const RealMesh& mesh : kRealMeshes) {
    SCOPED_TRACE(mesh.path);
    const LevelReport report = load_level(testing::data_dir() / mesh.path).report;
    EXPECT_EQ(report.triangles, mesh.triangles);
    const bool declared = std::string_view(mesh.path).ends_with("draco.glb");
    const double slack = declared ? 0.1 * distance(mesh.bounds.min, mesh.bounds.max) : 0.002;
    EXPECT_LT(distance(report.bounds.min, mesh.bounds.min), slack);
    EXPECT_LT(distance(report.bounds.max, mesh.bounds.max), slack);
  }
}

TEST(RealFiles, WebpTexturesAreRead) {
  SKIP_WITHOUT_DATA();
  const LoadedLevel town = load_level(testing::data_dir() / "meshes/truck_town/town_model.gltf");
  EXPECT_EQ(town.level.textures.size(), 2U);
  EXPECT_THAT(town.report.warnings, IsEmpty());
}

}  // namespace
}  // namespace pileup
