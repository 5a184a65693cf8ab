#include "file_watch.h"

#include <sys/stat.h>

#include <utility>

namespace pileup::app {

FileWatch::Stamp FileWatch::stamp_of(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

void FileWatch::add(const std::filesystem::path& file) { stamps_.emplace(file, stamp_of(file)); }

bool FileWatch::changed() {
  bool moving = false;
  for (auto& [file, stamp] : stamps_) {
    const Stamp now = stamp_of(file);
    moving |= std::exchange(stamp, now) != now;
  }
  return std::exchange(settling_, moving) && !moving;
}

}  // namespace pileup::app
