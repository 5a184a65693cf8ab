#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lobby/lobby.h"
#include "pileup/game/game.h"
#include "round/session.h"

namespace pileup::game {

/// Runs one round after another, and carries out commands. A refusal is thrown as InputError.
class Director {
 public:
  Director(Venue venue, GameOptions options);

  void load(Venue venue, std::string_view mode);
  bool round_due() const { return next_mode_ || (session_->over() && !options_.rotates); }
  /// Ends this round and readies the lobby for the next, which begin_round() then begins.
  void end_round();
  /// In place of end_round(), takes a lobby that one left.
  void adopt(Lobby lobby);
  void begin_round();
  void step();

  PlayerId run(const command::Join& join);
  void run(const command::Leave& leave);
  void run(const command::Say& say);
  void run(const command::Choose& choice);
  void run(const command::Send& send);
  void run(const command::Tune& tune);
  void run(const command::SetRules& set);
  void run(const command::Restart& restart);

  Lobby& lobby() { return lobby_; }
  Session& session() { return *session_; }
  News& news() { return news_; }
  const Venue& venue() const { return venue_; }
  std::vector<std::string> mode_names() const;
  std::uint64_t respawns() const;

 private:
  /// The name of the mode to play there. Throws InputError if there is none or it cannot be.
  std::string choose_mode(const Venue& venue, std::string_view wanted, const Rules& rules) const;
  ModeMaker maker_of(const std::string& mode) const;
  void close_session();

  GameOptions options_;
  Venue venue_;
  Lobby lobby_;
  News news_;
  std::unique_ptr<Session> session_;
  std::string asked_mode_;  ///< By load() or a Restart, over the rules' own.
  std::optional<Venue> next_venue_;
  std::optional<std::string> next_mode_;  ///< Set when the round is to be cut short.
  bool asked_for_level_ = false;
  std::uint64_t past_respawns_ = 0;
};

/// Makes each number finite and within its range.
Input sanitised(Input input);

}  // namespace pileup::game
