#include "levels.h"

#include <algorithm>
#include <utility>

#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "script_files.h"

namespace pileup::app {

void LevelSource::load() {
  LoadOptions watching = options;
  watching.on_file = [&](const std::filesystem::path& file) { files.add(file); };
  LoadedLevel loaded = load_level(name, watching);
  std::string new_title = loaded.level.name, new_mode = loaded.level.mode;
  std::vector<Script> scripts = load_level_scripts(loaded);
  if (prepared && !scripts.empty())
    try_level(loaded, {.rules = {.mode = new_mode.ends_with(".lua") ? "" : "sandbox"}});
  prepared = prepare_level(std::move(loaded.level), std::move(loaded.ground), std::move(scripts));
  title = std::move(new_title);
  own_mode = std::move(new_mode);
  warnings = std::move(loaded.report.warnings);
  groups = std::move(loaded.report.groups);
}

void LevelSource::copy_level_of(const LevelSource& other) {
  mode = std::exchange(*this, other).mode;
}

void LevelSource::log_warnings() const {
  for (const std::string& warning : warnings) log::warn("{}: {}", title, warning);
}

std::vector<LevelSource> load_playlist(const DaemonSettings& settings) {
  std::vector<LevelSource> playlist;
  if (!settings.level.empty()) playlist.push_back({settings.level});
  for (const std::string& entry : settings.rotation) {
    auto [name, mode] = split_level_and_mode(entry);
    playlist.push_back({std::move(name), std::move(mode)});
  }
  if (playlist.empty()) playlist.push_back({std::string(kDefaultLevel)});

  for (auto source = playlist.begin(); source != playlist.end(); ++source) {
    const auto twin = std::ranges::find(playlist.begin(), source, source->name, &LevelSource::name);
    if (twin == source) {
      source->options = settings.load_options();
      source->load();
    } else {
      source->copy_level_of(*twin);
      source->warnings.clear();
    }
  }
  return playlist;
}

std::vector<RotationEntry> rotation_from(const std::vector<LevelSource>& playlist,
                                         const std::string& playing) {
  std::vector<RotationEntry> rotation;
  if (playlist.size() < 2) return rotation;
  for (const LevelSource& source : playlist) rotation.push_back({source.prepared, source.mode});
  const auto first = std::ranges::find(playlist, playing, &LevelSource::title) - playlist.begin();
  std::ranges::rotate(rotation, rotation.begin() + first);
  return rotation;
}

void Levels::replace_playlist(std::vector<LevelSource> playlist,
                              const std::function<void(Server&)>& first) {
  const std::lock_guard lock(mutex_);
  handle_.call([&](Server& server) {
    const ServerSettings old_settings = server.settings();
    const std::string old_title = server.level().name;
    first(server);
    try {
      server.set_rotation(rotation_from(playlist, playlist.front().title));
      server.change_level(playlist.front().prepared, playlist.front().mode);
    } catch (const InputError&) {
      server.configure(old_settings);
      server.set_rotation(rotation_from(playlist_, old_title));
      throw;
    }
  });
  playlist_ = std::move(playlist);
  unlisted_.reset();
  for (const LevelSource& source : playlist_) source.log_warnings();
}

const LevelSource* Levels::in_playlist(const std::string& name) const {
  const auto found = std::ranges::find_if(playlist_, [&](const LevelSource& source) {
    return source.name == name || source.title == name;
  });
  return found == playlist_.end() ? nullptr : &*found;
}

void Levels::change(const std::string& name, const std::string& mode) {
  const std::lock_guard lock(mutex_);
  const LevelSource* known = in_playlist(name);
  LevelSource source = known ? *known : LevelSource{name};
  if (!mode.empty()) source.mode = mode;
  source.load();  // Afresh, since the host may have edited it.
  handle_.call([&](Server& server) { server.change_level(source.prepared, source.mode); });
  source.log_warnings();
  unlisted_.reset();
  if (!known) {
    unlisted_ = std::move(source);
    return;
  }
  for (LevelSource& entry : playlist_) {
    if (entry.name == source.name) entry.copy_level_of(source);
  }
  handle_.call(
      [&](Server& server) { server.set_rotation(rotation_from(playlist_, source.title)); });
}

void Levels::change_to_known(const std::string& name) {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> known = built_in_levels();
  for (const LevelSource& source : playlist_) known.push_back(source.title);
  if (std::ranges::count(known, name) == 0) {
    const std::string nearest = nearest_name(plain_text(name, 64), known);
    throw InputError("there is no such level" +
                     (nearest.empty() ? "" : "; did you mean " + nearest + "?"));
  }
  change(name, "");
}

void Levels::play_unlisted(LevelSource source) {
  const std::lock_guard lock(mutex_);
  source.load();
  handle_.call([&](Server& server) { server.change_level(source.prepared, source.mode); });
  source.log_warnings();
  unlisted_ = std::move(source);
}

LevelSource Levels::source_titled(const std::string& title) {
  const std::lock_guard lock(mutex_);
  if (unlisted_ && unlisted_->title == title) return *unlisted_;
  const auto found = std::ranges::find(playlist_, title, &LevelSource::title);
  if (found == playlist_.end()) throw InputError("This level has no file to build on.");
  return *found;
}

void Levels::reload(LevelSource& source) {
  const LevelSource old = source;
  try {
    source.load();
    handle_.call([&](Server& server) {
      std::string playing = server.level().name;
      if (playing == old.title) {
        const bool keeps_mode = source.own_mode == old.own_mode;
        server.change_level(source.prepared,
                            keeps_mode ? std::string(server.round().mode) : source.mode);
        playing = source.title;
      }
      server.set_rotation(rotation_from(playlist_, playing));
    });
    log::info("reloaded {}", source.name);
    source.log_warnings();
  } catch (const std::exception& error) {
    log::error("keeping the old level: {}", error.what());
    source.files = std::exchange(source, old).files;
  }
}

void Levels::reload_saved() {
  const std::lock_guard lock(mutex_);
  for (LevelSource& source : playlist_) {
    if (source.files.changed()) reload(source);
  }
  if (unlisted_ && unlisted_->files.changed()) reload(*unlisted_);
}

}  // namespace pileup::app
