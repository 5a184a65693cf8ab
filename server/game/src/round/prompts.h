#pragma once

#include <map>
#include <vector>

#include "pileup/game/mode.h"
#include "pileup/game/tick_events.h"

namespace pileup::game {

struct ModeCommand {
  std::string name;  ///< In lower case.
  std::string usage;
  Role role = Role::kPlayer;
  CommandCallback run;
};

/// The ways that a mode has given players to speak to it: chat commands, and choices to answer.
class Prompts {
 public:
  explicit Prompts(TickEvents& events) : events_(events) {}

  void add_command(std::string_view usage, Role role, CommandCallback callback);
  std::span<const ModeCommand> commands() const { return commands_; }

  void ask(PlayerId player, std::string_view question, const std::vector<std::string>& options,
           AnswerCallback callback);
  /// An answer to a choice that is no longer open is ignored.
  void answer(Match& match, PlayerId player, std::uint32_t choice, std::uint32_t option);
  void withdraw_choice(PlayerId player);
  /// Null if none is open.
  const Choice* choice(PlayerId player) const;

 private:
  struct OpenChoice {
    Choice choice;
    AnswerCallback callback;
  };

  TickEvents& events_;
  std::vector<ModeCommand> commands_;
  std::map<PlayerId, OpenChoice> choices_;
  std::uint32_t last_choice_ = 0;
};

}  // namespace pileup::game
