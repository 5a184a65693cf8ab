#pragma once

#include "round/live_match.h"

namespace pileup::game {

/// What a race and a derby share: gathering a field, filling its seats and counting it down.
class Contest : public BuiltInMode {
 public:
  Contest(LiveMatch& match, std::size_t least_field)
      : BuiltInMode(match), least_field_(least_field) {}

  void start(Match& match) override;
  void join(Match& match, PlayerId id) override;
  void tick(Match& match) final;
  void green_light() final;
  bool allows_car_change() const override { return gathering(); }

 protected:
  /// At the green light. Returns the longest that the round may run, if the rules do not say.
  virtual double begin() = 0;
  /// Each tick from then until the results.
  virtual void run() = 0;
  /// Once, with the results.
  virtual void announce(const Player& winner) = 0;

  bool running() const { return began_s_ && match_.round().phase == Phase::kRunning; }
  /// Of a time in the round.
  double since_start(double seconds) const { return seconds - began_s_.value_or(0); }

 private:
  bool gathering() const;
  void gather();
  void fill_seats();
  std::size_t field() const;
  bool deserted() const;

  std::size_t least_field_;
  bool field_changed_ = true;
  bool announced_ = false;
  std::size_t last_field_ = 0;
  double countdown_from_s_ = 0;
  std::optional<double> began_s_;
};

}  // namespace pileup::game
