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
    EXPECT_NEAR(loaded.report.lap_length_m.value() / scale, circuit.length, 0.06);
    EXPECT_TRUE(loaded.level.route.closed);
    EXPECT_EQ(loaded.report.warnings.size(), path.ends_with("Suzuka.csv") ? 1U : 0U);
    EXPECT_GT(loaded.level.spawns.size(), circuit.length * scale / 4.4);
    expect_open_road(loaded);
  }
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
