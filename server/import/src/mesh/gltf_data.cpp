#include "mesh/gltf_data.h"

#include <bit>
#include <charconv>
#include <cstring>

#include "mesh/mesh_file.h"
#include "mesh/textures.h"
#include "text_file.h"

namespace pileup::import {
namespace {

static_assert(std::endian::native == std::endian::little, "glTF's numbers are little-endian");

/// Sparse accessors can ask for any size without holding it.
constexpr std::size_t kMaxUnpackedBytes = std::size_t{128} << 20;

template <class Value>
Value load_unaligned(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// Returns the JSON chunk and the binary one.
std::pair<std::string_view, std::string_view> glb_chunks(std::string_view file) {
  constexpr std::size_t kFileHeader = 12, kChunkHeader = 8;
  if (file.size() < kFileHeader || load_unaligned<std::uint32_t>(file.data() + 8) > file.size())
    refuse("it is cut short");
  if (load_unaligned<std::uint32_t>(file.data() + 4) != 2)
    refuse("it is not glTF 2; export it again as glTF 2.0");
  std::string_view json, binary;
  file = file.substr(0, load_unaligned<std::uint32_t>(file.data() + 8));
  for (file.remove_prefix(std::min(kFileHeader, file.size())); file.size() >= kChunkHeader;) {
    const std::size_t size = load_unaligned<std::uint32_t>(file.data());
    if (size > file.size() - kChunkHeader) refuse("a chunk is cut short");
    const std::string_view kind = file.substr(4, 4), chunk = file.substr(kChunkHeader, size);
    if (kind == "JSON" && json.empty()) json = chunk;
    if (kind.starts_with("BIN") && binary.empty()) binary = chunk;
    file.remove_prefix(kChunkHeader + size);
  }
  return {json, binary};
}

std::string decode_data_uri(const JsonView& uri) {
  constexpr std::string_view kMark = ";base64,";
  static constexpr auto kValues = [] {
    constexpr std::string_view kDigits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<int, 256> values{};
    values.fill(-1);
    for (int i = 0; i < 64; ++i) values[static_cast<unsigned char>(kDigits[i])] = i;
    return values;
  }();
  const std::size_t start = uri.text().find(kMark);
  if (start == std::string_view::npos) uri.fail("its data is not base64");
  std::string bytes;
  unsigned bits = 0;
  int held = 0;
  for (const char c : uri.text().substr(start + kMark.size())) {
    if (c == '=' || c == '\n' || c == '\r' || c == ' ') continue;
    const int value = kValues[static_cast<unsigned char>(c)];
    if (value < 0) uri.fail("its base64 is damaged");
    bits = (bits & 0xFF) << 6 | static_cast<unsigned>(value);
    held += 6;
    if (held >= 8) bytes += static_cast<char>(bits >> (held -= 8));
  }
  return bytes;
}

/// The file that a URI names. Some exporters leave a "%" in a name as it is.
std::string file_name_in(std::string_view uri, const std::filesystem::path& mesh) {
  std::string name;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned code = 0;
    const char* const digits = uri.data() + at + 1;
    const bool escaped = uri[at] == '%' && at + 2 < uri.size() &&
                         std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    name += escaped ? static_cast<char>(code) : uri[at];
    at += escaped ? 2 : 0;
  }
  std::error_code ignored;
  const bool literal = name != uri && !exists(Sources::named(mesh, name), ignored) &&
                       exists(Sources::named(mesh, std::string(uri)), ignored);
  return literal ? std::string(uri) : name;
}

Accessor::Component component_of(const JsonView& type) {
  const std::size_t code = type.whole();
  if (code < 5120 || code > 5126 || code == 5124) type.fail("not a type of component");
  return static_cast<Accessor::Component>(code);
}

}  // namespace

double Accessor::at(std::size_t item, std::size_t part) const {
  const char* const bytes = data + item * stride + part * component_size();
  const auto scaled = [&](auto value) {
    const double most = std::numeric_limits<decltype(value)>::max();
    return normalised ? std::max(value / most, -1.0) : static_cast<double>(value);
  };
  switch (component) {
    case Component::kInt8: return scaled(load_unaligned<std::int8_t>(bytes));
    case Component::kUint8: return scaled(load_unaligned<std::uint8_t>(bytes));
    case Component::kInt16: return scaled(load_unaligned<std::int16_t>(bytes));
    case Component::kUint16: return scaled(load_unaligned<std::uint16_t>(bytes));
    case Component::kUint32: return scaled(load_unaligned<std::uint32_t>(bytes));
    case Component::kFloat: break;
  }
  return load_unaligned<float>(bytes);
}

std::size_t Accessor::component_size() const {
  return component >= Component::kUint32 ? 4 : component >= Component::kInt16 ? 2 : 1;
}

char* Accessor::allocate() {
  stride = width * component_size();
  owned = std::make_shared<std::string>(count * stride, '\0');
  data = owned->data();
  return owned->data();
}

GltfData::GltfData(std::string bytes, const std::filesystem::path& path, Draft& draft)
    : bytes_(std::move(bytes)), path_(path), draft_(draft) {
  if (bytes_.starts_with("version https://git-lfs"))
    refuse("it is a Git LFS pointer; fetch the real file with git lfs pull");
  if (bytes_.starts_with("glTF")) {
    const auto [json, binary] = glb_chunks(bytes_);
    json_ = JsonView::parse(json);
    binary_chunk_ = binary;
  } else {
    json_ = JsonView::parse(decode_text(std::move(bytes_), "not glTF"));
  }
  const JsonView version = json_["asset"]["version"];
  if (!version.text().starts_with('2')) version.fail("not 2.0; export it again as glTF 2.0");
}

std::string_view GltfData::buffer(const JsonView& index) {
  const JsonView entry = json_["buffers"][index], uri = entry["uri"];
  std::string_view bytes = binary_chunk_;
  if (uri) {
    const auto [slot, is_new] = buffers_.try_emplace(index.whole());
    if (is_new && uri.text().starts_with("data:")) {
      slot->second = decode_data_uri(uri);
    } else if (is_new) {
      const std::filesystem::path file = draft_.sources.companion(
          path_, file_name_in(uri.text(), path_), {".bin", ".glbin", ".glbuf"});
      slot->second = draft_.sources.read(file, kMaxMeshFileBytes);
    }
    bytes = slot->second;
  }
  const std::size_t size = entry["byteLength"].whole();
  if (bytes.size() < size)
    entry.fail(fmt::format("cut short: it has {} of its {} bytes", bytes.size(), size));
  return bytes.substr(0, size);
}

std::string_view GltfData::view(const JsonView& index) {
  const JsonView entry = json_["bufferViews"][index], extensions = entry["extensions"];
  const JsonView meshopt =
      extensions[extensions["EXT_meshopt_compression"] ? "EXT_meshopt_compression"
                                                       : "KHR_meshopt_compression"];
  if (!meshopt) return range(entry);
  if (!meshopt_views_.contains(index.whole())) {
    std::string bytes = decode_meshopt(range(meshopt), meshopt, kMaxMeshoptBytes - meshopt_bytes_);
    meshopt_bytes_ += bytes.size();
    meshopt_views_[index.whole()] = std::move(bytes);
  }
  return meshopt_views_[index.whole()];
}

std::string_view GltfData::range(const JsonView& entry) {
  const std::string_view bytes = buffer(entry["buffer"]);
  const std::size_t offset = entry["byteOffset"].whole_or(0), size = entry["byteLength"].whole();
  if (offset + size > bytes.size()) entry.fail("it runs past the end of its buffer");
  return bytes.substr(offset, size);
}

void GltfData::locate(Accessor& array, const JsonView& holder) {
  const std::string_view bytes = view(holder["bufferView"]);
  const JsonView stride = json_["bufferViews"][holder["bufferView"]]["byteStride"];
  const std::size_t item = array.width * array.component_size();
  const std::size_t offset = holder["byteOffset"].whole_or(0);
  array.stride = stride.whole_or(0) == 0 ? item : stride.whole();
  if (array.stride < item || array.stride > 4096) stride.fail("it does not suit its accessor");
  if (offset + (array.count == 0 ? 0 : (array.count - 1) * array.stride + item) > bytes.size())
    holder.fail("it runs past the end of its buffer view");
  array.data = bytes.data() + offset;
}

void GltfData::apply_sparse(Accessor& array, const JsonView& sparse) {
  const Accessor dense = array;
  const std::size_t item = array.width * array.component_size();
  unpacked_bytes_ += array.count * item;
  if (unpacked_bytes_ > kMaxUnpackedBytes)
    sparse.fail(fmt::format("sparse data passes the limit of {} MiB", kMaxUnpackedBytes >> 20));
  char* const bytes = array.allocate();
  for (std::size_t i = 0; dense.data != nullptr && i < array.count; ++i)
    std::memcpy(bytes + i * item, dense.data + i * dense.stride, item);
  if (!sparse) return;

  Accessor indices{sparse["count"].whole(), 1, component_of(sparse["indices"]["componentType"])};
  Accessor values{indices.count, array.width, array.component};
  locate(indices, sparse["indices"]);
  locate(values, sparse["values"]);
  for (std::size_t i = 0; i < indices.count; ++i) {
    const double index = indices.at(i);
    if (!(index >= 0 && index < static_cast<double>(array.count)))
      sparse.fail(fmt::format("the index {} is out of range", index));
    std::memcpy(bytes + static_cast<std::size_t>(index) * item, values.data + i * values.stride,
                item);
  }
}

Accessor GltfData::accessor(const JsonView& index, std::size_t least_width) {
  if (!index) return {};
  const JsonView entry = json_["accessors"][index];
  const std::string_view type = entry["type"].text();
  const std::size_t width = type == "SCALAR" ? 1
                            : type == "VEC2" ? 2
                            : type == "VEC3" ? 3
                            : type == "VEC4" ? 4
                            : type == "MAT4" ? 16
                                             : 0;
  if (width < least_width) entry["type"].fail("it does not suit its use");
  Accessor array{entry["count"].whole(), width, component_of(entry["componentType"]),
                 entry["normalized"].flag()};
  if (entry["bufferView"]) locate(array, entry);
  if (!entry["bufferView"] || entry["sparse"]) apply_sparse(array, entry["sparse"]);
  return array;
}

PrimitiveArrays GltfData::arrays(const JsonView& primitive, const std::string& uv_set) {
  const JsonView attributes = primitive["attributes"];
  if (const JsonView draco = primitive["extensions"]["KHR_draco_mesh_compression"])
    return decode_draco(view(draco["bufferView"]), primitive, uv_set, *this);
  PrimitiveArrays found{accessor(primitive["indices"], 1), accessor(attributes["POSITION"], 3)};
  try_looks("a texture's mapping", [&] { found.uvs = accessor(attributes[uv_set], 2); });
  try_looks("a set of vertex colours", [&] { found.colours = accessor(attributes["COLOR_0"], 3); });
  return found;
}

std::int32_t GltfData::texture(const JsonView& image_index, std::optional<double> cutoff) {
  const JsonView image = json_["images"][image_index], uri = image["uri"];
  if (uri && !uri.text().starts_with("data:"))
    return add_texture_file(file_name_in(uri.text(), path_), path_, draft_, cutoff);
  const auto read = [&] {
    return uri ? decode_data_uri(uri) : std::string(view(image["bufferView"]));
  };
  return add_texture(fmt::format("images[{}]", image_index.whole()), read, path_, draft_, cutoff);
}

void GltfData::warn(std::string_view fault) const { draft_.warn("{}: {}", path_.string(), fault); }

}  // namespace pileup::import
