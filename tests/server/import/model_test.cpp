#include <fmt/core.h>

#include <set>

#include "import_testing.h"
#include "pileup/physics/detail/car_parts.h"
#include "pileup/physics/world.h"

namespace pileup {
namespace {

struct ModelBlock {
  std::string name;
  Vec3 centre, size;
  std::string material = "plastic";
};

/// Each block is an object of the file, with every corner passed through `place`.
std::string blocks_as_obj(const std::vector<ModelBlock>& blocks,
                          const std::function<Vec3(Vec3)>& place = std::identity{}) {
  std::string text;
  for (const ModelBlock& block : blocks) {
    text += fmt::format("o {}\nusemtl {}\n", block.name, block.material);
    for (int i = 0; i < 8; ++i) {
      const auto half = [&](int bit, float size) { return i & bit ? size / 2 : -size / 2; };
      const Vec3 at = place(
          block.centre + Vec3{half(1, block.size.x), half(2, block.size.y), half(4, block.size.z)});
      text += fmt::format("v {} {} {}\n", at.x, at.y, at.z);
    }
    text +=
        "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 "
        "-3\n";
  }
  return text;
}

const Vec3 kTyre{0.2F, 0.6F, 0.6F};
const std::vector<ModelBlock> kNamedCar{{"Body", {0, 0.8F, 0}, {1.8F, 1, 4}, "CarPaint"},
                                        {"Hood", {0, 1.2F, 1.4F}, {1.5F, 0.05F, 1}, "CarPaint"},
                                        {"door.L", {0.88F, 0.7F, 0}, {0.04F, 0.5F, 1}, "CarPaint"},
                                        {"SteeringWheel", {0.4F, 1, 0.5F}, {0.3F, 0.3F, 0.05F}},
                                        {"Wheel_FL", {0.8F, 0.3F, 1.3F}, kTyre},
                                        {"Wheel_FR", {-0.8F, 0.3F, 1.3F}, kTyre},
                                        {"tire.001", {0.8F, 0.3F, -1.3F}, kTyre},
                                        {"tire.002", {-0.8F, 0.3F, -1.3F}, kTyre}};

std::set<CarPart> parts_of(const Model& model) {
  std::set<CarPart> parts;
  for (const ModelRole& role : model.roles) {
    if (role.part) parts.insert(*role.part);
  }
  return parts;
}

class Models : public ::testing::Test {
 protected:
  std::filesystem::path level_with(const std::string& obj, const std::string& tables) {
    folder_.write("own.obj", obj);
    return folder_.write("level.toml", "format = 1\n[[ground]]\nplane = [400, 400]\n" + tables);
  }
  LoadedLevel car_from(const std::string& obj, const std::string& keys = {}) {
    return load_level(level_with(obj, "[spec.own]\nmodel = 'own.obj'\n" + keys).string());
  }

  testing::TempDir folder_;
};

TEST_F(Models, NamesGiveWheelsPartsAndPaintAndTheSpecFits) {
  const Level level = car_from(blocks_as_obj(kNamedCar)).level;
  const Model& model = level.models.at(0);
  EXPECT_THAT(parts_of(model), ElementsAre(CarPart::kFrontLeftWheel, CarPart::kFrontRightWheel,
                                           CarPart::kRearLeftWheel, CarPart::kRearRightWheel,
                                           CarPart::kBonnet, CarPart::kLeftDoor));
  EXPECT_THAT(model.roles, Contains(ModelRole{Finish::kPaint, CarPart::kBonnet}));
  const CarSpec& spec = level.specs.back();
  EXPECT_EQ(spec.model, model.name);
  EXPECT_NEAR(spec.wheel_radius, 0.3, 1e-4);
  EXPECT_LT(length(spec.size - Vec3{1.8F, 1, 4}), 1e-4);
}

TEST_F(Models, ComeOutTheSameHoweverTheyWereExported) {
  const Model upright = car_from(blocks_as_obj(kNamedCar)).level.models.at(0);
  const std::vector<std::pair<std::function<Vec3(Vec3)>, std::string>> exports{
      {[](Vec3 v) {
         return Vec3{-v.x, v.y, -v.z};
       },
       ""},
      {[](Vec3 v) {
         return Vec3{v.z, v.y, -v.x} + Vec3{30, -4, 7};
       },
       ""},
      {[](Vec3 v) {
         return Vec3{v.x, -v.z, v.y};
       },
       "up = 'z'"},
      {[](Vec3 v) { return v * 100; }, "scale = 0.01"}};
  for (const auto& [place, keys] : exports) {
    const Model model = car_from(blocks_as_obj(kNamedCar, place), keys).level.models.at(0);
    ASSERT_EQ(model.roles, upright.roles) << keys;
    for (std::size_t i = 0; i < model.mesh.vertices.size(); ++i)
      ASSERT_LT(distance(model.mesh.vertices[i], upright.mesh.vertices.at(i)), 1e-3) << keys;
  }
}

TEST_F(Models, OneWithNoNamesAndInCentimetresStillDrives) {
  const LoadedLevel loaded = car_from(blocks_as_obj({{"Cube", {}, {180, 140, 400}}}));
  EXPECT_THAT(loaded.report.warnings, Contains(HasSubstr("400 m long, so it is made 4.2 m")));
  EXPECT_THAT(parts_of(loaded.level.models.at(0)), IsEmpty());
  World world(loaded.ground);
  const CarId car = world.cars().add({.spec = world.cars().add_spec(loaded.level.specs.back())});
  world.cars().set_controls(car, {.throttle = 1});
  for (int tick = 0; tick < 180; ++tick) world.step();
  EXPECT_GT(world.cars().motion(car).position.z, 15);
}

TEST_F(Models, BadOnesAreRefusedAtTheirKey) {
  const std::string spec = "[spec.own]\nmodel = 'own.obj'\n";
  EXPECT_THAT(refusal(level_with("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n", spec)),
              AllOf(HasSubstr("level.toml:5"), HasSubstr("own.obj: it is flat")));
  EXPECT_THAT(refusal(level_with("", spec)), HasSubstr("own.obj"));
  EXPECT_THAT(refusal(level_with("", "[spec.own]\nmodel = 'own.fbx'")), HasSubstr(".glb"));
  EXPECT_THAT(refusal(level_with("", "[spec.own]\nscale = 2")), HasSubstr("only to a model"));
  EXPECT_THAT(refusal(level_with(blocks_as_obj(kNamedCar), spec + "scale = 0")),
              HasSubstr("scale"));
}

TEST_F(Models, AFineOneIsSimplifiedToTheLimit) {
  constexpr int kSide = 120;
  std::string obj;
  for (int i = 0; i < kSide * kSide; ++i) {
    const int row = i / kSide, column = i % kSide;
    const double u = kPi * row / (kSide - 1), v = 2 * kPi * column / (kSide - 1);
    obj += fmt::format("v {} {} {}\n", std::sin(u) * std::cos(v), 0.7 * std::sin(u) * std::sin(v),
                       2 * std::cos(u));
    if (row > 0 && column > 0) obj += fmt::format("f -1 -2 {} {}\n", -2 - kSide, -1 - kSide);
  }
  const LoadedLevel loaded = car_from(obj);
  const Model& model = loaded.level.models.at(0);
  EXPECT_THAT(loaded.report.warnings, Contains(HasSubstr("simplified")));
  EXPECT_LE(model.mesh.triangles.size(), kMaxModelTriangles);
  EXPECT_GT(model.mesh.triangles.size(), kMaxModelTriangles / 2);
  EXPECT_LT(model.distant.size(), 2000U);
}

TEST_F(Models, AMovingPropHasAHullForEachNodeAndAFixedOneIsGround) {
  const std::string arch = blocks_as_obj({{"left", {2, 1, 0}, {1, 2, 1}},
                                          {"right", {-2, 1, 0}, {1, 2, 1}},
                                          {"top", {0, 2.5F, 0}, {5, 1, 1}}});
  const LoadedLevel loaded = load_level(level_with(arch, R"(
      [[prop]]
      repeat = { i = 3 }
      mesh = "own.obj"
      position = [20, 0, "5 * i"]
      [[prop]]
      mesh = "own.obj"
      scale = 2
      position = [-20, 0, 0]
      fixed = true)")
                                            .string());
  ASSERT_EQ(loaded.level.models.size(), 1U) << "copies share it";
  EXPECT_EQ(loaded.level.props[2].model, loaded.level.models[0].name);
  EXPECT_EQ(loaded.level.props[2].def.shapes.size(), 3U);
  EXPECT_NEAR(ground_under(loaded, {-20, 50, 0})->position.y, 6, 1e-3);
  EXPECT_NEAR(ground_under(loaded, {-20, 3, 0})->position.y, 0, 1e-3);
}

TEST_F(Models, ARealTruckHasItsWheelsAndItsTexture) {
  SKIP_WITHOUT_DATA();
  std::filesystem::copy(testing::data_dir() / "cars/kenney/vehicle-truck-red.glb", folder_.path());
  std::filesystem::create_directory(folder_.path() / "Textures");
  std::filesystem::copy(testing::data_dir() / "cars/kenney/Textures/colormap.png",
                        folder_.path() / "Textures");
  const LoadedLevel loaded =
      load_level(level_with("", "[spec.own]\nmodel = 'vehicle-truck-red.glb'").string());
  const Model& model = loaded.level.models.at(0);
  EXPECT_EQ(parts_of(model).size(), 4U);
  EXPECT_GE(model.mesh.materials[0].texture, 0);
  EXPECT_GT(loaded.level.specs.back().size.z, loaded.level.specs.back().size.x);
}

}  // namespace
}  // namespace pileup
