#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pileup/game/command.h"
#include "pileup/game/event.h"
#include "pileup/game/mode.h"
#include "pileup/game/rules.h"
#include "pileup/game/tick_events.h"
#include "pileup/physics/detail/island_work.h"

namespace pileup::game {

class LiveMatch;
struct Lobby;

/// Rises whenever the same journal may give other results under the same physics.
inline constexpr std::uint32_t kRulesVersion = 2;

/// A level with all that is slow to work out from it. Make it on any thread.
struct Venue {
  explicit Venue(std::shared_ptr<const Level> from, std::shared_ptr<const Ground> built = nullptr);

  std::shared_ptr<const Level> level;
  std::shared_ptr<const Ground> ground;
  std::shared_ptr<const RoadMap> map;
  ScriptSet scripts;  ///< The level's own.
};

inline constexpr std::size_t kMaxScriptsBeside = 16;
/// WorldOptions::loose_parts, in every round.
inline constexpr int kMaxLooseParts = 128;

std::vector<std::string> built_in_mode_names();
/// "modes/king.lua" gives "king", and anything else is a name already.
std::string_view mode_name_of(std::string_view name_or_file);
/// Sorts a level's scripts: the one that its mode names is a mode, and the rest run beside any.
ScriptSet scripts_of_level(const Level& level, std::vector<Script> scripts);

struct GameOptions {
  Rules rules;
  WorldOptions world;
  std::vector<CustomMode> modes;
  /// When a round is over, ask for ServerAction::kNextLevel and show the results until load() is
  /// called. Otherwise the next round follows on the same level.
  bool rotates = false;
  bool journal = false;  ///< Whether to keep Game::journal().
  ScriptSet scripts;
  std::map<std::string, std::string> stored_values;
  std::optional<Event> event;
};

struct Selection {
  PropId prop;  ///< Null if there is none.
  bool pulling = false;
  bool operator==(const Selection&) const = default;
};

/// A prop that is not the level's.
struct AddedProp {
  PropId id;
  LevelProp prop;        ///< As it was made.
  bool ball = false;     ///< A sphere of kBallRadius that was fired.
  PlayerId shooter = 0;  ///< Of a ball.
};

/// The players, the world and the rules, with no network, clock or disk. Only load(), apply(),
/// set_input(), set_work_budget() and step() change it, and the journal holds all that they were
/// given.
class Game {
 public:
  /// Throws InputError for bad rules, or for a mode that is unknown or cannot be played there.
  Game(Venue venue, GameOptions options);
  ~Game();

  /// Begins a round on another level with the next step; everyone stays. An empty `mode` means
  /// that of the rules. Throws as the constructor does, and then changes nothing.
  void load(Venue venue, std::string_view mode = {}, const RoundPlan& plan = {});
  /// What a mode wants to follow this round. If the Game rotates, hand it to load().
  const std::optional<RoundPlan>& next_plan() const;
  /// For the rounds to come. Throws InputError for a bad one, and then changes nothing.
  void set_scripts(ScriptSet scripts);
  /// Acts at once. Bad content is refused, never thrown.
  Reply apply(const Command& command);
  /// Holds until set again. Bad numbers count as 0, and an unknown player is ignored. Fire shoots
  /// while held, and reset resets while held, each as often as the rules allow.
  void set_input(PlayerId player, const Input& input);
  /// For World::step_within(), until set again. It starts at 0, which freezes nothing.
  void set_work_budget(std::uint32_t budget);
  void step();

  std::uint32_t work_budget() const { return work_budget_; }
  /// Of the last step.
  const IslandWork& island_work() const;

  /// Valid until the next step.
  const TickEvents& events() const { return events_; }

  /// Those stored since the last step, for when there may not be another. Its events then lack
  /// them.
  std::vector<StoredValue> take_stored_values() {
    return std::exchange(next_events_.values_stored, {});
  }

  /// All that came in for the last step, as bytes. If events().new_world, they begin with the
  /// rules, the tick rate and the players, so that a recording can start there.
  std::string_view journal() const { return journal_; }
  /// Takes the step that `journal` describes. Start with one that began a round, on a Game with the
  /// same level and custom modes. Throws InputError if the bytes are damaged.
  void replay(std::string_view journal);
  /// Covers the world, the round and the standings.
  std::uint64_t hash() const;

  /// Steps taken. Unlike World::tick(), it runs on from round to round.
  std::uint64_t tick() const;
  const Venue& venue() const { return venue_; }
  const Level& level() const { return *venue_.level; }
  /// Another object after events().new_world.
  const World& world() const;
  /// Free for other work between steps; it changes with the world.
  Workers& workers();
  const Rules& rules() const;
  /// Built-in and custom.
  std::vector<std::string> mode_names() const;
  /// Throws InputError unless a mode has this name on that level.
  void check_mode_name(const Venue& venue, std::string_view name) const;
  /// Throws InputError unless the plan's mode can be played on that level, with the plan's cars.
  void check_plan(const Venue& venue, const RoundPlan& plan) const;
  const GameOptions& options() const { return options_; }

  const Round& round() const;
  /// By place. Those who only watch have no row.
  std::span<const Standing> standings() const;
  /// Null if there is no row. One who has left may still have one.
  const Standing* standing(PlayerId id) const;

  std::span<const Team> teams() const;

  /// By rising id, autopilots included.
  std::span<const PlayerId> players() const;
  /// Null if there is none.
  const PlayerInfo* player(PlayerId id) const;
  /// Null while the player watches.
  CarId car(PlayerId id) const;
  /// 0 for a car that no player owns.
  PlayerId owner(CarId car) const;
  /// Whether the rules hold the player's car on its brakes, whatever the input.
  bool held(PlayerId id) const;
  /// How long a person has done nothing, not counting waits that the rules impose.
  double idle_s(PlayerId id) const;
  Selection selection(CarId car) const;
  /// Resets of cars since the Game was made, asked for or not.
  std::uint64_t respawns() const;

  /// What a late joiner needs besides: all of each that there is now.
  std::span<const AddedProp> added_props() const;
  /// Null for one of the level's.
  const AddedProp* added_prop(PropId id) const;
  /// Null unless it has come off a car.
  const LoosePart* loose_part(PropId id) const;
  PartOrigin origin_of(const LoosePart& part) const {
    return {part.car, owner(part.car), part.spec, part.part};
  }
  /// Indices of the world's specs that are not as in the level.
  std::vector<std::uint32_t> changed_specs() const;
  std::span<const FieldChange> fields() const;
  std::span<const MarkerChange> markers() const;
  /// By index of car.
  const std::map<std::uint32_t, CarEffects>& effects() const;
  /// Null if none is open.
  const Choice* choice(PlayerId id) const;
  /// Those for everyone that last until replaced.
  std::span<const ScreenText> texts() const;

 private:
  // Each throws its refusal as InputError.
  PlayerId run(const JoinCommand& join);
  void run(const LeaveCommand& leave);
  void run(const SayCommand& say);
  void run(const ChooseCommand& choice);
  void run(const SendCommand& send);
  void run(const TuneCommand& tune);
  void run(const SetRulesCommand& set);
  void run(const RestartCommand& restart);
  void run(const AnswerCommand& answer);

  std::string choose_mode(const Venue& on, std::string_view wanted, const Rules& rules) const;
  void end_round();
  /// Readies the lobby for the next round or, in a replay, takes the one that was recorded.
  void prepare_lobby();
  void adopt(Lobby lobby);
  void begin_round();
  void step_round();
  void count_idle_second();
  void note(const auto& journal_entry);

  GameOptions options_;
  Venue venue_;
  std::unique_ptr<Lobby> lobby_;
  TickEvents events_,
      next_events_;  ///< Of the last step and of the coming one, as are the journals.
  std::string journal_, next_journal_;
  std::unique_ptr<LiveMatch> match_;
  std::string asked_mode_;  ///< By load() or a restart, over the rules' own.
  std::optional<Venue> next_venue_;
  std::optional<std::string> next_mode_;  ///< Set when the round is to be cut short.
  RoundPlan loaded_plan_;                 ///< Goes with `next_mode_`.
  bool asked_for_level_ = false;
  std::uint64_t past_respawns_ = 0;
  std::uint32_t work_budget_ = 0;
};

}  // namespace pileup::game
