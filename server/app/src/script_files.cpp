#include "script_files.h"

#include <algorithm>

#include "pileup/base/log.h"
#include "pileup/game/sim.h"
#include "pileup/server/game_of.h"

namespace pileup::app {
namespace {

const Script* mode_script(const ScriptSet& scripts, std::string_view name) {
  const auto found = std::ranges::find(
      scripts.modes, name, [](const Script& it) { return game::mode_name_of(it.file); });
  return found == scripts.modes.end() ? nullptr : &*found;
}

}  // namespace

ScriptSet ScriptFiles::read(const DaemonSettings& settings) {
  std::vector<std::string> modes{settings.server.rules.mode};
  for (const std::string& entry : settings.rotation)
    modes.push_back(split_level_and_mode(entry).second);
  std::erase_if(modes, [](const std::string& mode) { return !mode.ends_with(".lua"); });
  for (const std::string& file : modes) files_.add(file);
  for (const std::string& file : settings.scripts) files_.add(file);

  ScriptSet scripts;
  for (const std::string& file : modes) scripts.modes.push_back(load_script(file));
  for (const std::string& file : settings.scripts) scripts.beside.push_back(load_script(file));
  return scripts;
}

const ScriptSet& ScriptFiles::load(const DaemonSettings& settings) {
  return in_use_ = read(settings);
}

bool ScriptFiles::replace(const DaemonSettings& settings, admin::ServerHandle& handle) {
  ScriptSet scripts = read(settings);
  // A mode that the settings no longer name may be the one that is being played.
  for (const Script& old : in_use_.modes) {
    if (!mode_script(scripts, game::mode_name_of(old.file))) scripts.modes.push_back(old);
  }
  if (scripts == in_use_) return false;

  auto [venue, trial] = handle.call([](Server& server) {
    const game::Game& game = game_of(server);
    game::GameOptions options{.rules = game.rules(), .world = game.options().world};
    options.rules.mode = game.round().mode;
    return std::pair(game.venue(), options);
  });
  const Script* playing = mode_script(scripts, trial.rules.mode);
  const Script* played = mode_script(in_use_, trial.rules.mode);
  const bool in_play =
      scripts.beside != in_use_.beside || (playing && !(played && *played == *playing));
  if (in_play) {
    // A program's own modes are not made on any thread but the tick's.
    if (!playing) trial.rules.mode = "sandbox";
    trial.scripts = scripts;
    venue.scripts = {};
    try_scripts(venue, std::move(trial));
  }
  use(std::move(scripts), handle);
  return in_play;
}

void ScriptFiles::use(ScriptSet scripts, admin::ServerHandle& handle) {
  handle.call([&](Server& server) { server.set_scripts(scripts); });
  in_use_ = std::move(scripts);
}

void ScriptFiles::reload_saved(const DaemonSettings& settings, admin::ServerHandle& handle) {
  if (!files_.changed()) return;
  try {
    if (replace(settings, handle))
      handle.call([](Server& server) { server.change_mode(std::string(server.round().mode)); });
    log::info("reloaded the scripts");
  } catch (const std::exception& error) {
    log::error("keeping the old scripts: {}", error.what());
  }
}

std::vector<Script> load_level_scripts(const LoadedLevel& loaded) {
  std::vector<Script> scripts;
  for (const std::filesystem::path& file : loaded.scripts) scripts.push_back(load_script(file));
  return scripts;
}

void try_level(const LoadedLevel& loaded, game::GameOptions options) {
  game::Venue venue(std::make_shared<const Level>(loaded.level), loaded.ground);
  venue.scripts = game::scripts_of_level(loaded.level, load_level_scripts(loaded));
  try_scripts(venue, std::move(options));
}

}  // namespace pileup::app
