#pragma once

#include <filesystem>
#include <fstream>

#include "pileup/replay/writer.h"

namespace pileup::replay {

/// One recording on its way to a folder with a quota. Every call may throw std::runtime_error.
class ReplayFile {
 public:
  ReplayFile(const std::filesystem::path& folder, std::uint64_t quota_bytes, std::string_view label,
             const Header& header, std::string_view packed_level);

  /// False once it is full, and so finished.
  bool add(Frame& frame);
  void finish();

 private:
  bool write_pending();

  std::filesystem::path path_;
  std::ofstream file_;
  std::uint64_t room_;
  std::string pending_;
  Writer writer_;
};

}  // namespace pileup::replay
