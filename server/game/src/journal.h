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

struct WorkBudgetChange {
  std::uint32_t budget = 0;
};

/// Follows each Lobby, with the parts for which release 1.0's had no place.
struct LobbyAnnex {
  RoundScripts scripts;
  std::uint64_t stored_bytes = 0;
  std::string grid;
  float damage = 1;
  RoundPlan plan;
  std::optional<Event> event;
  std::string skill;
};

LobbyAnnex annex_of(const Lobby& lobby);
void add_annex(Lobby& lobby, LobbyAnnex annex);

/// A Lobby can only come first. Journals store the index, so later releases only append to this.
using JournalEntry = std::variant<InputChange, Command, Lobby, LobbyAnnex, StoredValue, ScriptHalt,
                                  WorkBudgetChange>;

/// `Entry` is one of JournalEntry's types.
template <class Entry>
void append_to_journal(std::string& journal, const Entry& entry);

/// Takes the first entry off `journal`. Throws InputError if it is cut short or malformed; the
/// values in it are the caller's to check.
JournalEntry take_from_journal(std::string_view& journal);

}  // namespace pileup::game
