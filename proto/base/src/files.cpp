#include "pileup/base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "pileup/physics/error.h"

namespace pileup {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  int get() const { return number_; }

 private:
  int number_;
};

bool write_all(const Descriptor& file, std::string_view content) {
  while (file.get() >= 0 && !content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) content.remove_prefix(static_cast<std::size_t>(count));
  }
  return file.get() >= 0;
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status {};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw refusal(std::strerror(errno));
  if (!S_ISREG(status.st_mode)) throw refusal("not a regular file");
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size > max_bytes)
    throw refusal(fmt::format("{} bytes, over the limit of {}", size, max_bytes));

  std::string content(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = read(file.get(), content.data() + done, size - done);
    if (count < 0 && errno != EINTR) throw refusal(std::strerror(errno));
    if (count == 0) break;
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  content.resize(done);
  return content;
}

void write_file(const std::filesystem::path& path, std::string_view content, FileAccess access) {
  const auto failure = [&](int code) {
    return std::runtime_error(
        fmt::format("cannot write {}: {}", path.string(), std::strerror(code)));
  };
  std::error_code ignored;                         // Opening the file reports the cause.
  if (std::filesystem::is_other(path, ignored)) {  // A device or pipe must not be replaced.
    if (!write_all(Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)), content))
      throw failure(errno);
    return;
  }
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), ignored);

  static std::atomic<unsigned> drafts{0};
  const std::string draft = fmt::format("{}.{}-{}.tmp", path.string(), getpid(), drafts++);
  unlink(draft.c_str());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                             access == FileAccess::kOwnerOnly ? 0600 : 0666));
  if (!write_all(file, content) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    const int code = errno;
    unlink(draft.c_str());
    throw failure(code);
  }
  sync_folder_of(path);
}

void sync_folder_of(const std::filesystem::path& path) {
  const std::filesystem::path name = path.has_parent_path() ? path.parent_path() : ".";
  const Descriptor folder(open(name.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.get() >= 0) fsync(folder.get());
}

}  // namespace pileup
