#pragma once

#include <functional>
#include <memory>

#include "lobby/lobby.h"
#include "pileup/game/game.h"
#include "round/drivers.h"
#include "round/machinery.h"
#include "round/scoreboard.h"
#include "round/scripts.h"

namespace pileup::game {

class Session;

/// A mode that is built in, and so may reach behind the Match.
class BuiltInMode : public Mode {
 public:
  explicit BuiltInMode(Session& session) : session_(session) {}

  /// The countdown has just ended.
  virtual void green_light() {}
  /// The player's standing already counts the lap.
  virtual void lap(Player& /*player*/, double /*ended_s*/) {}
  /// Whether a player may swap cars now, and not only between rounds.
  virtual bool allows_car_change() const = 0;

 protected:
  Session& session_;
};

using ModeMaker = std::function<std::unique_ptr<Mode>(Session&)>;

/// One round: its world, its mode and all that runs between the two.
class Session final : public Match {
 public:
  /// Starts the mode, and has everyone in the lobby join it.
  Session(Lobby& lobby, const Venue& venue, const WorldOptions& options, News& news,
          const ModeMaker& make_mode);

  void join(Player& player);
  /// Takes the player out of the round, but not out of the lobby.
  void leave(Player& player);
  /// Takes the player out of both.
  void dismiss(Player& player);
  /// False if the new kind must wait for the next round.
  bool change_car(Player& player);
  void deliver(PlayerId from, const GameMessage& message) { mode_->message(*this, from, message); }
  void retune(std::uint32_t spec);
  void step();
  /// Whether it is time for the next round.
  bool over() const { return over_; }
  /// Ends it with no result.
  void abandon() { over_ = true; }

  Lobby& lobby() { return lobby_; }
  const Course& course() const { return course_; }
  Extras& extras() { return extras_; }
  Shooting& shooting() { return shooting_; }
  Drivers& drivers() { return drivers_; }
  Scoreboard& scoreboard() { return scoreboard_; }
  void set_laps(std::uint32_t laps) { round_.laps = laps; }
  /// Moves the end of this phase to `seconds` from now.
  void end_phase_in(double seconds);

  const Level& level() const override { return level_; }
  World& world() override { return world_; }
  double seconds() const override;
  std::span<const PlayerId> players() const override { return lobby_.roster.ids(); }
  const PlayerInfo& player(PlayerId id) const override { return lobby_.roster.at(id).info; }
  const Input& input(PlayerId id) const override { return lobby_.roster.at(id).input; }
  CarId car(PlayerId id) const override { return lobby_.roster.at(id).entry.car; }
  PlayerId owner(CarId car) const override;
  void spawn(PlayerId id, std::optional<Spawn> where = {}) override;
  void watch(PlayerId id) override { drivers_.remove_car(lobby_.roster.at(id)); }
  void set_colour(PlayerId id, Colour colour) override;
  void chase(PlayerId id, std::optional<Position> target) override;
  const Standing& standing(PlayerId id) const override;
  void add_score(PlayerId id, int points) override;
  const Round& round() const override { return round_; }
  void set_phase(Phase phase, double seconds = 0) override;
  void finish() override;
  void allow_shooting(bool allowed) override { shooting_.allow(allowed); }
  PropId add_prop(const PropDef& def, Colour colour) override;
  void remove_prop(PropId prop) override;
  void say(std::string_view text, PlayerId to = kEveryone) override;
  void show(const ScreenText& text, PlayerId to = kEveryone) override;
  void send(const GameMessage& message, PlayerId to = kEveryone) override;
  void set_field(BodyId body, const Field& field) override { extras_.set_field(body, field); }
  void kick(PlayerId id, std::string_view reason) override;
  void redirect(PlayerId id, std::string_view address) override;

 private:
  /// Throws InputError unless it is kEveryone or a player.
  PlayerId addressee(PlayerId to) const;
  void count_lap(const Drivers::Lap& lap);
  void publish_progress();
  void raise_events();
  void advance_phase();

  Lobby& lobby_;
  const Level& level_;
  News& news_;
  World world_;
  Course course_;
  Extras extras_;
  Shooting shooting_;
  TriggerActions triggers_;
  Restorer restorer_;
  Scripts scripts_;
  Drivers drivers_;
  Scoreboard scoreboard_;
  std::unique_ptr<Mode> mode_;
  BuiltInMode* built_in_ = nullptr;  ///< `mode_`, if it is one.

  Round round_;
  std::optional<double> running_from_s_;
  bool over_ = false;
  std::vector<JointId> joints_;
};

}  // namespace pileup::game
