// Turns level files, circuits and meshes into a Level. docs/levels.md has the formats and limits.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup {

inline constexpr std::string_view kDefaultLevel = "circuit";

enum class UpAxis { kY, kZ };

struct LoadOptions {
  /// Multiplies the scale of every mesh and circuit that the level reads.
  double scale = 1;
  /// For each mesh and circuit whose level file does not say. Empty: Y in meshes, Z in circuits.
  std::optional<UpAxis> up;
  /// Told of each file before it is opened, so that a level that fails to load can be watched too.
  std::function<void(const std::filesystem::path&)> on_file;
  /// Told how a big level is getting on. Empty: the lines go to the log.
  std::function<void(std::string_view line)> on_progress;
};

/// One [[place]] at the top of a level file.
struct PlacedGroup {
  std::string name;
  Position position;
};

struct LevelReport {
  std::size_t triangles = 0;  ///< Of the ground as read, before any clean-up, as is `bounds`.
  Bounds bounds;
  std::optional<double> lap_length_m;  ///< Of the circuit's centre line or the level's own route.
  std::vector<std::string> warnings;  ///< What looks wrong and its cure, each a line of plain text.
  std::vector<std::filesystem::path> files;  ///< Every file that it needs, found or not.
  std::vector<PlacedGroup> groups;
};

struct LoadedLevel {
  Level level;  ///< Passes validate(). It has no spawns only if no car fits anywhere.
  std::shared_ptr<const Ground> ground;  ///< Of level.mesh, for World's constructor.
  LevelReport report;
  /// The Lua files that its `mode` and `script` name, in that order. None has been read.
  std::vector<std::filesystem::path> scripts;
};

/// `level` is a built-in level's name, or the path of a level file, a circuit or a mesh.
/// Throws InputError. Safe to call from any thread.
LoadedLevel load_level(const std::string& level, const LoadOptions& options = {});

/// Reads `content` as if it were the file `name`, whose extension gives the format. It opens no
/// file, so it can place built-in groups but name no mesh, circuit or texture.
LoadedLevel load_level_from_memory(const std::string& name, std::string_view content,
                                   const LoadOptions& options = {});

/// In alphabetical order.
std::vector<std::string> built_in_levels();

}  // namespace pileup
