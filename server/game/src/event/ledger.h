#pragma once

#include "pileup/game/event.h"

namespace pileup::game {

/// An event's progress, votes and results, as stored values. A round's result is written whole and
/// then the progress, so a round that is played again after a crash never counts twice.
class Ledger {
 public:
  Ledger(const Event& event, ValueReader stored) : event_(event), stored_(std::move(stored)) {}

  /// The first round that is still to be played; past the last when the event is over.
  std::size_t next() const;
  /// Empty while that waits for a vote.
  std::string level(std::size_t round) const;
  std::vector<Placing> result(std::size_t round) const;

  void set_next(Match& match, std::size_t round) const;
  void set_level(Match& match, std::size_t round, std::string_view level) const;
  void set_result(Match& match, std::size_t round, std::span<const Placing> result) const;

 private:
  std::string key(std::string_view rest) const;

  const Event& event_;
  ValueReader stored_;
};

}  // namespace pileup::game
