// The scene, meshes and materials of glTF 2.0. Animations, skins and morph targets are left at
// rest.
#include <algorithm>
#include <utility>

#include "mesh/gltf_data.h"
#include "mesh/mesh_editing.h"
#include "mesh/mesh_file.h"
#include "pileup/physics/error.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxNodeUses = 1'000'000;

enum PrimitiveMode : std::size_t { kTriangleList = 4, kTriangleStrip, kTriangleFan };

/// One use of a mesh.
struct MeshUse {
  Transform transform;
  NameHints hints;
};

/// A material, with how its texture is laid on.
struct GltfMaterial {
  Material material;
  std::string uv_set;  ///< Empty without a texture.
  Transform uv;
};

void check_required_extensions(const JsonView& required) {
  constexpr std::string_view kGeometry[] = {"KHR_draco_mesh_compression", "KHR_mesh_quantization",
                                            "EXT_mesh_gpu_instancing"};
  constexpr std::string_view kLooks[] = {"_material", "_texture", "_light",     "_technique",
                                         "_image",    "_xmp",     "_animation", "_audio",
                                         "_blend",    "_outline", "_visibility"};
  for (std::size_t i = 0; i < required.size(); ++i) {
    const std::string_view name = required[i].text();
    const auto in_name = [&](std::string_view part) { return name.find(part) != name.npos; };
    if (std::any_of(std::begin(kGeometry), std::end(kGeometry), in_name)) continue;
    if (std::any_of(std::begin(kLooks), std::end(kLooks), in_name)) continue;
    refuse("it needs the extension {}, which is not supported; export it again without",
           in_quotes(name));
  }
}

/// The nodes that are no node's child. Throws if the nodes form a cycle, or share children so
/// often that they would multiply past the limit.
std::vector<std::size_t> root_nodes(const JsonView& nodes) {
  std::vector<std::size_t> parents(nodes.size()), order;
  const auto for_each_child = [&](std::size_t node, auto visit) {
    const JsonView children = nodes[node]["children"];
    for (std::size_t i = 0; i < children.size(); ++i) visit(children[i].index_into(nodes));
  };
  for (std::size_t node = 0; node < parents.size(); ++node)
    for_each_child(node, [&](std::size_t child) { ++parents[child]; });
  for (std::size_t node = 0; node < parents.size(); ++node) {
    if (parents[node] == 0) order.push_back(node);
  }
  const std::size_t roots = order.size();
  std::vector<std::size_t> paths(parents.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    for_each_child(order[i], [&](std::size_t child) {
      paths[child] += i < roots ? 1 : paths[order[i]];
      if (paths[child] > kMaxNodeUses)
        refuse("over the limit of {} nodes in a scene", kMaxNodeUses);
      if (--parents[child] == 0) order.push_back(child);
    });
  }
  if (order.size() < parents.size()) nodes.fail("they form a cycle: one is its own descendant");
  order.resize(roots);
  return order;
}

Transform posed(const std::vector<double>& t, const std::vector<double>& r,
                const std::vector<double>& s) {
  const bool turns = std::any_of(r.begin(), r.end(), [](double part) { return part != 0; });
  Transform result =
      (turns ? rotating(r[0], r[1], r[2], r[3]) : Transform{}) * scaling({s[0], s[1], s[2]});
  result.origin = {t[0], t[1], t[2]};
  return result;
}

Transform node_transform(const JsonView& node) {
  if (!node["matrix"]) {
    return posed(node["translation"].numbers_or({0, 0, 0}),
                 node["rotation"].numbers_or({0, 0, 0, 1}), node["scale"].numbers_or({1, 1, 1}));
  }
  const std::vector<double> m = node["matrix"].numbers_or(std::vector<double>(16));
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

/// glTF's colours are linear and ours are sRGB.
Colour from_linear(double r, double g, double b) {
  constexpr std::size_t kSteps = 4095;
  static const std::vector<double> encoded = [] {
    std::vector<double> table;
    for (std::size_t i = 0; i <= kSteps; ++i) {
      const double linear = static_cast<double>(i) / kSteps;
      table.push_back(linear <= 0.0031308 ? 12.92 * linear
                                          : 1.055 * exact::pow(linear, 1 / 2.4) - 0.055);
    }
    return table;
  }();
  const auto encode = [](double linear) {
    return encoded[linear > 0 ? static_cast<std::size_t>(std::round(kSteps * std::min(linear, 1.0)))
                              : 0];
  };
  return colour_from(encode(r), encode(g), encode(b));
}

std::size_t triangles_in(std::size_t mode, std::size_t indices) {
  if (mode == kTriangleList) return indices / 3;
  return (mode == kTriangleStrip || mode == kTriangleFan) && indices > 2 ? indices - 2 : 0;
}

/// Three indices for each triangle, each checked to be in range.
std::vector<std::uint32_t> triangle_corners(const JsonView& primitive,
                                            const PrimitiveArrays& arrays) {
  const std::size_t mode = primitive["mode"].whole_or(kTriangleList);
  const bool indexed = arrays.indices.width > 0;
  const std::size_t count = triangles_in(mode, (indexed ? arrays.indices : arrays.positions).count);
  std::vector<std::uint32_t> corners;
  corners.reserve(3 * count);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < 3; ++k) {
      const std::size_t slot = mode == kTriangleList            ? 3 * i + k
                               : mode == kTriangleFan && k == 0 ? 0
                                                                : i + k;
      const double index = indexed ? arrays.indices.at(slot) : static_cast<double>(slot);
      if (!(index >= 0 && index < static_cast<double>(arrays.positions.count))) {
        primitive.fail(fmt::format("the index {:.0f} is out of range; there are {} vertices", index,
                                   arrays.positions.count));
      }
      corners.push_back(static_cast<std::uint32_t>(index));
    }
  }
  return corners;
}

class GltfReader {
 public:
  GltfReader(std::string bytes, const std::filesystem::path& path, Draft& draft)
      : data_(std::move(bytes), path, draft),
        json_(data_.json()),
        draft_(draft),
        uses_(json_["meshes"].size()) {}

  MeshFile read() {
    check_required_extensions(json_["extensionsRequired"]);
    walk_scene();
    // Counted first, so that a few nodes cannot ask for gigabytes.
    std::size_t total = 0;
    for (std::size_t mesh = 0; mesh < uses_.size(); ++mesh) {
      total += declared_triangles(mesh) * uses_[mesh].size();
      draft_.expect_triangles(total, "meshes");
    }
    file_.mesh.triangles.reserve(total);
    for (std::size_t mesh = 0; mesh < uses_.size(); ++mesh) add_mesh(mesh);
    return std::move(file_);
  }

 private:
  void walk_scene() {
    const JsonView nodes = json_["nodes"], scenes = json_["scenes"];
    std::vector<std::pair<std::size_t, MeshUse>> waiting;
    const auto wait_for = [&](const JsonView& list, const MeshUse& parent) {
      count_uses(list.size());
      for (std::size_t i = list.size(); i-- > 0;)
        waiting.emplace_back(list[i].index_into(nodes), parent);
    };
    const std::vector<std::size_t> roots = root_nodes(nodes);
    if (scenes.size() > 0) {
      wait_for((json_["scene"] ? scenes[json_["scene"]] : scenes[0])["nodes"], {});
    } else {
      for (const std::size_t root : roots) waiting.emplace_back(root, MeshUse{});
    }
    while (!waiting.empty()) {
      const auto [index, parent] = waiting.back();
      waiting.pop_back();
      const JsonView node = nodes[index];
      const MeshUse use{parent.transform * node_transform(node),
                        parent.hints.and_those_of(node["name"].text().substr(0, 256))};
      if (node["mesh"]) {
        use_mesh(node, use);
      } else if (use.hints.spawn && node["children"].size() == 0) {
        file_.markers.push_back({.node = use.transform});
      }
      wait_for(node["children"], use);
    }
  }

  void count_uses(std::size_t count) {
    node_uses_ += count;
    if (node_uses_ > kMaxNodeUses) refuse("over the limit of {} nodes in a scene", kMaxNodeUses);
  }

  void use_mesh(const JsonView& node, const MeshUse& use) {
    std::vector<MeshUse>& uses = uses_[node["mesh"].index_into(json_["meshes"])];
    const JsonView copies = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    if (!copies) return uses.push_back(use);

    const Accessor places = data_.accessor(copies["TRANSLATION"], 3);
    const Accessor turns = data_.accessor(copies["ROTATION"], 4);
    const Accessor sizes = data_.accessor(copies["SCALE"], 3);
    const std::size_t count = std::max({places.count, turns.count, sizes.count});
    count_uses(count);
    for (std::size_t i = 0; i < count; ++i) {
      const auto item = [i](const Accessor& array, std::vector<double> values) {
        for (std::size_t k = 0; i < array.count && k < values.size(); ++k)
          values[k] = array.at(i, k);
        return values;
      };
      uses.push_back({use.transform * posed(item(places, {0, 0, 0}), item(turns, {0, 0, 0, 1}),
                                            item(sizes, {1, 1, 1})),
                      use.hints});
    }
  }

  std::size_t declared_triangles(const JsonView& primitive) const {
    const JsonView positions = primitive["attributes"]["POSITION"];
    if (!positions) return 0;
    const JsonView counted = primitive["indices"] ? primitive["indices"] : positions;
    return triangles_in(primitive["mode"].whole_or(kTriangleList),
                        json_["accessors"][counted]["count"].whole());
  }

  std::size_t declared_triangles(std::size_t mesh) const {
    const JsonView primitives = json_["meshes"][mesh]["primitives"];
    std::size_t total = 0;
    for (std::size_t i = 0; !uses_[mesh].empty() && i < primitives.size(); ++i)
      total = std::min(total + declared_triangles(primitives[i]), kMaxTriangles + 1);
    return total;
  }

  GltfMaterial material_of(const JsonView& index) {
    if (!index) return {};
    const JsonView source = json_["materials"][index];
    const JsonView old = source["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    const JsonView factor =
        old ? old["diffuseFactor"] : source["pbrMetallicRoughness"]["baseColorFactor"];
    const JsonView info =
        old ? old["diffuseTexture"] : source["pbrMetallicRoughness"]["baseColorTexture"];
    const std::vector<double> tint = factor.numbers_or({1, 1, 1, 1});
    GltfMaterial look{{.name = std::string(source["name"].text().substr(0, 256)),
                       .colour = from_linear(tint[0], tint[1], tint[2])}};
    if (!info) return look;

    const JsonView texture = json_["textures"][info["index"]];
    const JsonView webp = texture["extensions"]["EXT_texture_webp"]["source"];
    const JsonView image = texture["source"] ? texture["source"] : webp;
    if (image) look.material.texture = data_.texture(image);
    if (look.material.texture < 0) return look;

    const JsonView uv_transform = info["extensions"]["KHR_texture_transform"];
    const std::vector<double> offset = uv_transform["offset"].numbers_or({0, 0});
    const std::vector<double> scale = uv_transform["scale"].numbers_or({1, 1});
    const double half = std::clamp(-uv_transform["rotation"].number_or(0) / 2, -1e3, 1e3);
    look.uv = posed({offset[0], offset[1], 0}, {0, 0, exact::sin(half), exact::cos(half)},
                    {scale[0], scale[1], 1});
    look.uv_set =
        fmt::format("TEXCOORD_{}", uv_transform["texCoord"].whole_or(info["texCoord"].whole_or(0)));
    return look;
  }

  /// The primitive by itself, with no more vertices than corners even if it shares a big array.
  Mesh read_primitive(const JsonView& primitive, const GltfMaterial& look) {
    const PrimitiveArrays arrays = data_.arrays(primitive, look.uv_set);
    std::vector<std::uint32_t> corners = triangle_corners(primitive, arrays);
    const bool sparse_use = corners.size() < arrays.positions.count;
    Mesh piece;
    for (std::size_t i = 0; i < std::min(corners.size(), arrays.positions.count); ++i) {
      const std::size_t item =
          sparse_use ? std::exchange(corners[i], static_cast<std::uint32_t>(i)) : i;
      const Accessor &xyz = arrays.positions, &uvs = arrays.uvs, &rgb = arrays.colours;
      piece.vertices.push_back({xyz.at(item, 0), xyz.at(item, 1), xyz.at(item, 2)});
      if (!std::isfinite(length(to_vector(piece.vertices.back()))))
        primitive.fail(fmt::format("vertex {} is NaN or infinite", item));
      if (uvs.count >= xyz.count) {
        const Position uv = look.uv({uvs.at(item, 0), uvs.at(item, 1), 0});
        piece.uvs.push_back(in_world(uv)
                                ? std::array{static_cast<float>(uv.x), static_cast<float>(uv.y)}
                                : std::array{0.0F, 0.0F});
      }
      if (rgb.count >= xyz.count)
        piece.colours.push_back(from_linear(rgb.at(item, 0), rgb.at(item, 1), rgb.at(item, 2)));
    }
    for (std::size_t i = 0; i < corners.size(); i += 3)
      piece.triangles.push_back({{corners[i], corners[i + 1], corners[i + 2]}});
    return piece;
  }

  void add_mesh(std::size_t index) {
    if (uses_[index].empty()) return;
    const JsonView source = json_["meshes"][index], primitives = source["primitives"];
    std::vector<std::pair<std::size_t, Mesh>> pieces;  // Each with the number of its material.
    for (std::size_t i = 0; i < primitives.size(); ++i) {
      const JsonView primitive = primitives[i];
      if (declared_triangles(primitive) == 0) continue;
      const GltfMaterial look = material_of(primitive["material"]);
      Mesh piece = read_primitive(primitive, look);
      if (piece.triangles.size() > declared_triangles(primitive))
        primitive.fail("it holds more triangles than it declares");
      piece.materials = {look.material};
      pieces.emplace_back(primitive["material"].whole_or(SIZE_MAX), std::move(piece));
    }
    Mesh& all = file_.mesh;
    for (const MeshUse& use : uses_[index]) {
      const std::size_t first = all.triangles.size();
      for (const auto& [id, piece] : pieces) {
        const std::uint32_t material = materials_.index(all, id, piece.materials[0], use.hints);
        const std::size_t before = all.vertices.size();
        append_mesh(all, piece, {&material, 1});
        for (std::size_t i = before; i < all.vertices.size(); ++i)
          all.vertices[i] = use.transform(all.vertices[i]);
      }
      if (use.hints.spawn) file_.markers.push_back({first, all.triangles.size(), use.transform});
    }
  }

  GltfData data_;
  const JsonView& json_;
  Draft& draft_;
  std::vector<std::vector<MeshUse>> uses_;  ///< By mesh.
  std::size_t node_uses_ = 0;
  MaterialTable materials_;
  MeshFile file_;
};

}  // namespace

MeshFile read_gltf(const std::filesystem::path& path, Draft& draft) {
  std::string bytes = draft.sources.read(path, kMaxMeshFileBytes);
  if (bytes.size() > std::size_t{16} << 20)
    draft.show_progress(fmt::format("reading {}: {} MiB", path.string(), bytes.size() >> 20));
  try {
    return GltfReader(std::move(bytes), path, draft).read();
  } catch (const InputError& error) {
    refuse("{}: {}", path.string(), error.what());
  }
}

}  // namespace pileup::import
