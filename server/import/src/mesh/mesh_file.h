// What the readers of OBJ and glTF share.
#pragma once

#include <map>
#include <tuple>

#include "draft.h"

namespace pileup::import {

inline constexpr std::size_t kMaxMeshFileBytes = std::size_t{1} << 30;

/// What the name of a material, node or object asks for.
struct NameHints {
  std::optional<float> grip;
  bool scenery = false;
  bool road = false;
  bool spawn = false;  ///< Not passed on to children.

  /// With those of `name` on top.
  NameHints and_those_of(std::string_view name) const;
};

struct MeshFile {
  struct NamedSpawn {
    std::size_t first = 0, last = 0;  ///< The range of its triangles, which may be empty.
    std::optional<Transform> node;    ///< Its place and facing, if the format has them.
  };

  /// A node of a glTF file, or an object or group of an OBJ file.
  struct NamedNode {
    std::string name;
    std::optional<std::size_t> parent;
  };
  /// The triangles that one use of a node added.
  struct NodeFaces {
    std::size_t first = 0, last = 0;
    std::optional<std::size_t> node;
    bool mirrored = false;  ///< Which has turned their winding round.
  };

  Mesh mesh{.materials = {}};
  std::vector<NamedNode> nodes;
  std::vector<NodeFaces> objects;  ///< They cover all the triangles, in order.
  std::vector<NamedSpawn> markers;
  std::set<std::string> road_materials;  ///< As Draft has them.
};

/// Gives each pair of a file's material and an object's hints one material in the mesh.
class MaterialTable {
 public:
  /// `id` tells the file's materials apart.
  std::uint32_t index(MeshFile& file, std::size_t id, const Material& material,
                      const NameHints& object);

 private:
  std::map<std::tuple<std::size_t, std::optional<float>, bool>, std::uint32_t> known_;
};

/// In the file's own coordinates. All three throw InputError.
MeshFile read_mesh_file(const std::filesystem::path& path, Draft& draft);
MeshFile read_obj(const std::filesystem::path& path, Draft& draft);
MeshFile read_gltf(const std::filesystem::path& path, Draft& draft);

void add_mesh_file(MeshFile file, const ImportSettings& settings, const std::string& name,
                   Draft& draft);

/// From channels of 0 to 1.
Colour colour_from(double r, double g, double b);

}  // namespace pileup::import
