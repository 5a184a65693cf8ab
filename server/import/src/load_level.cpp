#include "pileup/import/load_level.h"

#include <algorithm>

#include "circuit/circuit.h"
#include "inspection.h"
#include "level_file/tables.h"
#include "mesh/mesh_editing.h"
#include "mesh/mesh_file.h"
#include "pileup/physics/error.h"
#include "road_finder/found_route.h"
#include "spawns.h"

namespace pileup {
namespace import {
namespace {

/// A level with fewer loads too fast for progress to be worth showing.
constexpr std::size_t kManyTriangles = 200'000;

void read_any_file(const std::filesystem::path& path, Draft& draft) {
  const std::string extension = extension_of(path);
  const ImportSettings settings{draft.options.scale, draft.options.up};
  if (extension == ".toml") {
    read_level_file(path, draft);
  } else if (std::ranges::count(circuit_extensions(), extension) > 0) {
    add_circuit({path}, settings, {}, draft);
  } else if (extension == ".obj" || extension == ".gltf" || extension == ".glb") {
    add_mesh_file(read_mesh_file(path, draft), settings, path.string(), draft);
  } else {
    draft.sources.expect(path);
    refuse(
        "{}: not a kind of file that holds a level; use .toml, .csv, .geojson, .kml, .kmz, .gpx, "
        ".obj, .gltf or .glb",
        path.string());
  }
}

double route_length(const Route& route) {
  double total = 0;
  for (std::size_t i = route.closed ? 0 : 1; i < route.points.size(); ++i) {
    const std::size_t before = (i + route.points.size() - 1) % route.points.size();
    total += distance(route.points[before].position, route.points[i].position);
  }
  return total;
}

/// The level file's own route stands in for a circuit's, and so for its checkpoints and grid.
void settle_course(Draft& draft) {
  Level& level = draft.level;
  if (!level.route.points.empty()) {
    draft.report.lap_length_m = draft.course ? draft.course->length : route_length(level.route);
    draft.course.reset();
  } else if (draft.course) {
    draft.report.lap_length_m = draft.course->length;
    level.route = draft.course->route;
    if (level.checkpoints.empty()) level.checkpoints = draft.course->checkpoints;
  }
}

LoadedLevel build_level(const std::filesystem::path& path, std::optional<std::string_view> content,
                        const LoadOptions& options) {
  if (!(options.scale >= 1e-6 && options.scale <= 1e6))
    refuse("a scale of {:g} is not from 0.000001 to 1000000", options.scale);
  Draft draft(options, path, content);
  read_any_file(path, draft);
  settle_course(draft);

  const auto announce = [&](std::string_view stage) {
    if (draft.report.triangles >= kManyTriangles)
      draft.show_progress(fmt::format("{} {} triangles", stage, draft.report.triangles));
  };
  announce("welding");
  clean_up(draft.level.mesh);
  announce("indexing");
  auto ground = std::make_shared<const Ground>(draft.level.mesh);
  announce("finding spawns on");
  choose_spawns(ground, draft);
  if (draft.has_mesh_file && draft.level.route.points.empty() && draft.level.checkpoints.empty()) {
    announce("finding a road on");
    find_route(ground, draft);
  }
  try {
    validate(draft.level);
  } catch (const InputError& error) {
    refuse("{}: {}", path.string(), error.what());
  }
  inspect(*ground, draft);
  draft.report.files = draft.sources.files();
  return {std::move(draft.level), std::move(ground), std::move(draft.report),
          std::move(draft.scripts)};
}

/// A built-in name wins over a folder or a program of that name.
std::filesystem::path level_path(const std::string& level) {
  const std::vector<std::string> names = built_in_levels();
  if (std::find(names.begin(), names.end(), level) != names.end())
    return std::filesystem::path(kBuiltInFolder) / (level + ".toml");
  if (level.find_first_of("./") == std::string::npos) {
    refuse("{}: no such file or built-in level{}", level, did_you_mean(level, names));
  }
  return level;
}

}  // namespace
}  // namespace import

LoadedLevel load_level(const std::string& level, const LoadOptions& options) {
  try {
    return import::build_level(import::level_path(level), std::nullopt, options);
  } catch (const std::bad_alloc&) {
    import::refuse("{}: too big for the memory that there is", level);
  }
}

LoadedLevel load_level_from_memory(const std::string& name, std::string_view content,
                                   const LoadOptions& options) {
  return import::build_level(name, content, options);
}

std::vector<std::string> built_in_levels() { return import::built_in_names(""); }

}  // namespace pileup
