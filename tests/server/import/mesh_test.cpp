#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "import_testing.h"

namespace pileup {
namespace {

using GltfJson = nlohmann::json;

const std::string kObjFloor = "v -50 0 -50\nv -50 0 50\nv 50 0 50\nv 50 0 -50\nf -4 -3 -2 -1\n";

LoadedLevel obj_of(const std::string& text, const LoadOptions& options = {}) {
  return load_level_from_memory("map.obj", text, options);
}

/// One red pixel, as a TGA file.
const std::string kRedImage("\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\x18\0\0\0\xFF", 21);

TEST(Obj, ReadsNegativeIndicesAndConcaveFaces) {
  const LoadedLevel loaded = obj_of(
      "usemtl missing\r\nv 0 0 0\r\nv 30 0 0\r\nv 30 0 30\r\nv 20 0 30\r\nv 20 0 10\r\nv 10 0 "
      "10\r\n"
      "v 10 0 30\r\nv 0 0 30 # a U\r\nf -8//1 -7//1 -6//1 -5//1 \\\r\n -4//1 -3//1 -2//1 -1//1");
  EXPECT_EQ(loaded.report.triangles, 6U);
  EXPECT_NEAR(mesh_area(loaded.level.mesh), 700, 1e-3);
  EXPECT_FALSE(ground_under(loaded, {15, 1, 20}));
}

TEST(Obj, WeldsSeamsAndDropsUselessFaces) {
  const LoadedLevel loaded = obj_of(
      "v 0 0 0\nv 50 0 0\nv 0 0 50\nv 50.0004 0 0\nv 0 0.0003 50\nv 50 0 50\nv 25 0 0\nv 999 9 9\n"
      "f 1 2 3\nf 4 5 6\nf 3 2 1\nf 1 1 2\nf 1 7 2\n");
  EXPECT_EQ(loaded.report.triangles, 5U);
  EXPECT_THAT(loaded.report.bounds.max, is_at(50, 0, 50));
  EXPECT_EQ(loaded.level.mesh.triangles.size(), 2U);
  EXPECT_EQ(loaded.level.mesh.vertices.size(), 4U);
}

TEST(Obj, NamesSetGripSceneryAndSpawns) {
  const auto patch = [](double x) {
    return fmt::format("v {0} 1 0\nv {0} 1 4\nv {1} 1 4\nv {1} 1 0\nf -4 -3 -2 -1\n", x, x + 4);
  };
  const LoadedLevel loaded =
      obj_of(kObjFloor + "usemtl BlackIce.001\n" + patch(0) + "usemtl office_grip0.4\n" +
             patch(10) + "usemtl office\no Bush-nocol\n" + patch(20) + "o Spawn.001\n" + patch(30));
  EXPECT_EQ(material_under(loaded, {2, 5, 1}).grip, 0.15F);
  EXPECT_EQ(material_under(loaded, {12, 5, 1}).grip, 0.4F);
  EXPECT_THAT(ground_under(loaded, {22, 5, 1}).value().position, is_at(22, 0, 1));
  ASSERT_EQ(loaded.level.spawns.size(), 1U);
  EXPECT_THAT(loaded.level.spawns[0].position, is_at(32, 0, 2));
  EXPECT_EQ(loaded.level.mesh.triangles.size(), 8U);
}

TEST(Obj, ColoursAndTexturesReachTheLevel) {
  const testing::TempDir folder;
  folder.write("art/Red.TGA", kRedImage);
  folder.write("my map.mtl", "newmtl blue\nKd 0 0 1\nnewmtl red\nmap_Kd art\\red.tga\n");
  folder.write("map.obj", "mtllib my map.mtl\nusemtl blue\n" + kObjFloor +
                              "usemtl red\nv 0 9 0\nvt 0.5 0.25\nf 1/1 2/1 5/1\n");
  const Level level =
      load_level(folder.write("a.toml", "[[ground]]\nmesh = 'map.obj'\nmaterials.blue.grip = 2"))
          .level;
  const Mesh& mesh = level.mesh;
  EXPECT_EQ(mesh.materials.at(0).colour, (Colour{0, 0, 255}));
  EXPECT_EQ(mesh.materials[0].grip, 2);
  EXPECT_EQ(level.textures.at(mesh.materials.at(1).texture), (Texture{1, 1, {255, 0, 0, 255}}));
  EXPECT_THAT(mesh.uvs.at(mesh.triangles.at(2).vertices[0]), ElementsAre(0.5F, 0.75F));
}

TEST(Obj, TakesNamesWithSpacesAndMovesTextures) {
  const testing::TempDir folder;
  folder.write("red.tga", kRedImage);
  folder.write(
      "a.mtl",
      "newmtl Old paint\nKd 0 0 1\n newmtl  Old brick \nmap_Kd -s 4 2 1 -o 0.5 0.25 0 red.tga\n");
  const LoadedLevel loaded = load_level(folder.write(
      "a.obj", "mtllib a.mtl\nusemtl Old paint\n" + kObjFloor +
                   "usemtl Old brick\nv 0 9 0\nvt 0.5 0.25\nf 1/1 2/1 5/7\nusemtl Old\nf 2 3 5\n"));
  const Mesh& mesh = loaded.level.mesh;
  EXPECT_EQ(mesh.materials.at(0).colour, (Colour{0, 0, 255}));
  EXPECT_THAT(mesh.uvs.at(mesh.triangles.at(2).vertices[0]), ElementsAre(2.5F, 0.25F));
  EXPECT_THAT(loaded.report.warnings,
              ElementsAre(HasSubstr("a.obj:11: a texture is laid on wrongly"),
                          HasSubstr("\"Old\" is grey")));
}

TEST(Obj, SuggestsAndTakesScaleAndUp) {
  const std::string standing = "v 0 0 0\nv 2 0 0\nv 2 1 0.1\nv 0 1 0.1\nf 1 2 3 4\n";
  EXPECT_THAT(obj_of(standing).report.warnings,
              AllOf(Contains(HasSubstr("--up z")), Contains(HasSubstr("--scale 100"))));
  const LoadedLevel mended = obj_of(standing, {.scale = 100, .up = UpAxis::kZ});
  EXPECT_THAT(mended.report.warnings, IsEmpty());
  EXPECT_THAT(mended.report.bounds.min, is_at(0, 0, -100));
  EXPECT_THAT(mended.report.bounds.max, is_at(200, 10, 0));
}

TEST(Obj, SaysWhenFewCarsFit) {
  EXPECT_THAT(obj_of(kObjFloor, {.scale = 0.16}).report.warnings,
              ElementsAre(HasSubstr("room for only")));
}

TEST(Obj, RefusesBadFilesWithTheLine) {
  const std::pair<const char*, const char*> faults[] = {
      {"f 1 2 5", "map.obj:6: the index 5 is out of range"},
      {"f 0 1 2", "map.obj:6: the index 0 is out of range"},
      {"f -5 1 2", "map.obj:6: the index -5 is out of range"},
      {"f 1 2", "map.obj:6: a face has 2 corners"},
      {"v 1 nan 2", "map.obj:6: \"nan\" is not a finite number"},
      {"v 1,5 2,5 0,0", "map.obj:6: \"1,5\" is not"},
      {"v 1 2", "is it cut short?"},
      {"v 1e9 0 0\nf 1 2 5", "past the limit"}};
  for (const auto& [line, cause] : faults)
    EXPECT_THAT(refusal("map.obj", kObjFloor + line), HasSubstr(cause));
  EXPECT_THAT(refusal("map.obj", "v 0 0 0"), HasSubstr("no faces"));
}

template <class Value>
std::string bytes_of(std::initializer_list<Value> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(Value)};
}

/// A square 20 m across as a strip, and then three indices.
const std::string kSquareBuffer =
    bytes_of<float>({0, 0, 0, 20, 0, 0, 0, 0, 20, 20, 0, 20}) + bytes_of<std::uint32_t>({0, 1, 4});

/// `changes` is a JSON merge patch.
GltfJson square_gltf(const char* changes = "{}") {
  GltfJson gltf = GltfJson::parse(R"({
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
    "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.216, 0, 1, 1]}}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                  {"bufferView": 1, "componentType": 5125, "count": 3, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 48},
                    {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
    "buffers": [{"byteLength": 60}]})");
  gltf.merge_patch(GltfJson::parse(changes));
  return gltf;
}

std::string glb_of(const GltfJson& gltf, const std::string& buffer = kSquareBuffer) {
  const auto size = [](std::size_t bytes) { return bytes_of({static_cast<std::uint32_t>(bytes)}); };
  const std::string json = gltf.dump();
  const std::string chunks =
      size(json.size()) + "JSON" + json + size(buffer.size()) + std::string("BIN\0", 4) + buffer;
  return "glTF" + size(2) + size(12 + chunks.size()) + chunks;
}

TEST(Gltf, PlacesMirroredRepeatedAndNamedNodes) {
  const LoadedLevel loaded = load_level_from_memory("map.glb", glb_of(square_gltf(R"({
    "extensionsRequired": ["KHR_materials_unlit", "KHR_texture_basisu"],
    "nodes": [{"children": [1, 2, 3], "translation": [0, 5, 0]},
              {"mesh": 0},
              {"mesh": 0, "name": "Lawn_grass", "scale": [-2, 1, 1]},
              {"name": "Spawn", "translation": [9, 0.5, 9], "rotation": [0, 0.7071, 0, 0.7071]}]})")));
  EXPECT_EQ(loaded.report.triangles, 4U);
  EXPECT_EQ(loaded.report.bounds, (Bounds{{-40, 5, 0}, {20, 5, 20}}));
  EXPECT_EQ(material_under(loaded, {5, 9, 5}).colour, (Colour{128, 0, 255}));
  EXPECT_EQ(material_under(loaded, {5, 9, 5}).grip, 1);
  EXPECT_EQ(material_under(loaded, {-5, 9, 5}).grip, 0.6F);
  ASSERT_EQ(loaded.level.spawns.size(), 1U);
  EXPECT_THAT(loaded.level.spawns[0].position, is_at(9, 5, 9));
  EXPECT_NEAR(loaded.level.spawns[0].heading, kPi / 2, 1e-4);
}

TEST(Gltf, ReadsMeshoptSkinsAndHiddenNodes) {
  const LoadedLevel packed = load_level(case_file("yard-meshopt.glb")),
                    plain = load_level(case_file("yard.obj"));
  EXPECT_EQ(packed.report.triangles, plain.report.triangles);
  EXPECT_NEAR(mesh_area(packed.level.mesh), mesh_area(plain.level.mesh), 0.5);
  for (const char* name : {"skinned-floor.gltf", "hidden-node.gltf"}) {
    const LevelReport report = load_level(case_file(name)).report;
    EXPECT_EQ(report.bounds, (Bounds{{-50, 0, -50}, {50, 0, 50}})) << name;
    EXPECT_THAT(report.warnings, IsEmpty());
  }
  const std::string boned =
      glb_of(square_gltf(R"({"scenes": [{"nodes": [0, 1]}], "skins": [{"joints": [1]}],
    "nodes": [{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [0, 3, 0]}]})"));
  EXPECT_EQ(load_level_from_memory("a.glb", boned).report.bounds, (Bounds{{0, 3, 0}, {20, 3, 20}}));
}

TEST(Gltf, DracoPositionsAreNormalisedIfTheirAccessorIs) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  const std::int16_t corners[3][3] = {{-32767, 0, 0}, {32767, 0, 0}, {0, 0, 32767}};
  builder.SetAttributeValuesForFace(
      builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_INT16),
      draco::FaceIndex(0), corners[0], corners[1], corners[2]);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
  GltfJson gltf =
      square_gltf(R"({"accessors": [{"componentType": 5122, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions":
      {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}}]}]})");
  gltf["buffers"][0]["byteLength"] = gltf["bufferViews"][0]["byteLength"] = packed.size();
  for (const bool normalised : {false, true}) {
    gltf["accessors"][0]["normalized"] = normalised;
    const LoadedLevel loaded =
        load_level_from_memory("a.glb", glb_of(gltf, {packed.data(), packed.size()}));
    EXPECT_NEAR(loaded.report.bounds.max.x, normalised ? 1 : 32767, 1e-4);
  }
}

TEST(Gltf, AlphaMakesHolesOnlyIfTheMaterialSaysSo) {
  GltfJson gltf = GltfJson::parse(std::ifstream(case_file("opaque-with-alpha.gltf")));
  for (const std::string mode : {"OPAQUE", "MASK", "BLEND"}) {
    gltf["materials"][0]["alphaMode"] = mode;
    const Texture texture = load_level_from_memory("a.gltf", gltf.dump()).level.textures.at(0);
    int least = 255;
    for (std::size_t i = 3; i < texture.rgba.size(); i += 4)
      least = std::min<int>(least, texture.rgba[i]);
    EXPECT_EQ(least == 255, mode == "OPAQUE") << mode;
  }
}

TEST(Gltf, AFaultInLooksIsAWarning) {
  const LoadedLevel blender = load_level(case_file("texcoord-minus-one.gltf"));
  EXPECT_EQ(blender.level.textures.size(), 1U);
  EXPECT_THAT(blender.report.warnings, ElementsAre(HasSubstr("texCoord: -1")));
  EXPECT_THAT(load_level(case_file("basisu-texture.gltf")).report.warnings,
              Contains(HasSubstr("KTX2")));
  const std::pair<const char*, const char*> faults[] = {
      {R"({"materials": []})", "a material is left out"},
      {R"({"materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1]}}]})",
       "a colour is left out"},
      {R"({"materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 4}}}]})",
       "a texture is left out"},
      {R"({"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 9}, "mode": 5}]}]})",
       "vertex colours"},
      {R"({"extensionsRequired": ["KHR_lights_punctual"]})", "without the extension"}};
  for (const auto& [changes, cause] : faults) {
    const LevelReport report = load_level_from_memory("a.glb", glb_of(square_gltf(changes))).report;
    EXPECT_EQ(report.triangles, 2U);
    EXPECT_THAT(report.warnings, Contains(HasSubstr(cause)));
  }
}

TEST(Gltf, RefusesBadFiles) {
  const std::pair<const char*, const char*> faults[] = {
      {R"({"nodes": [{"children": [1]}, {"children": [0]}]})", "cycle"},
      {R"({"nodes": [{"mesh": 3}]})", "nodes[0].mesh: 3 is out of range"},
      {R"({"nodes": [{"mesh": 0, "scale": "big"}]})", "nodes[0].scale: expected a list"},
      {R"({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]})",
       "the index 4 is out of range"},
      {R"({"accessors": [{"bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3"}]})",
       "runs past the end"},
      {R"({"accessors": [{"componentType": 5126, "count": 4000000000, "type": "VEC3"}]})",
       "over the limit"},
      {R"({"buffers": [{"byteLength": 61}]})", "cut short"},
      {R"({"extensionsRequired": ["CESIUM_RTC"]})", "CESIUM_RTC"},
      {R"({"bufferViews": [{"extensions": {"EXT_meshopt_compression": {"buffer": 0, "byteLength": 48,
         "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"}}}]})",
       "meshopt data is damaged"},
      {R"({"asset": {"version": "1.0"}})", "export it again"}};
  for (const auto& [changes, cause] : faults) {
    EXPECT_THAT(refusal("map.glb", glb_of(square_gltf(changes))),
                AllOf(HasSubstr("map.glb: "), HasSubstr(cause)));
  }
  const std::string not_a_number = bytes_of({std::nanf("")}) + kSquareBuffer.substr(4);
  EXPECT_THAT(refusal("map.glb", glb_of(square_gltf(), not_a_number)), HasSubstr("NaN"));
  EXPECT_THAT(refusal("map.gltf", std::string(200'000, '[')), HasSubstr("damaged"));

  const std::string whole = glb_of(square_gltf());
  for (std::size_t size = 0; size < whole.size(); size += 7)
    EXPECT_THAT(refusal("map.glb", whole.substr(0, size)), HasSubstr("cut short"));
}

TEST(Gltf, RefusesNodesThatMultiplyWithoutEnd) {
  GltfJson gltf = square_gltf(R"({"nodes": []})");
  for (int i = 1; i <= 8; ++i) gltf["nodes"].push_back({{"children", std::vector(500, i)}});
  gltf["nodes"].push_back({{"mesh", 0}});
  EXPECT_THAT(refusal("map.glb", glb_of(gltf)), HasSubstr("over the limit"));
}

TEST(Gltf, FindsFilesWithOddNames) {
  const testing::TempDir folder;
  folder.write("my map#1.bin", kSquareBuffer);
  const GltfJson gltf =
      square_gltf(R"({"buffers": [{"byteLength": 60, "uri": "my%20map%231.bin"}]})");
  EXPECT_EQ(load_level(folder.write("MAP.GLTF", gltf.dump())).report.triangles, 2U);
}

TEST(MeshFiles, CannotPullInUnrelatedFiles) {
  const testing::TempDir folder;
  const std::filesystem::path buffer = folder.write("private/secret.bin", kSquareBuffer);
  const std::filesystem::path photo = folder.write("private/photo.tga", kRedImage);
  folder.write("map/server.key", kSquareBuffer);
  std::filesystem::create_symlink(buffer, folder.path() / "map/link.bin");
  std::filesystem::create_symlink("server.key", folder.path() / "map/key.bin");
  std::filesystem::create_symlink(photo, folder.path() / "map/link.tga");

  for (const std::string& uri : std::vector<std::string>{
           "../private/secret.bin", "%2E%2E/private/secret.bin", buffer.string(), "link.bin",
           "server.key", "key.bin", "server.key%00.bin"}) {
    GltfJson gltf = square_gltf();
    gltf["buffers"][0]["uri"] = uri;
    EXPECT_THAT(refusal(folder.write("map/a.gltf", gltf.dump())),
                ::testing::AnyOf(HasSubstr("is outside"), HasSubstr("must end in")))
        << uri;
  }
  for (const std::string& name :
       std::vector<std::string>{"../private/photo.tga", photo.string(), "link.tga", "server.key"}) {
    folder.write("map/a.mtl", "newmtl m\nmap_Kd " + name);
    const LoadedLevel loaded =
        load_level(folder.write("map/a.obj", "mtllib a.mtl\nusemtl m\nvt 0 0\n" + kObjFloor));
    EXPECT_THAT(loaded.level.textures, IsEmpty()) << name;
    EXPECT_THAT(loaded.report.warnings, ElementsAre(HasSubstr("is left out"))) << name;
  }
}

TEST(MeshFiles, BigOnesShowProgress) {
  constexpr int kSide = 318;
  std::string text;
  for (int i = 0; i < kSide * kSide; ++i) {
    text += fmt::format("v {} 0 {}\n", i % kSide, i / kSide);
    if (i % kSide > 0 && i > kSide) text += fmt::format("f -1 -2 -{} -{}\n", kSide + 2, kSide + 1);
  }
  std::vector<std::string> lines;
  obj_of(text, {.on_progress = [&](std::string_view line) { lines.emplace_back(line); }});
  EXPECT_THAT(lines, Contains("indexing 200978 triangles"));
}

}  // namespace
}  // namespace pileup
