#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pileup/game/results.h"
#include "pileup/store/bans.h"

namespace pileup::store {

inline constexpr int kSchemaVersion = 1;
inline constexpr int kRecordsKept = 10;  ///< Players, for each level and car spec.
inline constexpr int kResultsKept = 10'000;

struct LapRecord {
  BestLap lap;
  UnixTime at = 0;
};

struct StoredRound {
  RoundResult round;  ///< Without the players' ids, colours and roles, or their last laps.
  UnixTime at = 0;
  std::int64_t id = 0;  ///< Counts up from 1 in each database.
};

class Database;

/// Bans, results and best laps in one SQLite file, which several servers may share. A call that
/// returns has reached the disk, so never make one from the tick. Any thread may call.
/// Failures throw std::runtime_error.
class Store {
 public:
  /// Makes the file if there is none. Throws InputError, and leaves the file as it is, if it is
  /// empty, damaged, newer than this program or another program's.
  explicit Store(const std::filesystem::path& file);
  ~Store();

  /// Replaces any ban of the same target.
  void add_ban(const Ban& ban);
  /// False if there was none.
  bool remove_ban(std::string_view target);
  /// Those that hold at `now`, oldest first.
  std::vector<Ban> bans(UnixTime now);

  /// Kept if it is this player's best, and among the best kRecordsKept.
  void add_lap(const BestLap& lap, UnixTime now);
  /// By level and car spec, fastest first. An empty `level` means all.
  std::vector<LapRecord> records(std::string_view level = {});

  void add_result(const RoundResult& round, UnixTime now);
  /// Newest first. A `search` keeps those with that id, or with that text in their level, mode or a
  /// player's name, or 8 or more digits that start a player's key. Only ASCII letters match in
  /// either case.
  std::vector<StoredRound> results(int count, std::string_view search = {});

  /// What modes have stored, by key.
  std::map<std::string, std::string> values();
  /// All or none. An empty value removes its key.
  void set_values(const std::map<std::string, std::string>& values);

  /// Whether another process has written since the last call.
  bool changed_elsewhere();
  /// Writes a whole copy to a file that does not exist yet. Safe while servers run. If it throws,
  /// there is no such file.
  void back_up(const std::filesystem::path& file);

 private:
  std::mutex mutex_;
  std::unique_ptr<Database> database_;
  std::int64_t data_version_ = 0;
};

}  // namespace pileup::store
