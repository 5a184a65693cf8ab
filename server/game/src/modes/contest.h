#pragma once

#include "pileup/game/mode.h"

namespace pileup::game {

/// What every mode with a start shares: gathering a field, filling its seats and counting it down.
class Contest : public Mode {
 public:
  explicit Contest(std::size_t least_field) : least_field_(least_field) {}

  void start(Match& match) final;
  void join(Match& match, PlayerId id) final;
  void leave(Match& match, PlayerId id) final;
  void tick(Match& match) final;
  void phase_began(Match& match, Phase phase) final;

 protected:
  /// How cars are treated while the field gathers.
  virtual RoundPolicy opening_policy(const Match& match) const = 0;
  /// Given the field by rising id, puts it in the order of the level's spawns.
  virtual void order(const Match& /*match*/, std::vector<PlayerId>& /*field*/) {}
  /// At the green light. Returns the longest that the round may run, if the rules do not say.
  virtual double begin(Match& match, RoundPolicy& policy) = 0;
  /// Each tick from then until the results.
  virtual void run(Match& match) = 0;
  /// In that time, one who competes leaves or goes to watch.
  virtual void quit(Match& match, PlayerId id) = 0;
  /// Once, with the results. `winner` is a name.
  virtual void conclude(Match& match, const Standing& first, const std::string& winner) = 0;
  virtual bool admits_latecomers() const { return false; }

  bool running(const Match& match) const {
    return began_s_ && match.round().phase == Phase::kRunning;
  }
  /// Of a time in the round.
  double since_start(double seconds) const { return seconds - began_s_.value_or(0); }
  /// Whether the phase ends with this tick.
  static bool time_is_up(const Match& match) {
    return match.round().phase_end_tick != 0 && match.tick() >= match.round().phase_end_tick;
  }
  /// Whether anyone but a seat filler still drives for a result. Nobody waits for those.
  static bool anyone_awaited(const Match& match);

 private:
  void gather(Match& match);
  void line_up(Match& match, bool moved);
  void place_some(Match& match);

  std::size_t least_field_;
  bool drove_about_ = false;
  std::vector<PlayerId> placed_;    ///< In the order in which they took spawns.
  std::vector<PlayerId> unplaced_;  ///< The end of `placed_`, last first, while a crowd lines up.
  bool field_changed_ = false;
  bool start_put_off_ = false;  ///< For a line-up, which is then the last.
  double countdown_from_s_ = 0;
  std::optional<double> began_s_;
  bool result_earned_ = false;  ///< By someone who has since left.
};

/// Throws InputError for a level that laps cannot be timed on.
void require_course(const Level& level);

}  // namespace pileup::game
