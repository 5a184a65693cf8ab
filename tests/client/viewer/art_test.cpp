#include <gtest/gtest.h>

#include <set>

#include "art/car_model.h"
#include "art/landscape.h"
#include "art/level_model.h"
#include "pileup/import/load_level.h"
#include "scenes.h"

namespace pileup::viewer {
namespace {

TEST(CarModel, TheCagesCornersAreTheEightPoints) {
  CarPoints points = rest_points({});
  points[4] += {0.1F, -0.3F, -0.2F};
  for (int i = 0; i < 8; ++i) {
    const Vec3 corner{i & 1 ? 0.0F : 1.0F, i & 4 ? 1.0F : 0.0F, i & 2 ? 0.0F : 1.0F};
    EXPECT_LT(length(skinned(points, corner) - points[i]), 1e-5F) << i;
  }
}

TEST(CarModel, TheBuiltInKindsHaveManyLooks) {
  std::set<BodyStyle> styles;
  for (const CarSpec& spec : built_in_specs()) styles.insert(car_shape(spec).style);
  EXPECT_EQ(styles.size(), built_in_specs().size());
  EXPECT_EQ(car_shape({.size = {2.5F, 2.8F, 11}}).style, BodyStyle::kBus);
}

TEST(CarModel, WheelsStandOnTheGroundInboardOfTheCorners) {
  for (const CarSpec& spec : built_in_specs()) {
    const CarShape shape = car_shape(spec);
    const CarPoints rest = rest_points(spec);
    for (int wheel = 0; wheel < 4; ++wheel) {
      const Vec3 hub = skinned(rest, shape.hubs[wheel]);
      EXPECT_NEAR(hub.y - shape.wheel_radius, rest[wheel].y - spec.wheel_radius, 1e-4) << spec.name;
      EXPECT_GT(hub.x / rest[wheel].x, 0.6) << spec.name;
      EXPECT_LT(hub.x / rest[wheel].x, 1) << spec.name;
      EXPECT_GT(hub.z / rest[wheel].z, 0.4) << spec.name;
      EXPECT_LT(hub.z / rest[wheel].z, 1) << spec.name;
    }
  }
}

TEST(CarModel, OddShapesGiveFiniteModelsThatGetCoarser) {
  std::vector<CarSpec> specs = built_in_specs();
  specs.push_back({.size = {0.2F, 0.2F, 0.2F}, .wheel_radius = 0});
  specs.push_back({.size = {12, 0.2F, 0.5F}, .wheel_radius = 2});
  specs.push_back({.size = {0.3F, 10, 25}});
  specs.push_back({.points = rest_points({.size = {2, 1, 5}})});
  for (const CarSpec& spec : specs) {
    std::size_t finer = 9000;
    for (int detail = 0; detail < kCarDetails; ++detail) {
      const std::vector<CarVertex> model = car_model(car_shape(spec), detail);
      EXPECT_GT(model.size(), 30U);
      EXPECT_LT(model.size(), finer);
      finer = model.size();
      for (const CarVertex& vertex : model) {
        ASSERT_TRUE(is_finite(vertex.place));
        ASSERT_NEAR(length(vertex.normal), 1, 1e-3);
      }
    }
  }
}

TEST(GroundBatches, KeepMillimetresFarFromTheOrigin) {
  const Mesh mesh = yard_mesh({900'000.123, 20, -800'000.456});
  GroundBatches model;
  add_batches(mesh, model);
  ASSERT_EQ(model.batches.size(), 1U);
  ASSERT_EQ(model.indices.size(), 6U);
  for (std::size_t i = 0; i < 6; ++i) {
    const Position drawn = model.batches[0].centre + model.vertices[model.indices[i]].position;
    EXPECT_LT(distance(drawn, mesh.vertices[mesh.triangles[i / 3].vertices[i % 3]]), 1e-4);
  }
}

TEST(GroundBatches, CarryColoursAndTextures) {
  Mesh mesh = yard_mesh();
  mesh.materials = {{.colour = {255, 0, 255}}, {.colour = {255, 255, 0}, .texture = 3}};
  mesh.triangles[1].material = 1;
  mesh.colours.assign(4, {100, 150, 200});
  mesh.uvs.assign(4, {0.25F, 0.75F});
  GroundBatches model;
  add_batches(mesh, model);
  ASSERT_EQ(model.batches.size(), 2U);
  EXPECT_EQ(model.batches[1].paint, GroundPaint::kTextured);
  EXPECT_EQ(model.batches[1].texture, 3);
  EXPECT_EQ(model.vertices[model.indices[0]].colour, (Colour{100, 0, 200}));
  EXPECT_EQ(model.vertices[model.indices[3]].colour, (Colour{100, 150, 0}));
  EXPECT_EQ(model.vertices[model.indices[3]].uv[1], 0.75F);
}

TEST(GroundBatches, CutUpHugeTrianglesAndLoseNoArea) {
  GroundBatches model;
  add_batches(sea_around({}, 1000), model);
  double area = 0;
  for (std::size_t i = 0; i < model.indices.size(); i += 3) {
    const Vec3 corner = model.vertices[model.indices[i]].position;
    const Vec3 a = model.vertices[model.indices[i + 1]].position - corner;
    const Vec3 b = model.vertices[model.indices[i + 2]].position - corner;
    EXPECT_LE(length(a), 1500);
    area += length(cross(a, b)) / 2;
  }
  EXPECT_NEAR(area / (20'000.0 * 20'000), 1, 1e-5);
}

TEST(Landscape, StaysUnderAndBesideTheBuiltInCircuit) {
  const LoadedLevel circuit = load_level("circuit");
  const auto country = landscape_around(circuit.level.mesh);
  ASSERT_TRUE(country);
  const Ground hills(country->hills);
  for (const Position& vertex : circuit.level.mesh.vertices) {
    ASSERT_FALSE(hills.cast_ray(vertex, {0, 1, 0}, 500));
  }
  ASSERT_GT(country->trees.triangles.size(), 1000U);
  const Ground trees(country->trees);
  for (const RoutePoint& point : circuit.level.route.points) {
    ASSERT_FALSE(trees.cast_ray(point.position, {0, 1, 0}, 50));
  }
}

TEST(LevelModel, ALevelWithNoGroundStillHasASea) {
  const Scene scene = scene_on({});
  const GroundBatches model = level_model(*scene.level, *scene.ground);
  ASSERT_FALSE(model.batches.empty());
  for (const GroundBatch& batch : model.batches) EXPECT_EQ(batch.paint, GroundPaint::kWater);
}

}  // namespace
}  // namespace pileup::viewer
