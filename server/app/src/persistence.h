#pragma once

#include <optional>

#include "file_watch.h"
#include "pileup/admin/webhook.h"
#include "pileup/app/data_folder.h"
#include "pileup/store/ban_registry.h"
#include "value_writer.h"

namespace pileup::app {

/// All that outlasts a round: bans, records, results and modes' values, and where they go.
class Persistence {
 public:
  /// Throws InputError for a bad database, bans file or webhook.
  Persistence(const DataFolder& folder, const DaemonSettings& settings);

  /// Sets the hooks for bans, laps, results and values. They hand their work to other threads, and
  /// use `server`, which must hold one by the time that it runs.
  void connect(ServerHooks& hooks, std::optional<Server>& server);
  /// Waits for the disk to take what the hooks were given. False if `limit` passes first.
  bool finish_writing(std::chrono::milliseconds limit) { return disk_.finish(limit); }

  /// An empty name means none. `bans` is what it held when it was read.
  void use_bans_file(const std::string& file, std::vector<store::Ban> bans);
  /// Takes in changes to the bans file and to the database. True if the bans in force have
  /// changed. That counts one from the game, whose player may have rejoined while it was written.
  bool catch_up_on_bans();

  /// The fastest laps of a level, for the player who has `key`. It waits for the disk.
  ScoreTable records_table(const std::string& level, const std::string& key);

  store::Store& store() { return store_; }
  store::BanRegistry& bans() { return bans_; }

 private:
  store::Store store_;
  store::BanRegistry bans_;
  std::string bans_file_;
  FileWatch bans_watch_;
  std::optional<admin::Webhook> webhook_;
  ValueWriter values_{store_};
  store::JobQueue disk_{"storage", 8192};
};

}  // namespace pileup::app
