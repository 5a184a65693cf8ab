// The scene and meshes of glTF 2.0. Animations and morph targets are left at rest.
#include <algorithm>
#include <utility>

#include "mesh/gltf_materials.h"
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
  std::optional<std::size_t> node;
};

void check_required_extensions(const GltfData& data) {
  constexpr std::string_view kSupported[] = {
      "KHR_draco_mesh_compression", "KHR_mesh_quantization",
      "EXT_mesh_gpu_instancing",    "_meshopt_compression",
      "KHR_node_visibility",        "KHR_texture_transform",
      "EXT_texture_webp",           "KHR_materials_pbrSpecularGlossiness"};
  constexpr std::string_view kLooks[] = {"_material", "_texture", "_light",     "_technique",
                                         "_image",    "_xmp",     "_animation", "_audio",
                                         "_blend",    "_outline", "_visibility"};
  const JsonView required = data.json()["extensionsRequired"];
  for (std::size_t i = 0; i < required.size(); ++i) {
    const std::string_view name = required[i].text();
    const auto in_name = [&](std::string_view part) { return name.find(part) != name.npos; };
    if (std::ranges::any_of(kSupported, in_name)) continue;
    if (std::ranges::none_of(kLooks, in_name)) {
      refuse("it needs the extension {}, which is not supported; export it again without",
             in_quotes(name));
    }
    data.warn(fmt::format("it is drawn without the extension {}", in_quotes(name)));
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

/// From a 4 by 4 matrix, column after column.
Transform from_matrix(const std::vector<double>& m) {
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

Transform node_transform(const JsonView& node) {
  if (!node["matrix"]) {
    return posed(node["translation"].numbers_or({0, 0, 0}),
                 node["rotation"].numbers_or({0, 0, 0, 1}), node["scale"].numbers_or({1, 1, 1}));
  }
  return from_matrix(node["matrix"].numbers_or(std::vector<double>(16)));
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
    check_required_extensions(data_);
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
    std::vector<std::pair<std::size_t, NameHints>> skinned;
    file_.nodes.resize(nodes.size());
    placed_.resize(json_["skins"].size() > 0 ? nodes.size() : 0);
    while (!waiting.empty()) {
      const auto [index, parent] = waiting.back();
      waiting.pop_back();
      const JsonView node = nodes[index];
      const JsonView visible = node["extensions"]["KHR_node_visibility"]["visible"];
      if (visible && !visible.flag()) continue;
      const MeshUse use{parent.transform * node_transform(node),
                        parent.hints.and_those_of(node["name"].text().substr(0, 256)), index};
      file_.nodes[index] = {std::string(node["name"].text().substr(0, 256)), parent.node};
      if (!placed_.empty()) placed_[index] = use.transform;
      if (node["mesh"] && node["skin"] && !placed_.empty()) {
        skinned.emplace_back(index, use.hints);
      } else if (node["mesh"]) {
        use_mesh(node, use);
      } else if (use.hints.spawn && node["children"].size() == 0) {
        file_.markers.push_back({.node = use.transform});
      }
      wait_for(node["children"], use);
    }
    for (const auto& [index, hints] : skinned)
      use_mesh(nodes[index], {skin_transform(json_["skins"][nodes[index]["skin"]]), hints, index});
  }

  /// A skinned mesh follows its joints and not its own node. In the pose that it was bound in, they
  /// all move it alike.
  Transform skin_transform(const JsonView& skin) {
    const JsonView joints = skin["joints"];
    const Accessor unbinding = data_.accessor(skin["inverseBindMatrices"], 16);
    count_uses(joints.size());
    Transform first;
    for (std::size_t i = 0; i < joints.size(); ++i) {
      Transform moved = placed_[joints[i].index_into(json_["nodes"])];
      std::vector<double> matrix;
      for (std::size_t k = 0; i < unbinding.count && k < 16; ++k)
        matrix.push_back(unbinding.at(i, k));
      if (!matrix.empty()) moved = moved * from_matrix(matrix);
      if (i == 0) first = moved;
      if (distance(moved({1, 1, 1}), first({1, 1, 1})) > 0.01 * (1 + length(first.x))) {
        data_.warn("a skinned mesh is taken as it was bound, not as it is posed; apply the pose");
      }
    }
    return first;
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
                      use.hints, use.node});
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

  /// The primitive by itself, with no more vertices than corners even if it shares a big array.
  Mesh read_primitive(const JsonView& primitive, const GltfMaterial& look) {
    const PrimitiveArrays arrays = data_.arrays(primitive, look.uv_set);
    std::vector<std::uint32_t> corners = triangle_corners(primitive, arrays);
    const bool sparse_use = corners.size() < arrays.positions.count;
    if (!look.uv_set.empty() && arrays.uvs.count < arrays.positions.count) {
      data_.warn(
          fmt::format("the texture of {} shows as one colour, since its mesh has no whole {}",
                      in_quotes(look.material.name), look.uv_set));
    }
    if (arrays.colours.count > 0 && arrays.colours.count < arrays.positions.count)
      data_.warn("a set of vertex colours is left out: it is shorter than its vertices");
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
      const GltfMaterial look = read_gltf_material(data_, primitive["material"]);
      Mesh piece = read_primitive(primitive, look);
      if (piece.triangles.size() > declared_triangles(primitive))
        primitive.fail("it holds more triangles than it declares");
      piece.materials = {look.material};
      pieces.emplace_back(look.number, std::move(piece));
    }
    Mesh& all = file_.mesh;
    for (const MeshUse& use : uses_[index]) {
      const std::size_t first = all.triangles.size();
      for (const auto& [id, piece] : pieces) {
        const std::uint32_t material = materials_.index(file_, id, piece.materials[0], use.hints);
        const std::size_t before = all.vertices.size();
        append_mesh(all, piece, {&material, 1});
        for (std::size_t i = before; i < all.vertices.size(); ++i)
          all.vertices[i] = use.transform(all.vertices[i]);
      }
      file_.objects.push_back({first, all.triangles.size(), use.node,
                               dot(cross(use.transform.x, use.transform.y), use.transform.z) < 0});
      if (use.hints.spawn) file_.markers.push_back({first, all.triangles.size(), use.transform});
    }
  }

  GltfData data_;
  const JsonView& json_;
  Draft& draft_;
  std::vector<std::vector<MeshUse>> uses_;  ///< By mesh.
  std::vector<Transform> placed_;           ///< By node, if there are skins.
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
