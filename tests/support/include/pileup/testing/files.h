#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string_view>

namespace pileup::testing {

/// The folder of real circuits and meshes. It may be missing: see SKIP_WITHOUT_DATA.
std::filesystem::path data_dir();
std::filesystem::path source_dir();
/// A built program, such as "pileup-server".
std::filesystem::path program(std::string_view name);

/// Whether the data is there. Its absence is a failure when the variable CI is set.
bool have_data();

#define SKIP_WITHOUT_DATA()            \
  if (!::pileup::testing::have_data()) \
  GTEST_SKIP() << "needs the real circuits and meshes in " << ::pileup::testing::data_dir()

/// A new folder, removed with all that it holds on destruction.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path write(const std::filesystem::path& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace pileup::testing
