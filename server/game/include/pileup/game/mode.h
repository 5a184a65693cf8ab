// The rules of a game. Implement Mode, and act through the Match that each call hands over.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pileup/base/match.h"
#include "pileup/physics/world.h"

namespace pileup {

/// In place of a PlayerId that names who is to get something.
inline constexpr PlayerId kEveryone = 0;

/// The round being played. An unknown player, or a name or data over its limit, throws InputError.
/// Text for people to read is made plain, and cut to kMaxChatBytes.
class Match {
 public:
  virtual const Level& level() const = 0;
  /// Add and remove cars and props through the Match, so that clients hear of them.
  virtual World& world() = 0;
  /// Since the round began.
  virtual double seconds() const = 0;

  /// By rising id, those who watch included.
  virtual std::span<const PlayerId> players() const = 0;
  virtual const PlayerInfo& player(PlayerId id) const = 0;
  /// This tick's, custom buttons included.
  virtual const Input& input(PlayerId id) const = 0;
  /// Null while the player watches.
  virtual CarId car(PlayerId id) const = 0;
  /// 0 for a scripted car.
  virtual PlayerId owner(CarId car) const = 0;
  /// Stands the player's car, a new one if need be, on the free spot nearest to `where` or else on
  /// one of the level's. If there is no room, the player watches until there is.
  virtual void spawn(PlayerId id, std::optional<Spawn> where = {}) = 0;
  /// Takes the player's car away.
  virtual void watch(PlayerId id) = 0;
  /// As a team's colour. It lasts for the round.
  virtual void set_colour(PlayerId id, Colour colour) = 0;
  /// Has an autopilot player drive at `target` until that is cleared. People are left alone.
  virtual void chase(PlayerId id, std::optional<Position> target) = 0;

  /// Places go by score, highest first.
  virtual const Standing& standing(PlayerId id) const = 0;
  virtual void add_score(PlayerId id, int points) = 0;
  virtual const Round& round() const = 0;
  /// A round begins in kRunning. Cars are held on their brakes in kCountdown, which gives way to
  /// kRunning after `seconds`; that gives way to kResults, and that to the next round. With 0
  /// seconds, a phase lasts until another is set. Results are stored on entering kResults.
  virtual void set_phase(Phase phase, double seconds = 0) = 0;
  /// Ends the round: kResults, for as long as the server's settings say.
  virtual void finish() = 0;
  /// Whether players may shoot, select, cut and pull. Off at first.
  virtual void allow_shooting(bool allowed) = 0;

  virtual PropId add_prop(const PropDef& def, Colour colour) = 0;
  /// Only one from add_prop().
  virtual void remove_prop(PropId prop) = 0;

  /// A line of chat from the server.
  virtual void say(std::string_view text, PlayerId to = kEveryone) = 0;
  virtual void show(const ScreenText& text, PlayerId to = kEveryone) = 0;
  virtual void send(const GameMessage& message, PlayerId to = kEveryone) = 0;
  /// Reaches every client, late joiners too, and goes when the body does.
  virtual void set_field(BodyId body, const Field& field) = 0;
  virtual void kick(PlayerId id, std::string_view reason) = 0;
  /// Sends the player to the server at "HOST:PORT".
  virtual void redirect(PlayerId id, std::string_view address) = 0;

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
  /// Not called for spectators.
  virtual void join(Match& match, PlayerId player) { match.spawn(player); }
  /// The player and the car are still there.
  virtual void leave(Match& /*match*/, PlayerId /*player*/) {}
  /// After each step of the world, and after that step's events.
  virtual void tick(Match& /*match*/) {}

  virtual void contact(Match& /*match*/, const Contact& /*contact*/) {}
  /// A joint was cut or broke or, with `broken` false, was restored.
  virtual void joint(Match& /*match*/, JointId /*joint*/, bool /*broken*/) {}
  /// One of the level's triggers went on or off.
  virtual void trigger(Match& /*match*/, const Trigger& /*trigger*/, bool /*on*/) {}
  /// What a client sent; trust none of it.
  virtual void message(Match& /*match*/, PlayerId /*from*/, const GameMessage& /*message*/) {}
};

/// A mode of your own, which Rules::mode, Level::mode and admins can then name.
struct CustomMode {
  std::string name;
  std::function<std::unique_ptr<Mode>()> make;
};

}  // namespace pileup
