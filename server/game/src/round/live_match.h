#pragma once

#include <functional>
#include <memory>

#include "round/drivers.h"
#include "round/machinery.h"
#include "round/scoreboard.h"
#include "round/scripted_cars.h"

namespace pileup::game {

class LiveMatch;

/// A mode that is built in, and so may reach behind the Match.
class BuiltInMode : public Mode {
 public:
  explicit BuiltInMode(LiveMatch& match) : match_(match) {}

  /// The countdown has just ended.
  virtual void green_light() {}
  /// The player's standing already counts the lap.
  virtual void lap(Player& /*player*/, double /*ended_s*/) {}
  /// Whether a player may swap cars now, and not only between rounds.
  virtual bool allows_car_change() const = 0;

 protected:
  LiveMatch& match_;
};

using ModeMaker = std::function<std::unique_ptr<Mode>(LiveMatch&)>;

/// One round: its world, its mode and all that runs between the two.
class LiveMatch final : public Match {
 public:
  /// Starts the mode, and has everyone in the lobby join it.
  LiveMatch(Lobby& lobby, const Venue& level, const WorldOptions& options, TickEvents& events,
            const ModeMaker& make_mode);

  void join(Player& player);
  /// Takes the player out of the round, but not out of the lobby.
  void leave(Player& player);
  /// Takes the player out of both.
  void dismiss(Player& player);
  /// False if the new spec must wait for the next round.
  bool change_car(Player& player);
  void deliver(PlayerId from, const GameMessage& message) { mode_->message(*this, from, message); }
  void retune(std::uint32_t spec);
  void step();
  /// Whether it is time for the next round.
  bool over() const { return over_; }
  /// Ends it with no result.
  void abandon() { over_ = true; }

  RoundState& state() { return state_; }
  ReplicatedState& replicated() { return replicated_; }
  Shooting& shooting() { return shooting_; }
  Ghosts& ghosts() { return ghosts_; }
  PlayerCars& cars() { return cars_; }
  Resets& resets() { return resets_; }
  Scoreboard& scoreboard() { return scoreboard_; }
  /// Moves the end of this phase to `seconds` from now.
  void end_phase_in(double seconds);

  const Level& level() const override { return state_.level; }
  World& world() override { return world_; }
  double seconds() const override { return state_.seconds(); }
  std::span<const PlayerId> players() const override { return lobby_.roster.ids(); }
  const PlayerInfo& player(PlayerId id) const override { return lobby_.roster.at(id).info; }
  const Input& input(PlayerId id) const override { return lobby_.roster.at(id).input; }
  CarId car(PlayerId id) const override { return lobby_.roster.at(id).entry.car; }
  PlayerId owner(CarId car) const override;
  void spawn(PlayerId id, std::optional<Spawn> where = {}) override;
  void watch(PlayerId id) override { cars_.remove(lobby_.roster.at(id)); }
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
  void set_field(BodyId body, const Field& field) override { replicated_.set_field(body, field); }
  void kick(PlayerId id, std::string_view reason) override;
  void redirect(PlayerId id, std::string_view address) override;

 private:
  /// Throws InputError unless it is kEveryone or a player.
  PlayerId addressee(PlayerId to) const;
  void time_laps(std::span<const Drivers::Crossing> crossings);
  void raise_events();
  void advance_phase();

  RoundState state_;
  Lobby& lobby_ = state_.lobby;
  TickEvents& events_ = state_.events;
  World& world_ = state_.world;
  Round& round_ = state_.round;
  ReplicatedState replicated_{world_, events_};
  Shooting shooting_{lobby_, world_, replicated_, events_};
  TriggerActions triggers_{world_};
  Restorer restorer_{state_.level, world_};
  ScriptedCars scripted_cars_{state_.level, world_};
  Scoreboard scoreboard_{lobby_.roster, events_};
  SpawnFinder spawns_{state_.level, state_.map, world_};
  Ghosts ghosts_{state_};
  PlayerCars cars_{state_, spawns_, ghosts_, replicated_, shooting_};
  Resets resets_{state_, spawns_, cars_};
  LapTimer laps_{state_, scoreboard_};
  Drivers drivers_{state_, cars_, laps_, resets_, shooting_};
  std::unique_ptr<Mode> mode_;
  BuiltInMode* built_in_ = nullptr;  ///< `mode_`, if it is one.

  std::optional<double> running_from_s_;
  bool over_ = false;
  std::vector<JointId> joints_;
};

}  // namespace pileup::game
