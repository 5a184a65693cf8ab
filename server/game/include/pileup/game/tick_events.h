// What one step of a Game, and the commands before it, gave the rest of the server to act on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pileup/base/log.h"
#include "pileup/base/match.h"
#include "pileup/game/results.h"

namespace pileup::game {

template <class Content>
struct Addressed {
  PlayerId to = 0;  ///< 0 is everyone.
  Content content;
};

struct FieldChange {
  BodyId body;
  Field field;
  TeamId team = 0;  ///< Who may know; 0 is everyone.
};

struct MarkerChange {
  Marker marker;
  TeamId team = 0;
  bool removed = false;
};

struct StoredValue {
  std::string key;
  std::string value;  ///< Empty if it was removed.
};

/// Where a script was stopped for its memory or its time, which a replay cannot work out again.
struct ScriptHalt {
  std::uint32_t script = 0;  ///< Its place among the round's modes.
  std::uint64_t work = 0;
  std::string reason;
};

struct ScriptLogLine {
  log::Level level = log::Level::kInfo;  ///< kError for the lines that say why it was stopped.
  std::string text;
};

enum class ServerAction : std::uint8_t {
  kKick,       ///< `player`, with the reason in `text`.
  kBan,        ///< The same, for `seconds`; 0 is for ever.
  kRedirect,   ///< `player`, to the "HOST:PORT" in `text`.
  kLevel,      ///< An admin asks for the level named in `text`. Do not trust it as a path.
  kNextLevel,  ///< See GameOptions::rotates.
  kRecords,    ///< Show `player` the best laps of this level.
  kEdit,       ///< An admin said /edit, and then `text`.
};

/// Something that only the server can do.
struct ServerRequest {
  ServerAction action = ServerAction::kKick;
  PlayerId player = 0;
  PlayerId by = 0;  ///< Who asked; 0 for a vote, the mode or the host.
  std::string text;
  double seconds = 0;
};

/// A list of ids may repeat one, or name something that has gone again: ask the Game how it is now.
struct TickEvents {
  /// A round began with this step, in a new World. Earlier handles, fields and screen texts mean
  /// nothing now: read everything afresh.
  bool new_world = false;
  bool round = false;      ///< Game::round() changed.
  bool standings = false;  ///< Game::standings() changed: twice a second at most, and with a phase.
  bool teams = false;

  std::vector<PlayerId> players;    ///< Joined, or changed their PlayerInfo or their car.
  std::vector<PlayerId> left;       ///< Have gone.
  std::vector<PlayerId> scores;     ///< Their own Standing changed, apart from its place.
  std::vector<CarId> selections;    ///< Their Selection changed.
  std::vector<PropId> props_added;  ///< Balls, and the mode's props.
  std::vector<PropId> props_removed;
  std::vector<JointId> joints;       ///< Were cut, broke or were restored.
  std::vector<std::uint32_t> specs;  ///< Those that were added or retuned.
  std::vector<FieldChange> fields;
  std::vector<MarkerChange> markers;
  std::vector<CarEffects> effects;

  std::vector<Addressed<ChatLine>> chat;
  std::vector<Addressed<ScreenText>> texts;
  std::vector<Addressed<GameMessage>> messages;
  std::vector<Addressed<Choice>> choices;
  std::vector<Addressed<ScoreTable>> tables;

  std::vector<ServerRequest> requests;
  std::vector<BestLap> best_laps;
  std::vector<RoundResult> results;
  std::vector<StoredValue> values_stored;
  std::vector<ScriptLogLine> script_log;

  // For the journal.
  std::vector<StoredValue> values_read;
  std::vector<ScriptHalt> script_halts;
};

}  // namespace pileup::game
