#include "pileup/app/data_folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "pileup/base/files.h"
#include "pileup/physics/error.h"

namespace pileup::app {
namespace {

constexpr const char* kTokenFile = "admin.token";
constexpr const char* kAddressFile = "admin.address";

/// Keeps two servers that start together from making different tokens.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

}  // namespace

DataFolder::~DataFolder() {
  std::error_code ignored;
  if (temporary_) std::filesystem::remove_all(path_, ignored);
  if (noted_ && noted_ == noted_admin_address()) {
    std::filesystem::remove(path_ / kAddressFile, ignored);
  }
}

void DataFolder::create(const DaemonSettings& settings) {
  std::error_code error;
  if (std::filesystem::create_directories(path_, error)) {
    std::filesystem::permissions(path_, std::filesystem::perms::owner_all, error);
  } else if (!error && access(path_.c_str(), W_OK) != 0) {
    error.assign(errno, std::generic_category());
  }
  if (!error) return;

  std::error_code ignored;
  std::string temporary = std::filesystem::temp_directory_path(ignored) / "pileup-XXXXXX";
  if (settings.is_set("data") || mkdtemp(temporary.data()) == nullptr) {
    throw InputError(fmt::format("cannot keep data in '{}': {}; choose a folder with --data",
                                 path_.string(), error.message()));
  }
  path_ = temporary;
  temporary_ = true;
}

transport::KeyPair DataFolder::server_key(const DaemonSettings& settings) const {
  if (!settings.key.empty()) return transport::parse_key_file(settings.key, "key");
  return transport::load_or_create_key_file(path_ / "server.key");
}

std::string DataFolder::admin_token(const DaemonSettings& settings) const {
  const FolderLock lock(path_);
  if (settings.admin_token.empty() && !std::filesystem::exists(path_ / kTokenFile)) {
    write_file(path_ / kTokenFile, transport::random_token() + "\n", FileAccess::kOwnerOnly);
  }
  return existing_admin_token(settings);
}

std::string DataFolder::existing_admin_token(const DaemonSettings& settings) const {
  if (!settings.admin_token.empty()) return settings.admin_token;
  const std::filesystem::path file = path_ / kTokenFile;
  std::ifstream input(file);
  if (!input) {
    throw InputError(fmt::format("{}: {}; give the server's folder with --data", file.string(),
                                 std::strerror(errno)));
  }
  std::string token;
  if (!(input >> token)) throw InputError(file.string() + ": empty; remove it to get a new token");
  return token;
}

void DataFolder::note_admin_address(const transport::Address& address) {
  noted_ = address;
  // Losing it, as on a full disk, is no reason not to serve.
  std::ofstream(path_ / kAddressFile) << address.text() << '\n';
}

std::optional<transport::Address> DataFolder::noted_admin_address() const {
  std::string text;
  std::ifstream(path_ / kAddressFile) >> text;
  try {
    return transport::parse_address(text);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace pileup::app
