#include "pileup/store/store.h"

#include <fmt/format.h>

#include <unistd.h>

#include <utility>

#include "database.h"
#include "pileup/base/files.h"
#include "pileup/physics/error.h"

namespace pileup::store {
namespace {

constexpr std::int64_t kApplicationId = 0x50494C45;  // "PILE"

/// In the column `out`. That leaves the schema as release 1.0 reads it.
constexpr int kOutAsDnf = 2;

/// Entry N takes a database from version N to N + 1. Only ever append.
constexpr std::array<const char*, kSchemaVersion> kMigrations{R"(
  CREATE TABLE bans (
    target TEXT PRIMARY KEY, name TEXT NOT NULL, reason TEXT NOT NULL,
    created INTEGER NOT NULL, expires INTEGER NOT NULL);
  CREATE TABLE best_laps (
    level TEXT NOT NULL, car TEXT NOT NULL, key TEXT NOT NULL, name TEXT NOT NULL,
    seconds REAL NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (level, car, key));
  CREATE TABLE rounds (
    id INTEGER PRIMARY KEY, level TEXT NOT NULL, mode TEXT NOT NULL, number INTEGER NOT NULL,
    seconds REAL NOT NULL, at INTEGER NOT NULL);
  CREATE TABLE standings (
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE, place INTEGER NOT NULL,
    key TEXT NOT NULL, name TEXT NOT NULL, car TEXT NOT NULL, autopilot INTEGER NOT NULL,
    laps INTEGER NOT NULL, score INTEGER NOT NULL, best_lap_s REAL NOT NULL,
    finish_s REAL NOT NULL, finished INTEGER NOT NULL, out INTEGER NOT NULL);
  CREATE INDEX standings_by_round ON standings (round, place);
)"};

/// Why the database must be left alone; empty if it is fit for use. Only reads.
std::string why_unusable(const Database& database) {
  constexpr std::string_view kCure = "restore a backup, or move it away to start afresh";
  try {
    // One statement, so that another server cannot make the schema between the readings.
    Statement head = database.query(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
        " FROM pragma_application_id, pragma_user_version");
    head.next();
    const std::int64_t application = head.integer(0), version = head.integer(1);
    if (application == 0 && version == 0 && head.integer(2) == 0) return {};
    if (application != kApplicationId && (application != 0 || version <= kSchemaVersion)) {
      return "it is not a Pileup database; move it away";
    }
    if (version > kSchemaVersion) {
      return fmt::format("it is from a newer release (schema {}; this one reads {}), so upgrade",
                         version, kSchemaVersion);
    }
    Statement check = database.query("PRAGMA integrity_check(1)");
    if (version < 1 || !check.next() || check.text(0) != "ok") {
      return fmt::format("it is damaged; {}", kCure);
    }
    database.query("SELECT 1 FROM bans, best_laps, rounds, standings");
  } catch (const DatabaseError& error) {
    if (error.code != SQLITE_NOTADB && error.code != SQLITE_CORRUPT && error.code != SQLITE_ERROR) {
      throw;
    }
    return fmt::format("it is damaged ({}); {}", sqlite3_errstr(error.code), kCure);
  }
  return {};
}

void migrate(Database& database) {
  if (database.number("PRAGMA user_version") == kSchemaVersion) return;
  database.transaction([&] {
    for (auto version = database.number("PRAGMA user_version"); version < kSchemaVersion;
         ++version) {
      database.script(kMigrations.at(static_cast<std::size_t>(version)));
    }
    database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                kApplicationId, kSchemaVersion));
  });
}

/// Has `write` make a draft, which takes the name `file` only when it is whole and on the disk.
/// Returns false if another program has made `file` meanwhile.
template <class Write>
bool create_whole(const std::filesystem::path& file, const Write& write) {
  const std::filesystem::path draft = fmt::format(
      "{}.{}.tmp", std::filesystem::absolute(file).string(), transport::random_token(4));
  std::error_code ignored;
  try {
    write(draft);
  } catch (const DatabaseError& error) {
    std::filesystem::remove(draft, ignored);
    std::filesystem::remove(draft.string() + "-journal", ignored);
    if (error.code == SQLITE_BUSY || error.code == SQLITE_CORRUPT) throw;  // The source's fault.
    const bool no_folder = !std::filesystem::is_directory(draft.parent_path(), ignored);
    throw std::runtime_error(
        fmt::format("cannot write {}: {}", file.string(),
                    no_folder ? "its folder does not exist" : sqlite3_errstr(error.code)));
  }
  // Not every file system has links, but only a link refuses to replace a file.
  const bool taken = link(draft.c_str(), file.c_str()) != 0 && errno == EEXIST;
  if (!taken && !std::filesystem::exists(file, ignored)) std::filesystem::rename(draft, file);
  std::filesystem::remove(draft, ignored);
  sync_folder_of(file);
  return !taken;
}

std::vector<RoundResult::Row> standings_of(const Database& database, std::int64_t round) {
  std::vector<RoundResult::Row> rows;
  for (Statement found = database.query(
           "SELECT key, name, car, autopilot, place, laps, score, best_lap_s, finish_s, finished,"
           " out FROM standings WHERE round = ? ORDER BY place",
           round);
       found.next();) {
    RoundResult::Row& row = rows.emplace_back();
    row.identity = found.text(0);
    row.player.name = found.text(1);
    row.player.car = found.text(2);
    row.player.autopilot = found.integer(3) != 0;
    row.standing.place = static_cast<std::uint32_t>(found.integer(4));
    row.standing.laps = static_cast<std::uint32_t>(found.integer(5));
    row.standing.score = static_cast<std::int32_t>(found.integer(6));
    row.standing.best_lap_s = found.real(7);
    row.standing.finish_s = found.real(8);
    row.standing.finished = found.integer(9) != 0;
    row.standing.out = found.integer(10) == 1;
    row.standing.dnf = found.integer(10) == kOutAsDnf;
  }
  return rows;
}

}  // namespace

Store::Store(const std::filesystem::path& file) {
  const auto refusal = [&](std::string_view why) {
    return InputError(fmt::format("{}: {}. It was left untouched.", file.string(), why));
  };
  std::error_code missing;
  if (!std::filesystem::exists(std::filesystem::symlink_status(file, missing))) {
    create_whole(file, [](const std::filesystem::path& draft) {
      Database fresh(draft);
      migrate(fresh);
    });
  }
  // SQLite takes such a file for a new database, but a new one of ours is never empty.
  if (std::filesystem::file_size(file, missing) <= 1) {
    throw refusal(
        "it is empty, so a copy or backup was damaged; restore another, or remove it to start "
        "afresh");
  }
  database_ = std::make_unique<Database>(file);
  if (const std::string why = why_unusable(*database_); !why.empty()) throw refusal(why);
  // The rollback journal keeps the database in one file, and writes are too rare to need WAL.
  database_->script("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON; PRAGMA temp_store = 2");
  migrate(*database_);
  changed_elsewhere();
}

Store::~Store() = default;

void Store::add_ban(const Ban& ban) {
  const std::lock_guard lock(mutex_);
  database_->transaction([&] {
    database_->change("DELETE FROM bans WHERE expires BETWEEN 1 AND ?", ban.created);
    database_->change("REPLACE INTO bans VALUES (?, ?, ?, ?, ?)", ban.target, ban.name, ban.reason,
                      ban.created, ban.expires);
  });
}

bool Store::remove_ban(std::string_view target) {
  const std::lock_guard lock(mutex_);
  return database_->change("DELETE FROM bans WHERE target = ?", target) > 0;
}

std::vector<Ban> Store::bans(UnixTime now) {
  const std::lock_guard lock(mutex_);
  std::vector<Ban> bans;
  for (Statement row = database_->query("SELECT target, name, reason, created, expires FROM bans"
                                        " WHERE expires = 0 OR expires > ? ORDER BY rowid",
                                        now);
       row.next();) {
    bans.push_back({row.text(0), row.text(1), row.text(2), row.integer(3), row.integer(4)});
  }
  return bans;
}

void Store::add_lap(const BestLap& lap, UnixTime now) {
  const std::lock_guard lock(mutex_);
  // Most laps are no record, and must not cost a write.
  const auto as_fast = database_->number(
      "SELECT count(*) FROM best_laps WHERE level = ? AND car = ? AND seconds <= ?", lap.level,
      lap.car, lap.seconds);
  if (as_fast >= kRecordsKept) return;
  database_->transaction([&] {
    database_->change(
        "INSERT INTO best_laps VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (level, car, key) DO UPDATE"
        " SET name = excluded.name, seconds = excluded.seconds, at = excluded.at"
        " WHERE excluded.seconds < seconds",
        lap.level, lap.car, lap.identity, lap.name, lap.seconds, now);
    database_->change(
        "DELETE FROM best_laps WHERE rowid IN (SELECT rowid FROM best_laps"
        " WHERE level = ? AND car = ? ORDER BY seconds, at LIMIT -1 OFFSET ?)",
        lap.level, lap.car, kRecordsKept);
  });
}

std::vector<LapRecord> Store::records(std::string_view level) {
  const std::lock_guard lock(mutex_);
  std::vector<LapRecord> records;
  for (Statement row = database_->query("SELECT level, car, name, key, seconds, at FROM best_laps"
                                        " WHERE ? IN ('', level) ORDER BY level, car, seconds, at",
                                        level);
       row.next();) {
    records.push_back(
        {{row.text(0), row.text(1), row.text(2), row.text(3), row.real(4)}, row.integer(5)});
  }
  return records;
}

void Store::add_result(const RoundResult& round, UnixTime now) {
  const std::lock_guard lock(mutex_);
  database_->transaction([&] {
    database_->change("INSERT INTO rounds VALUES (NULL, ?, ?, ?, ?, ?)", round.level, round.mode,
                      round.number, round.seconds, now);
    const std::int64_t id = sqlite3_last_insert_rowid(database_->handle());
    for (const auto& [player, identity, standing] : round.rows) {
      database_->change("INSERT INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", id,
                        standing.place, identity, player.name, player.car, player.autopilot,
                        standing.laps, standing.score, standing.best_lap_s, standing.finish_s,
                        standing.finished, standing.dnf ? kOutAsDnf : int{standing.out});
    }
    database_->change("DELETE FROM rounds WHERE id <= ?", id - kResultsKept);
  });
}

std::vector<StoredRound> Store::results(int count, std::string_view search) {
  const std::lock_guard lock(mutex_);
  std::vector<StoredRound> results;
  for (Statement row = database_->query(
           "SELECT level, mode, number, seconds, id, at FROM rounds"
           " WHERE ?1 IN ('', CAST(id AS TEXT)) OR instr(lower(level || ' ' || mode), lower(?1))"
           " OR EXISTS (SELECT 1 FROM standings WHERE round = rounds.id"
           "  AND (instr(lower(name), lower(?1)) OR (length(?1) >= 8 AND instr(key, lower(?1)) = "
           "1)))"
           " ORDER BY CAST(id AS TEXT) = ?1 DESC, id DESC LIMIT ?2",
           search, count);
       row.next();) {
    results.push_back({{row.text(0), row.text(1), static_cast<std::uint32_t>(row.integer(2)),
                        row.real(3), standings_of(*database_, row.integer(4))},
                       row.integer(5),
                       row.integer(4)});
  }
  return results;
}

bool Store::changed_elsewhere() {
  const std::lock_guard lock(mutex_);
  const std::int64_t version = database_->number("PRAGMA data_version");
  return std::exchange(data_version_, version) != version;
}

void Store::back_up(const std::filesystem::path& file) {
  const std::lock_guard lock(mutex_);
  const auto copy = [&](const std::filesystem::path& draft) {
    database_->change("VACUUM INTO ?", draft.string());
    // That does not sync, but a commit syncs the whole file.
    Database(draft).script(fmt::format("PRAGMA user_version = {}", kSchemaVersion));
  };
  if (std::filesystem::exists(file) || !create_whole(file, copy)) {
    throw InputError(file.string() + ": it exists already");
  }
}

}  // namespace pileup::store
