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
  return {{"sent_level", run_sent_level, sent_level_seeds},
          {"toml", [](std::string_view input) { load_and_step("a.toml", input); },
           [] { return Seeds{std::string(sample_level_file())}; }},
          {"csv", [](std::string_view input) { load_and_step("a.csv", input); }, csv_seeds},
          {"obj", [](std::string_view input) { load_and_step("a.obj", input); }, obj_seeds},
          {"gltf", run_gltf, gltf_seeds}};
}

}  // namespace pileup::fuzz
