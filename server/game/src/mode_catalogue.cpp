#include "mode_catalogue.h"

#include <fmt/core.h>

#include <algorithm>

#include "event/director.h"
#include "lua/embedded.h"
#include "lua/lua_mode.h"
#include "modes/modes.h"
#include "pileup/base/files.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

const std::vector<CustomMode>& built_in_modes() {
  static const std::vector<CustomMode> modes{sandbox_mode(), race_mode(), derby_mode(),
                                             practice_mode(), qualifying_mode()};
  return modes;
}

const Script* find_script(std::span<const Script> scripts, std::string_view name) {
  const auto found = std::ranges::find_if(
      scripts, [&](const Script& script) { return mode_name_of(script.file) == name; });
  return found == scripts.end() ? nullptr : &*found;
}

const CustomMode* find_compiled(std::span<const CustomMode> modes, std::string_view name) {
  const auto found = std::ranges::find(modes, name, &CustomMode::name);
  return found == modes.end() ? nullptr : &*found;
}

}  // namespace

std::string_view mode_name_of(std::string_view name_or_file) {
  constexpr std::string_view kExtension = ".lua";
  if (!name_or_file.ends_with(kExtension)) return name_or_file;
  name_or_file.remove_suffix(kExtension.size());
  return name_or_file.substr(name_or_file.rfind('/') + 1);
}

std::vector<std::string> built_in_mode_names() {
  std::vector<std::string> names;
  for (const CustomMode& mode : built_in_modes()) names.push_back(mode.name);
  for (const Script& script : built_in_scripts()) names.emplace_back(mode_name_of(script.file));
  return names;
}

ScriptSet scripts_of_level(const Level& level, std::vector<Script> scripts) {
  ScriptSet set;
  for (Script& script : scripts) {
    const bool is_mode =
        level.mode.ends_with(".lua") && mode_name_of(script.file) == mode_name_of(level.mode);
    (is_mode ? set.modes : set.beside).push_back(std::move(script));
  }
  check_scripts(set);
  return set;
}

const Script* ModeCatalogue::script_named(std::string_view name) const {
  if (const Script* hosts = find_script(options_.scripts.modes, name)) return hosts;
  if (find_compiled(options_.modes, name)) return nullptr;
  if (const Script* levels = find_script(venue_.scripts.modes, name)) return levels;
  return find_script(built_in_scripts(), name);
}

const CustomMode* ModeCatalogue::compiled_named(std::string_view name) const {
  if (script_named(name)) return nullptr;
  const CustomMode* own = find_compiled(options_.modes, name);
  return own ? own : find_compiled(built_in_modes(), name);
}

std::vector<std::string> ModeCatalogue::names() const {
  std::vector<std::string> names = built_in_mode_names();
  const auto add = [&](std::string_view name) {
    if (std::ranges::find(names, name) == names.end()) names.emplace_back(name);
  };
  for (const CustomMode& mode : options_.modes) add(mode.name);
  for (const Script& script : options_.scripts.modes) add(mode_name_of(script.file));
  for (const Script& script : venue_.scripts.modes) add(mode_name_of(script.file));
  return names;
}

std::string ModeCatalogue::find(std::string_view name_or_file) const {
  const std::string_view name = mode_name_of(name_or_file);
  if (script_named(name) || compiled_named(name)) return std::string(name);
  std::string known;
  for (const std::string& each : names()) known += (known.empty() ? "" : ", ") + each;
  const std::string nearest = nearest_name(name, names());
  throw InputError(fmt::format(
      "mode: there is no \"{}\"; {}", plain_text(name, kMaxLabelBytes),
      nearest.empty() ? "the modes are " + known : fmt::format("did you mean \"{}\"?", nearest)));
}

std::string ModeCatalogue::choose(std::string_view wanted, const Rules& rules) const {
  if (wanted.empty()) wanted = rules.mode;
  if (wanted.empty()) wanted = venue_.level->mode;
  std::string name = find(wanted.empty() ? "sandbox" : wanted);
  try {
    const CustomMode* mode = compiled_named(name);
    if (mode && mode->check_level) mode->check_level(*venue_.level);
  } catch (const InputError& error) {
    throw InputError(fmt::format("mode: {}", error.what()));
  }
  return name;
}

RoundScripts ModeCatalogue::scripts_for(const std::string& name) const {
  RoundScripts scripts{.beside = venue_.scripts.beside};
  if (const Script* mode = script_named(name)) scripts.mode = *mode;
  scripts.beside.insert(scripts.beside.end(), options_.scripts.beside.begin(),
                        options_.scripts.beside.end());
  return scripts;
}

std::vector<std::unique_ptr<Mode>> ModeCatalogue::make(const Lobby& lobby,
                                                       TickEvents& events) const {
  std::vector<std::unique_ptr<Mode>> modes;
  const auto add = [&](const Script& script) {
    modes.push_back(make_lua_mode(script, static_cast<std::uint32_t>(modes.size()),
                                  lobby.recorded_halts, events));
  };
  if (lobby.scripts.mode) {
    add(*lobby.scripts.mode);
  } else {
    modes.push_back(compiled_named(lobby.mode)->make());
  }
  if (lobby.event) modes.push_back(make_event_director(*lobby.event));
  for (const Script& script : lobby.scripts.beside) add(script);
  return modes;
}

void check_scripts(const ScriptSet& scripts) {
  if (scripts.beside.size() > kMaxScriptsBeside)
    throw InputError(fmt::format("script: {} at most run beside a mode", kMaxScriptsBeside));
  for (const Script& script : scripts.modes) {
    const std::string_view name = mode_name_of(script.file);
    if (name.empty() || name.size() > kMaxLabelBytes || !is_plain_text(name)) {
      throw InputError(fmt::format("{}: a mode's file needs a name of 1 to {} bytes before .lua",
                                   script.file, kMaxLabelBytes));
    }
    if (*find_script(scripts.modes, name) != script)
      throw InputError(fmt::format("{}: another mode's file has the same name", script.file));
    check_top_level(script);
  }
  for (const Script& script : scripts.beside) check_top_level(script);
}

}  // namespace pileup::game

pileup::Script pileup::load_script(const std::string& file) {
  Script script{file, read_file(file, kMaxScriptBytes)};
  game::check_top_level(script);
  return script;
}
