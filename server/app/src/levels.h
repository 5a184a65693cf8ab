#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "file_watch.h"
#include "pileup/admin/server_handle.h"
#include "pileup/app/settings.h"

namespace pileup::app {

/// A level as the host named it, and what was loaded from that.
struct LevelSource {
  std::string name;
  std::string mode;
  LoadOptions options;
  FileWatch files;

  std::shared_ptr<const PreparedLevel> prepared;
  std::string title;     ///< Level::name.
  std::string own_mode;  ///< Level::mode.
  std::vector<std::string> warnings;
  std::vector<PlacedGroup> groups;

  /// If it throws, what was loaded stays, and `files` has those that were tried. Scripts replace
  /// those that were loaded only if they pass a trial.
  void load();
  /// Takes all but `mode`, which is each entry's own.
  void copy_level_of(const LevelSource& other);
  void log_warnings() const;
};

/// The settings' level, then their rotation. Never empty. Throws InputError.
std::vector<LevelSource> load_playlist(const DaemonSettings& settings);

/// The playlist as Server::set_rotation() takes it, from the level titled `playing` if it is there.
std::vector<RotationEntry> rotation_from(const std::vector<LevelSource>& playlist,
                                         const std::string& playing);

/// Loads levels for a running server. Any thread but the tick's may call, and calls take turns.
/// If one throws, the server plays on as before.
class Levels {
 public:
  Levels(admin::ServerHandle& handle, std::vector<LevelSource> playlist)
      : handle_(handle), playlist_(std::move(playlist)) {}

  /// `first` runs on the tick just before the change.
  void replace_playlist(std::vector<LevelSource> playlist,
                        const std::function<void(Server&)>& first);
  /// A built-in level, a file, or the title of one in the playlist.
  void change(const std::string& name, const std::string& mode);
  /// The same, but for a player's word, which may not name a file.
  void change_to_known(const std::string& name);
  /// Loads and plays a level from outside the playlist.
  void play_unlisted(LevelSource source);
  /// Throws InputError if no level that was loaded here has that title.
  LevelSource source_titled(const std::string& title);
  /// Reloads the levels whose files were saved, and logs how that went.
  void reload_saved();

 private:
  const LevelSource* in_playlist(const std::string& name) const;
  void reload(LevelSource& source);

  admin::ServerHandle& handle_;
  std::recursive_mutex mutex_;
  std::vector<LevelSource> playlist_;
  std::optional<LevelSource>
      unlisted_;  ///< The last that an admin chose from outside the playlist.
};

}  // namespace pileup::app
