#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pileup/import/load_level.h"

namespace pileup::import {

/// The folder in which the built-in files seem to be.
inline constexpr std::string_view kBuiltInFolder = "<built-in>";

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// The names, without ".toml", of the built-in files in "" or "groups".
std::vector<std::string> built_in_names(std::string_view folder);

/// Opens every file that a level is read from, and decides which it may.
class Sources {
 public:
  /// With `content`, `level` is taken to hold that, and the disk is never touched.
  Sources(const LoadOptions& options, std::filesystem::path level,
          std::optional<std::string_view> content);

  /// The file that the level file `from` means by `name`. Whoever writes a level file may name any.
  static std::filesystem::path named(const std::filesystem::path& from, std::string name);

  /// The file that `mesh` means by `name`. Meshes are downloaded from strangers and what they name
  /// is sent to clients, so this throws unless it has one of `extensions` and lies under the folder
  /// of the mesh or of the level.
  std::filesystem::path companion(const std::filesystem::path& mesh, const std::string& name,
                                  std::initializer_list<std::string_view> extensions) const;

  /// Lets meshes name files under the folder of a level file that the level is based on.
  void add_base(const std::filesystem::path& base) { bases_.push_back(base); }

  /// Throws if there is no such file, with the nearest name beside it.
  void expect(const std::filesystem::path& path);
  std::string read(const std::filesystem::path& path, std::size_t max_bytes);
  std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

  const std::vector<std::filesystem::path>& files() const { return files_; }

 private:
  /// The content of a built-in file, or of the level if that is in memory.
  std::optional<std::string_view> held(const std::filesystem::path& path) const;

  const LoadOptions& options_;
  std::filesystem::path level_;
  std::optional<std::string_view> content_;
  std::vector<std::filesystem::path> files_, bases_;
  std::size_t reads_ = 0;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace pileup::import
