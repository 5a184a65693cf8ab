#pragma once

#include <map>

#include "pileup/game/event.h"

namespace pileup::game {

/// A question to every person who drives. It closes when all have answered, or when its time is up,
/// which runs only while one of them is there.
class Poll {
 public:
  /// It also waits for those of `expected` who have not come yet. With no `seconds`, it asks
  /// nothing, and closes as soon as one person drives.
  Poll(std::string question, std::vector<std::string> options, double seconds,
       std::vector<Placing> expected);
  Poll(const Poll&) = delete;
  Poll& operator=(const Poll&) = delete;

  /// False once it has closed.
  bool tick(Match& match);
  /// Replaces any earlier answer.
  void answer(Match& match, PlayerId player, std::size_t option);
  void close(Match& match);
  /// The option with the most answers, or the first of those.
  std::size_t winner() const;

 private:
  std::string question_;
  std::vector<std::string> options_;
  double seconds_;
  std::vector<Placing> expected_;
  std::map<PlayerId, std::optional<std::size_t>> asked_;
  std::optional<double> closes_s_;
  bool closed_ = false;
};

}  // namespace pileup::game
