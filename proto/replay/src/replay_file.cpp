#include "replay_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <tuple>

#include "blocks.h"
#include "pileup/base/log.h"

namespace pileup::replay {
namespace {

namespace fs = std::filesystem;

/// Only names that start with a time are ours to delete, so renaming a replay keeps it.
bool is_recorders_name(const fs::path& path) {
  constexpr std::string_view kPattern = "00000000-000000-";
  const std::string name = path.filename().string();
  const auto fits = [](char wanted, char c) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  };
  return name.ends_with(kExtension) && name.size() > kPattern.size() &&
         std::equal(kPattern.begin(), kPattern.end(), name.begin(), fits);
}

void delete_oldest(const fs::path& folder, std::uint64_t keep_bytes) {
  std::vector<std::tuple<fs::file_time_type, fs::path, std::uint64_t>> files;
  std::uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_regular_file() || !is_recorders_name(entry.path())) continue;
    files.emplace_back(entry.last_write_time(), entry.path(), entry.file_size());
    total += entry.file_size();
  }
  std::ranges::sort(files);
  for (const auto& [time, path, size] : files) {
    if (total <= keep_bytes) break;
    fs::remove(path);
    total -= size;
  }
}

fs::path unused_name(const fs::path& folder, std::string_view label) {
  const std::time_t now = std::time(nullptr);
  std::tm utc{};
  std::array<char, 32> time{};
  std::strftime(time.data(), time.size(), "%Y%m%d-%H%M%S", gmtime_r(&now, &utc));
  std::string words(label.substr(0, 64));
  for (char& c : words)
    if ((c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z')) c = '-';
  fs::path path = folder / fmt::format("{}-{}{}", time.data(), words, kExtension);
  for (int number = 2; fs::exists(path); ++number)
    path = folder / fmt::format("{}-{}_{}{}", time.data(), words, number, kExtension);
  return path;
}

}  // namespace

ReplayFile::ReplayFile(const fs::path& folder, std::uint64_t quota_bytes, std::string_view label,
                       const Header& header, std::string_view packed_level)
    : room_(quota_bytes / 4), writer_(header, packed_level, pending_) {
  if (2 * pending_.size() > room_)
    throw std::runtime_error("the level alone takes over an eighth of the replay quota");
  fs::create_directories(folder);
  delete_oldest(folder, quota_bytes - room_);
  path_ = unused_name(folder, label);
  file_.open(path_, std::ios::binary);
  try {
    write_pending();
  } catch (const std::runtime_error&) {
    // On a full disk, each new attempt would leave one more empty file.
    std::error_code ignored;
    fs::remove(path_, ignored);
    throw;
  }
  pending_.shrink_to_fit();
  log::info("recording to {}", path_.string());
}

bool ReplayFile::add(Frame& frame) {
  writer_.add(frame, pending_);
  return pending_.empty() || write_pending();
}

void ReplayFile::finish() {
  writer_.finish(pending_);
  write_pending();
}

bool ReplayFile::write_pending() {
  const bool fits = pending_.size() + 2 * kBlockHeadBytes <= room_;
  if (!fits) {
    pending_.clear();
    put_checked_block({BlockKind::kEnd}, {}, pending_);
  }
  if (!file_.write(pending_.data(), std::ssize(pending_)).flush()) {
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }
  room_ -= pending_.size();
  pending_.clear();
  return fits;
}

}  // namespace pileup::replay
