// Getting the server's level: from another client of the hub, from the disk, or by download.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "pileup/physics/ground.h"
#include "pileup/sdk/client.h"
#include "pileup/wire/messages.h"

namespace pileup::sdk {

/// The most that downloaded levels take on disk. Those used longest ago go first.
inline constexpr std::uintmax_t kMaxLevelCacheBytes = std::uintmax_t{1} << 30;

struct BuiltLevel {
  std::shared_ptr<const Level> level;
  std::shared_ptr<const Ground> ground;
  std::vector<std::array<JointEnd, 2>> joint_ends;  ///< Of each of the level's joints.
};

/// Null if it was told to stop, which it notices between stages. Throws InputError.
std::shared_ptr<const BuiltLevel> build_level(std::string_view packed, const std::stop_token& stop);
using LevelBuilder = std::function<decltype(build_level)>;

#ifdef __EMSCRIPTEN__
inline constexpr bool kHasThreads = false;  // A page on plain http cannot share memory.
#else
inline constexpr bool kHasThreads = true;
#endif

/// Holds each level once, for as long as a client uses it.
class LevelStore {
 public:
  /// Whether levels are unpacked on another thread, so that a large one freezes no frame.
  bool in_background = kHasThreads;
  LevelBuilder build = build_level;  ///< Tests put a slow one in its place.

 private:
  friend class LevelFetch;
  struct Slot;
  std::map<wire::LevelHash, std::weak_ptr<Slot>> slots_;
};

/// One client's claim on a level. Of those that wait for the same level, only one downloads it.
class LevelFetch {
 public:
  /// With an empty `cache_dir`, the disk is not used.
  LevelFetch(LevelStore& store, const wire::WorldStart& offer,
             const std::filesystem::path& cache_dir);
  ~LevelFetch();
  LevelFetch(const LevelFetch&) = delete;
  LevelFetch& operator=(const LevelFetch&) = delete;

  /// Gives what to ask the server for, if anything. Throws InputError if the level is bad, as does
  /// receive().
  std::optional<wire::LevelRequest> poll();
  void receive(const wire::LevelPiece& piece);

  /// Null until it is ready.
  std::shared_ptr<const BuiltLevel> loaded() const;
  DownloadProgress progress() const;
  /// Whether it is the server's turn to act.
  bool awaits_server() const;

 private:
  std::shared_ptr<LevelStore::Slot> slot_;
  std::string name_;
};

}  // namespace pileup::sdk
