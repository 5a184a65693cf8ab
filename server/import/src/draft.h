#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "geometry.h"
#include "pileup/import/load_level.h"
#include "refuse.h"
#include "sources.h"

namespace pileup::import {

/// How a mesh or circuit file is put in the level.
struct ImportSettings {
  double scale = 1;
  std::optional<UpAxis> up;
  Transform placement;  ///< Applies after the two above.
};

/// What a circuit offers for racing. The level file's own tables replace each part.
struct RaceLayout {
  Route route;
  std::vector<Checkpoint> checkpoints;
  std::vector<Spawn> grid;
  double length = 0;
};

/// A spawn that a mesh marks by name.
struct SpawnMarker {
  Position position;
  std::optional<float> heading;
};

/// A level while it is being read.
class Draft {
 public:
  Draft(const LoadOptions& load_options, const std::filesystem::path& path,
        std::optional<std::string_view> content);

  /// Adds the mesh to the level's, and counts it in the report. `source` names it in errors.
  void add_ground(Mesh mesh, const Transform& transform, std::string_view source);
  /// Likewise, for what we made up and the report should not count.
  void add_surroundings(Mesh mesh, const Transform& transform, std::string_view source);

  /// Throws if the level has no room for this many more.
  void expect_triangles(std::size_t count, std::string_view source) const;

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    add_warning(fmt::vformat(format, fmt::make_format_args(args...)));
  }
  void show_progress(const std::string& line) const;

  const LoadOptions& options;
  Sources sources;
  Level level;
  LevelReport report;
  std::optional<RaceLayout> course;
  std::vector<SpawnMarker> markers;
  std::vector<std::filesystem::path> scripts;
  bool has_mesh_file = false;
  /// The names of the materials that are, or are on objects that are, named as roads.
  std::set<std::string> road_materials;

  /// "file:line" of each of the level file's own, for warnings.
  std::vector<std::string> spawn_lines, car_lines, prop_lines;
  /// Index into level.textures, or -1 for one that failed, by where it came from.
  std::map<std::string, std::int32_t> textures;
  /// The model and hulls of each file, scale and up that props have named.
  std::map<std::tuple<std::filesystem::path, double, bool>, LevelProp> prop_meshes;

 private:
  void add_warning(const std::string& text);
  void append(const Mesh& mesh, std::string_view source);
};

/// The material of this surface, where nothing else is asked for.
Material material_for(Surface surface);
/// By the value of Surface.
const std::vector<std::string>& surface_names();

}  // namespace pileup::import
