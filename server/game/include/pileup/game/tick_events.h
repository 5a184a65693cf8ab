// What one step of a Game, and the commands before it, gave the rest of the server to act on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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
};

enum class ServerAction : std::uint8_t {
  kKick,       ///< `player`, with the reason in `text`.
  kBan,        ///< The same, for `seconds`; 0 is for ever.
  kRedirect,   ///< `player`, to the "HOST:PORT" in `text`.
  kLevel,      ///< An admin asks for the level named in `text`. Do not trust it as a path.
  kNextLevel,  ///< See GameOptions::rotates.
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

  std::vector<PlayerId> players;    ///< Joined, or changed their PlayerInfo or their car.
  std::vector<PlayerId> left;       ///< Have gone.
  std::vector<PlayerId> scores;     ///< Their own Standing changed, apart from its place.
  std::vector<CarId> selections;    ///< Their Selection changed.
  std::vector<PropId> props_added;  ///< Balls, and the mode's props.
  std::vector<PropId> props_removed;
  std::vector<JointId> joints;       ///< Were cut, broke or were restored.
  std::vector<std::uint32_t> specs;  ///< Those that were retuned.
  std::vector<FieldChange> fields;

  std::vector<Addressed<ChatLine>> chat;
  std::vector<Addressed<ScreenText>> texts;
  std::vector<Addressed<GameMessage>> messages;

  std::vector<ServerRequest> requests;
  std::vector<BestLap> best_laps;
  std::vector<RoundResult> results;
};

}  // namespace pileup::game
