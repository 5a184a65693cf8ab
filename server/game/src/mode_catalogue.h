// Which mode a name stands for.
#pragma once

#include "lobby/lobby.h"
#include "pileup/game/game.h"

namespace pileup::game {

/// The modes that can be played on one level. A name that is in several places means the first of:
/// the host's scripts, the program's modes, the level's script and the built-in modes.
class ModeCatalogue {
 public:
  ModeCatalogue(const GameOptions& options, const Venue& venue)
      : options_(options), venue_(venue) {}

  std::vector<std::string> names() const;
  /// The mode's name. Throws InputError if there is none.
  std::string find(std::string_view name_or_file) const;
  /// The same for the first that is set of `wanted`, the rules' mode and the level's, but it throws
  /// too if the mode cannot be played there.
  std::string choose(std::string_view wanted, const Rules& rules) const;
  RoundScripts scripts_for(const std::string& name) const;
  /// The lobby's mode, and then the event and the scripts that run beside it.
  std::vector<std::unique_ptr<Mode>> make(const Lobby& lobby, TickEvents& events) const;

 private:
  /// One of these is null.
  const Script* script_named(std::string_view name) const;
  const CustomMode* compiled_named(std::string_view name) const;

  const GameOptions& options_;
  const Venue& venue_;
};

/// Throws InputError for a bad name, and for a script whose top level fails.
void check_scripts(const ScriptSet& scripts);

}  // namespace pileup::game
