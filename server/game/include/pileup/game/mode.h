// The rules of a game. Implement Mode, and act through the Match that each call hands over. The
// built-in modes and Lua scripts have this interface and no other.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/base/match.h"
#include "pileup/game/rules.h"
#include "pileup/physics/autopilot.h"
#include "pileup/physics/world.h"

namespace pileup {

/// In place of a PlayerId that names who is to get something.
inline constexpr PlayerId kEveryone = 0;

inline constexpr std::size_t kMaxTimers = 1024;
inline constexpr std::size_t kMaxModeCommands = 64;
inline constexpr std::size_t kMaxStoredKeyBytes = 128;
inline constexpr std::size_t kMaxStoredValueBytes = 4096;
inline constexpr std::size_t kMaxStoredBytes = 16 << 20;  ///< Of all keys and values together.
inline constexpr std::size_t kMaxScriptBytes = 256 << 10;
/// Long enough for word of a boost to reach a client 150 ms away, though a datagram is lost.
inline constexpr double kBoostLeadS = 0.5;

enum class ResetRule : std::uint8_t {
  kFree,    ///< To the nearest good spot, repaired.
  kEarned,  ///< To a spot that the car has already got past, dents and all. No checkpoint is
            ///< missed.
  kNone,
};

/// What the round does by itself.
struct RoundPolicy {
  ResetRule resets = ResetRule::kFree;
  DrivingStyle style = DrivingStyle::kRace;  ///< Of autopilots that are placed from now on.
  bool ghost_joiners = true;  ///< A car that joins a round under way is a ghost at first.
  bool time_laps = false;
  std::uint32_t laps = 0;    ///< The number that clients show as the goal; 0 for none.
  bool change_cars = false;  ///< Players may swap cars now, and not only between rounds.
  /// While a person competes, autopilots join and leave to make Rules::seats competitors.
  bool fill_seats = false;
  /// Off, places are sorted only when a Standing changes, which spares a huge field the work.
  bool live_ranks = true;
  bool hold_start = false;  ///< A built-in mode stays in kWaiting, however many are there.
  bool keep_rows = false;   ///< One who leaves, or goes to watch, keeps a place in the result.
};

/// Compared in order; the higher gets the better place, and a tie goes to the lower id.
using RankKey = std::array<double, 3>;

/// The level's checkpoints or, if it has a route but none, one every 60 m.
struct CourseInfo {
  std::uint32_t checkpoints = 0;  ///< 0 if there is no course.
  bool closed = true;
  float length = 0;  ///< Of a lap, in metres.
};

struct Lap {
  double seconds = 0;
  double ended_s = 0;  ///< On the clock of Match::seconds(), between two ticks.
};

/// A Boost, timed from now.
struct BoostDef {
  std::string name;   ///< It replaces the car's last boost of this name.
  Vec3 acceleration;  ///< As in Boost, as are the next two.
  bool world_axes = false;
  std::uint32_t buttons = 0;
  double seconds = 0;            ///< 0: until end_boost().
  double delay_s = kBoostLeadS;  ///< With less, the driver's client learns of it late and jumps.
};

class Match;

using TimerId = std::uint32_t;
using TimerCallback = std::function<void(Match&)>;
/// `words` is what followed the command's name. An InputError is a refusal, told to the player.
using CommandCallback = std::function<void(Match&, PlayerId, std::string_view words)>;
/// `option` counts from 0.
using AnswerCallback = std::function<void(Match&, PlayerId, std::size_t option)>;

/// The round being played. An unknown player or team, a stale handle, or a name or data over its
/// limit throws InputError. Text for people to read is made plain, and cut to its limit. No call
/// makes a player join or leave, so a loop over players() may call anything.
class Match {
 public:
  virtual const Level& level() const = 0;
  /// Add and remove cars and props through the Match, so that clients hear of them.
  virtual World& world() = 0;
  virtual const World& world() const = 0;
  /// The host's, as plan() changes them.
  virtual const Rules& rules() const = 0;
  /// Since the round began.
  virtual double seconds() const = 0;
  /// On the clock of Round's ticks, which runs on from round to round.
  virtual std::uint64_t tick() const = 0;

  // The round

  virtual const Round& round() const = 0;
  /// A round begins in kRunning. Cars are held on their brakes in kCountdown, which gives way to
  /// kRunning after `seconds`; that gives way to kResults, and that to the next round. With 0
  /// seconds, a phase lasts until another is set. Results are stored on entering kResults.
  virtual void set_phase(Phase phase, double seconds = 0) = 0;
  /// Moves the end of this phase to `seconds` from now, or with 0 takes it away.
  virtual void end_phase_in(double seconds) = 0;
  /// Ends the round: kResults, for as long as the server's settings say.
  virtual void finish() = 0;
  /// Ends the round with no result.
  virtual void abandon() = 0;
  /// What plan_next() was given for this round. Empty if it was not, or if an admin chose the
  /// round.
  virtual const RoundPlan& plan() const = 0;
  /// Says what follows this round, in place of the rotation. If it cannot be played, the log says
  /// why.
  virtual void plan_next(const RoundPlan& plan) = 0;
  virtual const RoundPolicy& policy() const = 0;
  virtual void set_policy(const RoundPolicy& policy) = 0;
  /// Whether players may shoot, select, cut and pull. Off at first.
  virtual void allow_shooting(bool allowed) = 0;
  /// Calls back after `seconds` or, if `repeats`, each time that many have passed.
  virtual TimerId set_timer(double seconds, bool repeats, TimerCallback callback) = 0;
  /// Does nothing if the timer has ended.
  virtual void cancel_timer(TimerId timer) = 0;

  // Players

  /// By rising id, those who watch included.
  virtual std::span<const PlayerId> players() const = 0;
  virtual bool has_player(PlayerId id) const = 0;
  virtual const PlayerInfo& player(PlayerId id) const = 0;
  /// The player's public key, which is the same at each visit. Empty for an autopilot.
  virtual const std::string& key(PlayerId id) const = 0;
  /// Whether it is an autopilot that RoundPolicy::fill_seats brought.
  virtual bool fills_seat(PlayerId id) const = 0;
  /// This tick's, custom buttons included.
  virtual const Input& input(PlayerId id) const = 0;
  /// Null while the player watches.
  virtual CarId car(PlayerId id) const = 0;
  /// 0 for a car that no player owns.
  virtual PlayerId owner(CarId car) const = 0;
  /// Stands the player's car, a new one if need be, on the free spot nearest to `where` or else on
  /// one of the level's. If there is no room, the player watches until there is.
  virtual void spawn(PlayerId id, std::optional<Spawn> where = {}) = 0;
  /// Takes the player's car away.
  virtual void watch(PlayerId id) = 0;
  /// Keeps the player's car on its brakes, with no shots, resets or boosts.
  virtual void hold(PlayerId id, bool held) = 0;
  /// It lasts for the round.
  virtual void set_colour(PlayerId id, Colour colour) = 0;
  /// Has an autopilot player drive at `target` until that is cleared. People are left alone.
  virtual void chase(PlayerId id, std::optional<Position> target) = 0;
  virtual void kick(PlayerId id, std::string_view reason) = 0;
  /// Sends the player to the server at "HOST:PORT".
  virtual void redirect(PlayerId id, std::string_view address) = 0;

  // Standings. A player competes, and so has a row, from the first spawn() until withdraw().

  virtual bool competes(PlayerId id) const = 0;
  virtual const Standing& standing(PlayerId id) const = 0;
  /// By place, as they were last sorted: twice a second, and with each phase. Some may have left.
  virtual std::span<const Standing> standings() const = 0;
  virtual void add_score(PlayerId id, int points) = 0;
  /// Each sets its flag and Standing::finish_s. The player then keeps a place, even on leaving.
  virtual void set_finished(PlayerId id, double finish_s) = 0;
  virtual void set_out(PlayerId id, double finish_s) = 0;
  /// Quit, or ran out of time. Another spawn() takes that back.
  virtual void set_dnf(PlayerId id, double finish_s) = 0;
  /// Takes the player's car away, and the row unless it has one of those flags.
  virtual void withdraw(PlayerId id) = 0;
  virtual CourseInfo course() const = 0;
  /// The checkpoints that the player has passed, and a share of the way to the next.
  virtual double progress(PlayerId id) const = 0;

  // Teams

  virtual TeamId add_team(std::string_view name, Colour colour) = 0;
  /// By id.
  virtual std::span<const Team> teams() const = 0;
  /// Paints the player in the team's colour. 0 is no team.
  virtual void set_team(PlayerId id, TeamId team) = 0;
  /// The first of those with the fewest players; 0 if there are no teams.
  virtual TeamId smallest_team() const = 0;
  virtual void add_team_score(TeamId team, int points) = 0;

  // Cars and props

  /// A car that no player owns. Drive it with Cars::set_controls().
  virtual CarId add_car(const CarDef& def) = 0;
  /// Only one from add_car().
  virtual void remove_car(CarId car) = 0;
  /// Makes this one car another kind, or tunes it, as it drives. A spec that the world lacks is
  /// added.
  virtual void set_car_spec(CarId car, const CarSpec& spec) = 0;
  /// A ghost passes through other cars, until this is called again or the car is reset.
  virtual void set_ghost(CarId car, bool ghost) = 0;
  /// An empty one gives the driver the controls back.
  virtual void override_controls(CarId car, const ControlOverride& controls) = 0;
  virtual void boost(CarId car, const BoostDef& def) = 0;
  virtual void end_boost(CarId car, std::string_view name, double delay_s = kBoostLeadS) = 0;
  /// It replaces the car's cargo of that name.
  virtual void carry(CarId car, const Cargo& cargo) = 0;
  virtual void drop(CarId car, std::string_view name) = 0;
  /// Takes away the car's override, boosts and cargo.
  virtual void clear_effects(CarId car) = 0;
  virtual PropId add_prop(const PropDef& def, Colour colour) = 0;
  /// Only one from add_prop().
  virtual void remove_prop(PropId prop) = 0;
  /// Whether a body there has fallen off the level.
  virtual bool off_the_world(Position position) const = 0;

  // What clients are told. A field or marker for one team needs a name that no public one has.

  /// A line of chat from the server.
  virtual void say(std::string_view text, PlayerId to = kEveryone) = 0;
  virtual void say_to_team(std::string_view text, TeamId team) = 0;
  virtual void show(const ScreenText& text, PlayerId to = kEveryone) = 0;
  /// To those who are there now, until the round ends.
  virtual void show_table(const ScoreTable& table, PlayerId to = kEveryone) = 0;
  virtual void send(const GameMessage& message, PlayerId to = kEveryone) = 0;
  /// Reaches every client, late joiners too, and goes when the body does.
  virtual void set_field(BodyId body, const Field& field) = 0;
  virtual void set_team_field(BodyId body, const Field& field, TeamId team) = 0;
  /// For one team or, with 0, for everyone.
  virtual void set_marker(const Marker& marker, TeamId team = 0) = 0;
  virtual void remove_marker(std::string_view name, TeamId team = 0) = 0;
  /// Puts a choice to a person, in place of the last. No options takes that away.
  virtual void ask(PlayerId id, std::string_view question, const std::vector<std::string>& options,
                   AnswerCallback callback) = 0;
  /// `usage` is the name and then the arguments, as "bet PLAYER", which /help shows. It takes the
  /// place of any command of that name for this round.
  virtual void add_command(std::string_view usage, Role least_role, CommandCallback callback) = 0;

  // Values that last from round to round, and through a restart. Neither call waits for a disk.

  /// Empty if there is none.
  virtual std::string stored(std::string_view key) const = 0;
  /// An empty value removes the key.
  virtual void store(std::string_view key, std::string_view value) = 0;

 protected:
  ~Match() = default;
};

/// Each round has a new World and a new Mode. For replays to verify, a mode must use no clock and
/// no chance but its own seeded one.
class Mode {
 public:
  virtual ~Mode() = default;

  /// Comes first, before a join() for each player who is already there.
  virtual void start(Match& /*match*/) {}
  /// Someone has just come to the server, perhaps only to watch. It comes once, before join().
  virtual void arrive(Match& /*match*/, PlayerId /*player*/) {}
  /// Not called for spectators. An InputError turns the player away, with its message.
  virtual void join(Match& match, PlayerId player) { match.spawn(player); }
  /// The player and the car are still there. They go whatever this throws.
  virtual void leave(Match& /*match*/, PlayerId /*player*/) {}
  /// This tick's controls are set, and the world is about to step.
  virtual void before_step(Match& /*match*/) {}
  /// After each step of the world, and after that step's events and timers.
  virtual void tick(Match& /*match*/) {}
  /// At the end of a tick in which a phase was set.
  virtual void phase_began(Match& /*match*/, Phase /*phase*/) {}

  virtual void contact(Match& /*match*/, const Contact& /*contact*/) {}
  /// A joint was cut or broke or, with `broken` false, was restored.
  virtual void joint(Match& /*match*/, JointId /*joint*/, bool /*broken*/) {}
  /// One of the level's triggers went on or off.
  virtual void trigger(Match& /*match*/, const Trigger& /*trigger*/, bool /*on*/) {}
  /// A car's centre came within the radius of the marker of this name, or left it.
  virtual void zone_crossed(Match& /*match*/, std::string_view /*name*/, CarId /*car*/,
                            bool /*inside*/) {}
  /// These two need RoundPolicy::time_laps. The player's standing already counts the lap.
  virtual void checkpoint_passed(Match& /*match*/, PlayerId /*player*/, std::uint32_t /*index*/) {}
  virtual void lap_ended(Match& /*match*/, PlayerId /*player*/, const Lap& /*lap*/) {}
  /// What a client sent; trust none of it.
  virtual void message(Match& /*match*/, PlayerId /*from*/, const GameMessage& /*message*/) {}

  /// False keeps a line of chat from the others.
  virtual bool allow_chat(Match& /*match*/, PlayerId /*from*/, std::string_view /*text*/) {
    return true;
  }
  /// Where a reset puts the player's car. Empty refuses it.
  virtual std::optional<Spawn> place_reset(const Match& /*match*/, PlayerId /*player*/,
                                           const Spawn& proposed) {
    return proposed;
  }
  /// Places go by the team's score and then the player's, unless this says otherwise.
  virtual RankKey rank_key(const Match& match, PlayerId player) {
    const TeamId team = match.player(player).team;
    return {team == 0 ? 0.0 : match.teams()[team - 1].score,
            static_cast<double>(match.standing(player).score)};
  }
};

/// A mode of your own, which Rules::mode, Level::mode and admins can then name.
struct CustomMode {
  std::string name;
  std::function<std::unique_ptr<Mode>()> make;
  /// Optional. Throws InputError for a level that the mode cannot be played on.
  std::function<void(const Level&)> check_level;
};

/// Lua source, which docs/modes.md describes.
struct Script {
  std::string file;  ///< For messages. Without its folder and ".lua", it is a mode's name.
  std::string source;
  bool operator==(const Script&) const = default;
};

/// Reads a script and runs its top level. Throws InputError, with the file and line.
Script load_script(const std::string& file);

struct ScriptSet {
  std::vector<Script> modes;   ///< Each wins over any other mode of its name.
  std::vector<Script> beside;  ///< These run in every round, after its mode.
  bool operator==(const ScriptSet&) const = default;
};

}  // namespace pileup
