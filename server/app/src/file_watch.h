#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>

namespace pileup::app {

/// Notices saved files by polling, which also works for editors that replace a file, for a
/// container's mounts and for Kubernetes' swapped links.
class FileWatch {
 public:
  /// Call it before the file is read. The file need not exist.
  void add(const std::filesystem::path& file);
  /// True once for each change, when the files have stayed the same from one call to the next.
  bool changed();

 private:
  using Stamp = std::array<std::int64_t, 4>;
  static Stamp stamp_of(const std::filesystem::path& file);

  std::map<std::filesystem::path, Stamp> stamps_;
  bool settling_ = false;
};

}  // namespace pileup::app
