#include "level_store.h"

#include <algorithm>
#include <future>
#include <mutex>

#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"
#include "pileup/physics/world.h"

namespace pileup::sdk {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCacheExtension = ".level";

using LevelJob = std::shared_future<std::shared_ptr<const BuiltLevel>>;

/// A job's destructor waits for its thread. So one that nobody wants any more waits here, for a
/// later call to clear it away or for the process to end.
void abandon(LevelJob job) {
  static std::mutex mutex;
  // The statics that a build uses must outlive this one, so they are made first.
  static std::vector<LevelJob> jobs =
      (built_in_specs(), instruction_sets(), std::vector<LevelJob>{});
  const std::lock_guard lock(mutex);
  jobs.push_back(std::move(job));
  std::erase_if(jobs, [](const LevelJob& old) {
    return old.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
  });
}

/// Null if the file is missing or damaged; the level is then downloaded again.
std::shared_ptr<const BuiltLevel> load_cached(const fs::path& file, const wire::LevelHash& hash,
                                              const LevelBuilder& build,
                                              const std::stop_token& stop) {
  try {
    const std::string packed = read_file(file, wire::kMaxPackedLevelBytes);
    if (wire::hash_level(packed) != hash) return nullptr;
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return build(packed, stop);
  } catch (const InputError&) {
    return nullptr;
  }
}

void trim_cache(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == kCacheExtension) {
      files.emplace_back(entry.last_write_time(), entry.path());
    }
  }
  std::sort(files.rbegin(), files.rend());
  constexpr std::uintmax_t kLeastFileCost = 1 << 20;  // Bounds the number of files too.
  std::uintmax_t total = 0;
  for (const auto& [time, path] : files) {
    total += std::max(fs::file_size(path), kLeastFileCost);
    if (total > kMaxLevelCacheBytes) fs::remove(path);
  }
}

std::shared_ptr<const BuiltLevel> load_downloaded(const std::string& packed, const fs::path& file,
                                                  const wire::LevelHash& hash,
                                                  const LevelBuilder& build,
                                                  const std::stop_token& stop) {
  if (wire::hash_level(packed) != hash) throw InputError("the level does not match its hash");
  std::shared_ptr<const BuiltLevel> loaded = build(packed, stop);
  if (file.empty() || stop.stop_requested()) return loaded;
  try {
    write_file(file, packed);
    trim_cache(file.parent_path());
  } catch (const std::runtime_error& error) {
    log::warn("cannot keep the level for next time: {}", error.what());
  }
  return loaded;
}

}  // namespace

std::shared_ptr<const BuiltLevel> build_level(std::string_view packed,
                                              const std::stop_token& stop) {
  auto loaded = std::make_shared<BuiltLevel>();
  loaded->level = std::make_shared<const Level>(wire::unpack_level(packed));
  if (stop.stop_requested()) return nullptr;
  loaded->ground = std::make_shared<const Ground>(loaded->level->mesh);
  if (stop.stop_requested()) return nullptr;
  if (!loaded->level->joints.empty()) {
    const World world(*loaded->level, {}, loaded->ground);
    for (const JointId joint : world.joints().all()) {
      loaded->joint_ends.push_back(world.joints().ends(joint));
    }
  }
  return loaded;
}

struct LevelStore::Slot {
  ~Slot() {
    stop.request_stop();
    if (job.valid()) abandon(std::move(job));
  }

  wire::LevelHash hash{};
  std::uint64_t size = 0;
  fs::path file;  ///< Named by the hash alone, so a server cannot choose where it goes.
  std::launch launch = std::launch::async;

  const LevelFetch* downloader = nullptr;
  std::string bytes;
  bool complete = false;
  LevelBuilder build;
  std::stop_source stop;
  LevelJob job;
  std::shared_ptr<const BuiltLevel> loaded;
};

LevelFetch::LevelFetch(LevelStore& store, const wire::WorldStart& offer, const fs::path& cache_dir)
    : name_(offer.level_name) {
  if (offer.level_bytes == 0 || offer.level_bytes > wire::kMaxPackedLevelBytes) {
    throw InputError(fmt::format("a level cannot have {} bytes", offer.level_bytes));
  }
  std::erase_if(store.slots_, [](const auto& entry) { return entry.second.expired(); });
  slot_ = store.slots_[offer.level_hash].lock();
  if (slot_) return;

  store.slots_[offer.level_hash] = slot_ = std::make_shared<LevelStore::Slot>();
  slot_->hash = offer.level_hash;
  slot_->size = offer.level_bytes;
  slot_->launch = store.in_background ? std::launch::async : std::launch::deferred;
  slot_->build = store.build;
  if (cache_dir.empty()) return;
  slot_->file = cache_dir / wire::to_hex(slot_->hash).append(kCacheExtension);
  slot_->job = std::async(slot_->launch, load_cached, slot_->file, slot_->hash, slot_->build,
                          slot_->stop.get_token());
}

LevelFetch::~LevelFetch() {
  if (slot_->downloader == this) slot_->downloader = nullptr;
}

std::optional<wire::LevelRequest> LevelFetch::poll() {
  LevelStore::Slot& slot = *slot_;
  if (slot.job.valid()) {
    if (slot.job.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) return {};
    slot.loaded = slot.job.get();
    slot.job = {};
  }
  if (slot.loaded || slot.downloader != nullptr) return {};
  slot.downloader = this;
  return wire::LevelRequest{slot.hash, slot.bytes.size()};
}

void LevelFetch::receive(const wire::LevelPiece& piece) {
  LevelStore::Slot& slot = *slot_;
  if (!awaits_server() || piece.offset != slot.bytes.size() ||
      piece.data.size() > slot.size - piece.offset) {
    throw InputError("a piece of the level is out of place");
  }
  slot.bytes += piece.data;
  if (slot.bytes.size() < slot.size) return;
  slot.complete = true;
  slot.job = std::async(slot.launch, load_downloaded, std::move(slot.bytes), slot.file, slot.hash,
                        slot.build, slot.stop.get_token());
}

std::shared_ptr<const BuiltLevel> LevelFetch::loaded() const { return slot_->loaded; }

DownloadProgress LevelFetch::progress() const {
  const bool whole = slot_->complete || slot_->loaded;
  return {name_, whole ? slot_->size : slot_->bytes.size(), slot_->size};
}

bool LevelFetch::awaits_server() const { return slot_->downloader == this && !slot_->complete; }

}  // namespace pileup::sdk
