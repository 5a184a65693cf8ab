#include "pileup/testing/files.h"

#include <cstdlib>
#include <stdexcept>

#include "pileup/base/files.h"

namespace pileup::testing {

namespace fs = std::filesystem;

fs::path data_dir() { return fs::path(PILEUP_DATA_DIR).lexically_normal(); }
fs::path source_dir() { return PILEUP_SOURCE_DIR; }
fs::path program(std::string_view name) { return fs::path(PILEUP_BIN_DIR) / name; }

bool have_data() {
  const bool found = fs::is_directory(data_dir());
  if (!found && std::getenv("CI") != nullptr) ADD_FAILURE() << "CI needs " << data_dir();
  return found;
}

TempDir::TempDir() {
  std::string name = fs::temp_directory_path() / "pileup-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(const fs::path& name, std::string_view content) const {
  write_file(path_ / name, content);
  return path_ / name;
}

}  // namespace pileup::testing
