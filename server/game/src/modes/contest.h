#pragma once

#include "pileup/game/mode.h"

namespace pileup::game {

/// What a race and a derby share: gathering a field, filling its seats and counting it down.
class Contest : public Mode {
 public:
  explicit Contest(std::size_t least_field) : least_field_(least_field) {}

  void start(Match& match) final;
  void join(Match& match, PlayerId id) final;
  void tick(Match& match) final;
  void phase_began(Match& match, Phase phase) final;

 protected:
  /// How cars are treated while the field gathers.
  virtual RoundPolicy opening_policy(const Match& match) const = 0;
  /// At the green light. Returns the longest that the round may run, if the rules do not say.
  virtual double begin(Match& match, RoundPolicy& policy) = 0;
  /// Each tick from then until the results.
  virtual void run(Match& match) = 0;
  /// Once, with the results.
  virtual void announce(Match& match, PlayerId winner) = 0;

  bool running(const Match& match) const {
    return began_s_ && match.round().phase == Phase::kRunning;
  }
  /// Of a time in the round.
  double since_start(double seconds) const { return seconds - began_s_.value_or(0); }

 private:
  void gather(Match& match);

  std::size_t least_field_;
  std::size_t last_field_ = 0;
  double countdown_from_s_ = 0;
  std::optional<double> began_s_;
};

}  // namespace pileup::game
