// The bytes that say what came into a Game in one tick. Their format goes with kRulesVersion.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "lobby/lobby.h"
#include "pileup/game/command.h"

namespace pileup::game {

struct InputChange {
  PlayerId player = 0;
  Input input;
};

/// A Lobby can only come first.
using JournalEntry = std::variant<InputChange, Command, Lobby>;

void append_to_journal(std::string& journal, const InputChange& change);
void append_to_journal(std::string& journal, const Command& command);
void append_to_journal(std::string& journal, const Lobby& lobby);

/// Takes the first entry off `journal`. Throws InputError if it is cut short or malformed; the
/// values in it are the caller's to check.
JournalEntry take_from_journal(std::string_view& journal);

}  // namespace pileup::game
