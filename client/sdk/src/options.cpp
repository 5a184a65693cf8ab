#include "pileup/sdk/options.h"

#include <cstdlib>

#include "pileup/transport/keys.h"

namespace pileup {

std::filesystem::path default_data_dir() {
  if (const char* data = std::getenv("XDG_DATA_HOME"); data != nullptr && *data == '/') {
    return std::filesystem::path(data) / "pileup";
  }
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') {
    return std::filesystem::path(home) / ".local/share/pileup";
  }
  return {};
}

std::string player_key(const std::filesystem::path& key_file) {
  return transport::load_or_create_key_file(key_file).public_key.text();
}

}  // namespace pileup
