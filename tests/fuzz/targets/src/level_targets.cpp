// Levels as a server sends them, and as files.
#include <zstd.h>

#include "parts.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/world.h"
#include "pileup/wire/level_codec.h"

namespace pileup::fuzz {
namespace {

constexpr std::size_t kMaxFuzzedLevelBytes = 1 << 20;

/// A level that was accepted must be safe to run.
void step_level(const Level& level, std::shared_ptr<const Ground> ground = nullptr) {
  World world(level, {}, std::move(ground));
  for (int tick = 0; tick < 3; ++tick) world.step();
}

/// An input that is not compressed is compressed first, so that changes reach what is inside.
void run_sent_level(std::string_view input) {
  std::string packed(input);
  if (ZSTD_getFrameContentSize(input.data(), input.size()) == ZSTD_CONTENTSIZE_ERROR) {
    packed.resize(ZSTD_compressBound(input.size()));
    packed.resize(ZSTD_compress(packed.data(), packed.size(), input.data(), input.size(), 1));
  }
  step_level(wire::unpack_level(packed, kMaxFuzzedLevelBytes));
}

Seeds sent_level_seeds() {
  Level level = *sample_level();
  level.specs.resize(1);
  level.cars[0].spec = 0;
  level.textures = {{2, 1, std::vector<std::uint8_t>(8, 200)}};
  level.route.points = {{{0, 0, 0}}, {{20, 0, 0}}, {{0, 0, 20}}};
  level.checkpoints = {{{0, 0, 0}}, {{20, 0, 0}}};
  level.triggers = {{.name = "pad"}};
  const std::string packed = wire::pack_level(level);
  std::string plain(kMaxFuzzedLevelBytes, '\0');
  plain.resize(ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()));
  return {packed, plain};
}

void load_and_step(const char* name, std::string_view content) {
  const LoadedLevel loaded = load_level_from_memory(name, content, {.on_progress = [](auto) {}});
  step_level(loaded.level, loaded.ground);
}

Seeds csv_seeds() {
  return {
      "# x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,5,5\n40,0,5,5\n60,30,5,5\n40,60,5,5\n0,60,5,5\n"
      "-20,30,5,5\n",
      "\xEF\xBB\xBFx;y;z;width\r\n0;0;0;8,5\r\n30;0;1;8,5\r\n60;10;2;9\r\n90;30;2;9\r\n"};
}

Seeds geo_csv_seeds() {
  return {
      "time,lat,lon,alt,width\n0,50,10,1,9\n1,50,10.002,2,9\n2,50.001,10.002,,9\n3,50.001,10,2,"
      "8\n"};
}

Seeds cones_seeds() {
  return {
      "tag,x,y\nblue,8,0\nblue,0,8\nblue,-8,0\nblue,0,-8\nyellow,12,0\nyellow,8,8\nyellow,0,12\n"
      "yellow,-12,0\nyellow,0,-12\nbig_orange,13,1\n"};
}

Seeds geojson_seeds() {
  return {R"({"type":"FeatureCollection","features":[{"type":"Feature","properties":{"name":"a"},
"geometry":{"type":"Polygon","coordinates":[[[10,50,1],[10.002,50,3],[10.002,50.001],[10,50.001],
[10,50]],[[10.0001,50.0001],[10.0019,50.0001],[10.0019,50.0009],[10.0001,50.0009]]]}}]})"};
}

Seeds gpx_seeds() {
  return {
      R"(<gpx><wpt lat="1" lon="2"/><trk><name>a</name><trkseg><trkpt lat="50" lon="10"><ele>4</ele>
</trkpt><trkpt lat="50" lon="10.002"/><trkpt lat="50.001" lon="10.002"/></trkseg></trk></gpx>)"};
}

Seeds kml_seeds() {
  return {
      R"(<kml><Placemark><name>a</name><LineString><coordinates>10,50,1 10.002,50,2 10.002,50.001
10,50</coordinates></LineString><gx:Track><gx:coord>9 50 1</gx:coord></gx:Track></Placemark></kml>)"};
}

Seeds kmz_seeds() {
  constexpr char kZipped[] =
      "\x50\x4b\x03\x04\x14\x00\x00\x00\x08\x00\x00\x00\x21\x00\x51\xb2\x57\x07\x39\x00\x00\x00"
      "\x4e\x00\x00\x00\x05\x00\x00\x00\x61\x2e\x6b\x6d\x6c\xb3\xc9\xce\xcd\xb1\xb3\xf1\xc9\xcc"
      "\x4b\x0d\x2e\x29\xca\xcc\x4b\xb7\xb3\x49\xce\xcf\x2f\x4a\xc9\xcc\x4b\x2c\x49\x2d\xb6\x33"
      "\x34\xd0\x31\x35\x50\x30\x34\xd0\x33\x30\x30\x02\xb2\x6c\xf4\x91\x25\x6d\xf4\x91\xb5\xe9"
      "\x83\x0c\x02\x00\x50\x4b\x01\x02\x14\x03\x14\x00\x00\x00\x08\x00\x00\x00\x21\x00\x51\xb2"
      "\x57\x07\x39\x00\x00\x00\x4e\x00\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
      "\x80\x01\x00\x00\x00\x00\x61\x2e\x6b\x6d\x6c\x50\x4b\x05\x06\x00\x00\x00\x00\x01\x00\x01"
      "\x00\x33\x00\x00\x00\x5c\x00\x00\x00\x00\x00";
  return {std::string(kZipped, sizeof kZipped - 1)};
}

Seeds obj_seeds() {
  return {
      "mtllib a.mtl\no floor\nv -9 0 -9\nv 9 0 -9\nv 9 0 9\nv 0 0 4\nv -9 0 9 1 0 0\nvt 0 1\n"
      "vn 0 1 0\nusemtl ice\nf 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1\r\ng wall\nv 9 3 9\nf -1 2 3\n"};
}

/// One triangle, whose data is in `uri` or else in the binary chunk.
std::string gltf_text(std::string_view uri) {
  return std::string(R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
"nodes":[{"children":[1],"scale":[20,1,-20]},{"mesh":0,"name":"road","rotation":[0,0,0,1]}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1,"material":0,"mode":4}]}],
"materials":[{"pbrMetallicRoughness":{"baseColorFactor":[1,0,0,1]}}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
{"bufferView":1,"componentType":5121,"count":3,"type":"SCALAR"}],
"bufferViews":[{"buffer":0,"byteLength":36,"byteStride":12},{"buffer":0,"byteOffset":36,"byteLength":3}],
"buffers":[{"byteLength":40)")
      .append(uri)
      .append("}]}");
}

Seeds gltf_seeds() {
  const auto word = [](std::size_t value) {
    return std::string{static_cast<char>(value), static_cast<char>(value >> 8), 0, 0};
  };
  std::string json = gltf_text("");
  json.resize((json.size() + 3) / 4 * 4, ' ');
  std::string data(40, '\0');
  data.replace(14, 2, "\x80\x3F").replace(34, 2, "\x80\x3F").replace(37, 2, "\x01\x02");
  const std::string chunks =
      word(json.size()) + "JSON" + json + word(data.size()) + std::string("BIN\0", 4) + data;
  return {"glTF" + word(2) + word(12 + chunks.size()) + chunks,
          gltf_text(R"(,"uri":"data:application/octet-stream;base64,)"
                    R"(AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAIA/AAECAA==")")};
}

void run_gltf(std::string_view input) {
  load_and_step(input.starts_with("glTF") ? "a.glb" : "a.gltf", input);
}

}  // namespace

std::vector<Target> level_targets() {
  return {
      {"sent_level", run_sent_level, sent_level_seeds},
      {"toml", [](std::string_view input) { load_and_step("a.toml", input); },
       [] { return Seeds{std::string(sample_level_file())}; }},
      {"csv", [](std::string_view input) { load_and_step("a.csv", input); }, csv_seeds},
      {"geo_csv", [](std::string_view input) { load_and_step("a.csv", input); }, geo_csv_seeds},
      {"cones", [](std::string_view input) { load_and_step("a.csv", input); }, cones_seeds},
      {"geojson", [](std::string_view input) { load_and_step("a.geojson", input); }, geojson_seeds},
      {"gpx", [](std::string_view input) { load_and_step("a.gpx", input); }, gpx_seeds},
      {"kml", [](std::string_view input) { load_and_step("a.kml", input); }, kml_seeds},
      {"kmz", [](std::string_view input) { load_and_step("a.kmz", input); }, kmz_seeds},
      {"obj", [](std::string_view input) { load_and_step("a.obj", input); }, obj_seeds},
      {"gltf", run_gltf, gltf_seeds}};
}

}  // namespace pileup::fuzz
