#pragma once

#include <algorithm>
#include <memory>

#include "round/drivers.h"
#include "round/effects.h"
#include "round/machinery.h"
#include "round/markers.h"
#include "round/prompts.h"
#include "round/scoreboard.h"
#include "round/scripted_cars.h"
#include "round/timers.h"

namespace pileup::game {

/// One round: its world, its modes and all that runs between the two. live_match.cpp has the calls
/// to the modes, and match_calls.cpp the calls from them.
class LiveMatch final : public Match {
 public:
  /// Starts the modes, and has everyone in the lobby join them. The first of them is the game.
  LiveMatch(Lobby& lobby, const Venue& venue, const WorldOptions& options, TickEvents& events,
            std::vector<std::unique_ptr<Mode>> modes);

  /// If a mode throws, the player is taken out of the lobby.
  void arrive(Player& player);
  /// If a mode throws, the player becomes a spectator.
  void join(Player& player);
  /// Takes the player out of the round, but not out of the lobby.
  void leave(Player& player);
  /// Takes the player out of both.
  void dismiss(Player& player);
  /// False if the new spec must wait for the next round.
  bool change_car(Player& player);
  void deliver(PlayerId from, const GameMessage& message);
  bool allows_chat(PlayerId from, std::string_view text);
  void retune(std::uint32_t spec);
  void step(std::uint32_t work_budget);
  const IslandWork& island_work() const { return island_work_; }
  /// Whether it is time for the next round.
  bool over() const { return over_; }

  RoundState& state() { return state_; }
  const ReplicatedState& replicated() const { return replicated_; }
  const Shooting& shooting() const { return shooting_; }
  const Scoreboard& scoreboard() const { return scoreboard_; }
  const PlayerCars& cars() const { return cars_; }
  const Markers& markers() const { return markers_; }
  const Effects& effects() const { return effects_; }
  Resets& resets() { return resets_; }
  Prompts& prompts() { return prompts_; }

  const Level& level() const override { return state_.level; }
  World& world() override { return world_; }
  const World& world() const override { return world_; }
  const Rules& rules() const override { return lobby_.rules; }
  double seconds() const override { return state_.seconds(); }
  std::uint64_t tick() const override { return lobby_.tick; }

  const Round& round() const override { return round_; }
  void set_phase(Phase phase, double seconds = 0) override;
  void end_phase_in(double seconds) override;
  void finish() override;
  void abandon() override { over_ = true; }
  const RoundPlan& plan() const override { return lobby_.plan; }
  void plan_next(const RoundPlan& plan) override;
  const RoundPolicy& policy() const override { return state_.policy; }
  void set_policy(const RoundPolicy& policy) override;
  void allow_shooting(bool allowed) override { shooting_.allow(allowed); }
  TimerId set_timer(double seconds, bool repeats, TimerCallback callback) override;
  void cancel_timer(TimerId timer) override { timers_.cancel(timer); }

  std::span<const PlayerId> players() const override { return lobby_.roster.ids(); }
  bool has_player(PlayerId id) const override { return lobby_.roster.find(id) != nullptr; }
  const PlayerInfo& player(PlayerId id) const override { return at(id).info; }
  const std::string& key(PlayerId id) const override { return at(id).identity; }
  bool fills_seat(PlayerId id) const override { return at(id).fills_seat; }
  const Input& input(PlayerId id) const override { return at(id).input; }
  CarId car(PlayerId id) const override { return at(id).entry.car; }
  PlayerId owner(CarId car) const override;
  void spawn(PlayerId id, std::optional<Spawn> where = {}) override;
  void watch(PlayerId id) override { cars_.remove(at(id)); }
  void hold(PlayerId id, bool held) override { at(id).entry.held = held; }
  void set_colour(PlayerId id, Colour colour) override;
  void chase(PlayerId id, std::optional<Position> target) override;
  void kick(PlayerId id, std::string_view reason) override;
  void redirect(PlayerId id, std::string_view address) override;

  bool competes(PlayerId id) const override { return at(id).entry.ranked; }
  const Standing& standing(PlayerId id) const override { return at(id).entry.standing; }
  std::span<const Standing> standings() const override { return scoreboard_.rows(); }
  void add_score(PlayerId id, int points) override;
  void set_finished(PlayerId id, double finish_s) override {
    end_row(id, &Standing::finished, finish_s);
  }
  void set_out(PlayerId id, double finish_s) override { end_row(id, &Standing::out, finish_s); }
  void set_dnf(PlayerId id, double finish_s) override { end_row(id, &Standing::dnf, finish_s); }
  void withdraw(PlayerId id) override;
  CourseInfo course() const override;
  double progress(PlayerId id) const override {
    return state_.course.advance(at(id).entry.progress);
  }

  TeamId add_team(std::string_view name, Colour colour) override;
  std::span<const Team> teams() const override { return scoreboard_.teams(); }
  void set_team(PlayerId id, TeamId team) override;
  TeamId smallest_team() const override;
  void add_team_score(TeamId team, int points) override;

  CarId add_car(const CarDef& def) override { return world_.cars().add(def); }
  void remove_car(CarId car) override;
  void set_car_spec(CarId car, const CarSpec& spec) override;
  void set_ghost(CarId car, bool ghost) override;
  void override_controls(CarId car, const ControlOverride& controls) override;
  void boost(CarId car, const BoostDef& def) override { effects_.boost(car, def); }
  void end_boost(CarId car, std::string_view name, double delay_s) override;
  void carry(CarId car, const Cargo& cargo) override { effects_.carry(car, cargo); }
  void drop(CarId car, std::string_view name) override { effects_.drop(car, name); }
  void clear_effects(CarId car) override { effects_.clear(car); }
  PropId add_prop(const PropDef& def, Colour colour) override;
  void remove_prop(PropId prop) override;
  bool off_the_world(Position position) const override { return state_.off_the_world(position); }

  void say(std::string_view text, PlayerId to = kEveryone) override;
  void say_to_team(std::string_view text, TeamId team) override;
  void show(const ScreenText& text, PlayerId to = kEveryone) override;
  void show_table(const ScoreTable& table, PlayerId to = kEveryone) override;
  void send(const GameMessage& message, PlayerId to = kEveryone) override;
  void set_field(BodyId body, const Field& field) override { replicated_.set_field({body, field}); }
  void set_team_field(BodyId body, const Field& field, TeamId team) override;
  void set_marker(const Marker& marker, TeamId team) override;
  void remove_marker(std::string_view name, TeamId team) override { markers_.remove(name, team); }
  void ask(PlayerId id, std::string_view question, const std::vector<std::string>& options,
           AnswerCallback callback) override;
  void add_command(std::string_view usage, Role least_role, CommandCallback callback) override;

  std::string stored(std::string_view key) const override;
  void store(std::string_view key, std::string_view value) override;

 private:
  void join_some();
  Player& at(PlayerId id) const { return lobby_.roster.at(id); }
  /// Throws InputError unless it is kEveryone or a player.
  PlayerId addressee(PlayerId to) const { return to == kEveryone ? to : at(to).info.id; }
  /// Null if the player's row cannot change now.
  Standing* open_standing(PlayerId id);
  void end_row(PlayerId id, bool Standing::*flag, double finish_s);
  /// Takes back all that the round gave the player, but for a row that is to be kept.
  void release(Player& player);
  void remove(Player& player);
  bool is_loose_part(PropId prop) const {
    return std::ranges::count(world_.loose_parts(), prop, &LoosePart::prop) != 0;
  }
  void fill_seats();
  void time_laps(std::span<const Drivers::Crossing> crossings);
  void apply_effects();
  void raise_events();
  void advance_phase();
  RankKey rank_of(const Player& player) const;
  std::optional<Spawn> place_reset(const Player& player, Spawn spot) const;

  RoundState state_;
  Lobby& lobby_ = state_.lobby;
  TickEvents& events_ = state_.events;
  World& world_ = state_.world;
  Round& round_ = state_.round;
  ReplicatedState replicated_{world_, events_};
  Markers markers_{world_, events_};
  Effects effects_{state_};
  Shooting shooting_{lobby_, world_, replicated_, events_};
  TriggerActions triggers_{world_};
  Restorer restorer_{state_.level, world_};
  ScriptedCars scripted_cars_{state_.level, world_};
  Scoreboard scoreboard_{state_, [this](const Player& player) { return rank_of(player); }};
  SpawnFinder spawns_{state_.level, state_.map, world_};
  Ghosts ghosts_{state_};
  PlayerCars cars_{state_, spawns_, ghosts_, replicated_, shooting_};
  Resets resets_{state_, spawns_, cars_,
                 [this](const Player& player, Spawn spot) { return place_reset(player, spot); }};
  LapTimer laps_{state_, scoreboard_};
  Drivers drivers_{state_, cars_, laps_, resets_, shooting_};
  std::vector<std::unique_ptr<Mode>> modes_;
  // These hold the modes' callbacks, and so must go before the modes do.
  Timers timers_;
  Prompts prompts_{events_};

  std::optional<double> running_from_s_;
  bool phase_is_new_ = false;
  bool over_ = false;
  bool waited_for_crowd_ = false;
  IslandWork island_work_;
  std::vector<PlayerId> unjoined_;  ///< Of those who were here at the start, by falling id.
  std::vector<JointId> joints_;
  std::vector<std::uint32_t> tuned_specs_;  ///< Those that set_car_spec() added, and may use again.
};

}  // namespace pileup::game
