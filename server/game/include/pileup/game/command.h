// Everything but inputs that can change a Game from outside.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "pileup/base/match.h"
#include "pileup/game/rules.h"

namespace pileup::game {

struct JoinCommand {
  std::string name;      ///< Made plain, short enough and unique.
  std::string identity;  ///< The player's public key as text. Mutes and results go by it.
  std::optional<Colour> colour;
  std::string car;  ///< Empty or unknown: the default spec.
  Role role = Role::kPlayer;
  bool spectator = false;
};

struct LeaveCommand {
  PlayerId player = 0;
};

/// A line of chat or, if it starts with "/", a chat command. Player 0 is the host, an admin, whose
/// lines are announcements.
struct SayCommand {
  PlayerId player = 0;
  std::string text;
};

/// Changes what is set.
struct ChooseCommand {
  PlayerId player = 0;
  std::optional<std::string> name;
  std::optional<Colour> colour;
  std::optional<std::string> car;  ///< At once in a sandbox; otherwise from the next round.
  std::optional<bool> spectator;
};

/// For the mode.
struct SendCommand {
  PlayerId player = 0;
  GameMessage message;
};

/// Retunes the spec that has spec.name, until the level changes. For admins and player 0.
struct TuneCommand {
  PlayerId player = 0;
  CarSpec spec;
};

/// Limits change at once, and the rest with the next round.
struct SetRulesCommand {
  Rules rules;
};

/// Begins a new round on the same level with the next step.
struct RestartCommand {
  std::string mode;  ///< Empty: as before.
};

/// To the choice that the mode put to the player.
struct AnswerCommand {
  PlayerId player = 0;
  std::uint32_t choice = 0;
  std::uint32_t option = 0;
};

/// Journals store the index, so later releases only append to this.
using Command = std::variant<JoinCommand, LeaveCommand, SayCommand, ChooseCommand, SendCommand,
                             TuneCommand, SetRulesCommand, RestartCommand, AnswerCommand>;

struct Reply {
  std::string refusal;  ///< Empty if it was done. A player who was refused is also told in chat.
  PlayerId player = 0;  ///< The one that a JoinCommand made.
};

}  // namespace pileup::game
