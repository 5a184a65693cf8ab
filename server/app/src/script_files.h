#pragma once

#include <string>
#include <vector>

#include "file_watch.h"
#include "pileup/admin/server_handle.h"
#include "pileup/app/settings.h"
#include "pileup/game/game.h"

namespace pileup::app {

/// The Lua files that the settings name: as `mode`, in the rotation and as `script`.
class ScriptFiles {
 public:
  /// Reads them, and watches them from then on, also if it throws InputError.
  const ScriptSet& load(const DaemonSettings& settings);
  /// Reads them again for a running server's next round. Throws InputError, and then that keeps
  /// the old ones. Returns whether the round being played has one that changed.
  bool replace(const DaemonSettings& settings, admin::ServerHandle& handle);
  const ScriptSet& in_use() const { return in_use_; }
  void use(ScriptSet scripts, admin::ServerHandle& handle);
  /// If one was saved, calls replace(), begins a new round with it, and logs how that went.
  void reload_saved(const DaemonSettings& settings, admin::ServerHandle& handle);

 private:
  ScriptSet read(const DaemonSettings& settings);

  FileWatch files_;
  ScriptSet in_use_;
};

std::vector<Script> load_level_scripts(const LoadedLevel& loaded);

/// Plays a moment of the level with `options` and the level's own scripts. Throws InputError.
void try_level(const LoadedLevel& loaded, game::GameOptions options);

}  // namespace pileup::app
