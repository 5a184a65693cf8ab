// The words that the game, the wire, replays and clients share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pileup/physics/car.h"
#include "pileup/physics/level.h"

namespace pileup {

class Cars;

/// Counts up from 1 and is not reused while the server runs. 0 is nobody.
using PlayerId = std::uint32_t;
/// Counts up from 1 in each round. 0 is no team.
using TeamId = std::uint32_t;

inline constexpr std::size_t kMaxNameBytes = 32;
inline constexpr std::size_t kMaxChatBytes = 240;
/// For the name of a GameMessage, Field, Team, Marker, Boost or Cargo, and a ScreenText's slot.
inline constexpr std::size_t kMaxLabelBytes = 32;
inline constexpr std::size_t kMaxGameMessageBytes = 1024;
inline constexpr std::size_t kMaxFieldBytes = 240;
inline constexpr std::size_t kMaxFieldsPerBody = 16;
inline constexpr std::size_t kMaxTeams = 16;
inline constexpr std::size_t kMaxMarkers = 256;
inline constexpr float kMaxZoneRadius = 10'000;
inline constexpr std::size_t kMaxBoostsPerCar = 4;
inline constexpr float kMaxBoostAcceleration = 200;  ///< m/s².
inline constexpr std::size_t kMaxCargoPerCar = 8;
inline constexpr float kMaxCargoSize = 20;  ///< Of each side, and of the offset, in metres.
inline constexpr std::size_t kMaxChoiceOptions = 9;
/// For a Marker's label, each option of a Choice, a Round's title and each text of a ScoreTable.
inline constexpr std::size_t kMaxCaptionBytes = 64;
inline constexpr std::size_t kMaxScoreTables = 8;
inline constexpr std::size_t kMaxTableColumns = 6;
inline constexpr std::size_t kMaxTableRows = 24;

/// A fired ball starts kMuzzleHeight above the car's highest point, over its centre of mass, with
/// the car's velocity plus kBallSpeed along the aim.
inline constexpr float kBallRadius = 0.125F;
inline constexpr float kBallSpeed = 15;
inline constexpr float kMuzzleHeight = 0.5F;

enum class Role : std::uint8_t { kPlayer, kModerator, kAdmin };

/// Bits of Input::buttons. Bits 8 to 31 are free for games built on Pileup.
inline constexpr std::uint32_t kButtonFire = 1U << 0;
inline constexpr std::uint32_t kButtonPull = 1U << 1;
inline constexpr std::uint32_t kButtonReset = 1U << 2;
inline constexpr std::uint32_t kFirstCustomButton = 1U << 8;

/// All that a player can do in one tick.
struct Input {
  Controls controls;
  std::uint32_t buttons = 0;  ///< Those held down.
  Vec3 aim;                   ///< World direction of a shot; zero means straight ahead.
  bool operator==(const Input&) const = default;
};

struct PlayerInfo {
  PlayerId id = 0;
  std::string name;
  Colour colour;
  std::string car;  ///< The name of a spec in Level::specs.
  Role role = Role::kPlayer;
  bool autopilot = false;  ///< Driven inside the server.
  bool watching = false;   ///< Has no car in this round.
  TeamId team = 0;
  bool operator==(const PlayerInfo&) const = default;
};

/// One row of the scoreboard. Times are 0 until there is one.
struct Standing {
  PlayerId player = 0;
  std::uint32_t place = 0;  ///< From 1.
  std::uint32_t laps = 0;   ///< Whole laps done.
  std::int32_t score = 0;
  double last_lap_s = 0;
  double best_lap_s = 0;
  double finish_s = 0;  ///< From the start of the round to finishing, or to being wrecked.
  bool finished = false;
  bool out = false;
  /// When the present lap began, or 0. For people only, as is `next_checkpoint`.
  double lap_start_tick = 0;
  std::int32_t next_checkpoint = -1;  ///< Index into Level::checkpoints, or -1.
  /// In a race: how long after the leader this car passed its last timing point.
  float gap_s = 0;
  bool dnf = false;  ///< Quit, or did not finish in time.
  std::string name;  ///< Set only once the player has left, since the row outlasts them.
  bool operator==(const Standing&) const = default;
};

enum class Phase : std::uint8_t { kWaiting, kCountdown, kRunning, kResults };

struct Round {
  std::string mode;
  std::uint32_t number = 0;
  Phase phase = Phase::kRunning;
  std::uint64_t phase_start_tick = 0;
  std::uint64_t phase_end_tick = 0;  ///< 0 when no end is set.
  std::uint32_t laps = 0;            ///< To finish; 0 when laps do not end the round.
  std::string title;                 ///< Such as "Qualifying"; empty outside an event.
  bool operator==(const Round&) const = default;
};

/// A player's round trip to the server.
struct Ping {
  PlayerId player = 0;
  std::uint32_t ms = 0;
  bool operator==(const Ping&) const = default;
};

struct ChatLine {
  PlayerId from = 0;  ///< 0 is the server.
  std::string name;
  std::string text;
  TeamId team = 0;  ///< If set, only this team got the line.
  bool operator==(const ChatLine&) const = default;
};

/// A message of a game built on Pileup, in either direction.
struct GameMessage {
  std::string name;
  std::string data;  ///< Any bytes.
  bool operator==(const GameMessage&) const = default;
};

/// A value that a game attaches to a car or prop.
struct Field {
  std::string name;
  std::string value;  ///< Any bytes; empty removes the field.
  bool operator==(const Field&) const = default;
};

struct ScreenText {
  std::string slot;   ///< A text replaces the last one in its slot. "banner" is drawn large.
  std::string text;   ///< Plain text of kMaxChatBytes at most; empty clears the slot.
  float seconds = 0;  ///< 0: until it is replaced or the round ends.
  bool operator==(const ScreenText&) const = default;
};

/// A side in this round, and its row of the scoreboard.
struct Team {
  TeamId id = 0;
  std::string name;
  Colour colour;
  std::int32_t score = 0;
  std::uint32_t place = 0;  ///< From 1, by score. Teams that are level share a place.
  bool operator==(const Team&) const = default;
};

/// A place that is shown in the world and on the minimap: a pin or, with a radius, a zone.
struct Marker {
  std::string name;   ///< A marker replaces the last one of its name.
  Position position;  ///< Not used while it follows `body`.
  BodyId body;        ///< If set, the marker moves with this car or prop, and goes when it does.
  float radius = 0;   ///< In metres.
  Colour colour;
  std::string label;  ///< Plain text to draw beside it.
  bool operator==(const Marker&) const = default;
};

/// A question put to one player. It replaces the last one, and no options takes that away.
struct Choice {
  std::uint32_t id = 0;  ///< The answer names it, so that a late one is not taken for the next.
  std::string question;  ///< Plain text of kMaxChatBytes at most.
  std::vector<std::string> options;
  bool operator==(const Choice&) const = default;
};

/// A further page of the scoreboard, such as lap records or an event's points.
struct ScoreTable {
  std::string name;  ///< A table replaces the last one of its name.
  std::string title;
  std::vector<std::string> columns;            ///< Their headings. None takes the table away.
  std::vector<std::vector<std::string>> rows;  ///< A row may have fewer cells than columns.
  std::int32_t own_row = -1;                   ///< Index of the row to highlight, or -1.
  float seconds = 0;                           ///< For how much longer it is shown unasked.
  bool operator==(const ScoreTable&) const = default;
};

/// Each value that is set takes the place of the driver's.
struct ControlOverride {
  std::optional<float> throttle, steer, brake;
  std::optional<bool> handbrake;
  bool operator==(const ControlOverride&) const = default;
};

/// A steady push on a car. It follows from the tick and the driver's input alone, so a client that
/// hears of it before `from_tick` predicts it exactly.
struct Boost {
  std::string name;
  Vec3 acceleration;            ///< m/s², in the car's frame: +X is left, +Y up and +Z forward.
  bool world_axes = false;      ///< Along the world's axes instead, as for wind.
  std::uint32_t buttons = 0;    ///< If any are set, it acts only while one of them is held.
  std::uint64_t from_tick = 0;  ///< The first tick whose step it acts in.
  std::uint64_t end_tick = 0;   ///< The first that it no longer acts in; 0 is never.
  bool operator==(const Boost&) const = default;
};

/// The car that a prop has come off.
struct PartOrigin {
  CarId car;  ///< It may have gone since, as may `owner`.
  PlayerId owner = 0;
  std::uint32_t spec = 0;
  CarPart part = CarPart::kBonnet;
  bool operator==(const PartOrigin&) const = default;
};

/// Something drawn on a car, such as a flag. It has no mass, and hits nothing.
struct Cargo {
  std::string name;
  Vec3 size{0.5F, 0.5F, 0.5F};  ///< Of a box, or of the ellipsoid in it if `round`.
  Vec3 offset{0, 1.2F, 0};      ///< Of its middle from the centre of mass, in the car's frame.
  bool round = false;
  Colour colour;
  bool operator==(const Cargo&) const = default;
};

/// All that a mode has put on one car. It goes when the car does.
struct CarEffects {
  CarId car;
  ControlOverride controls;
  std::vector<Boost> boosts;
  std::vector<Cargo> cargo;

  bool empty() const { return *this == CarEffects{car}; }
  bool operator==(const CarEffects&) const = default;
};

/// Each throws InputError, whose message starts with the key and a colon.
void validate(const Team& team);
void validate(const Marker& marker);
void validate(const Choice& choice);
void validate(const ScoreTable& table);
void validate(const CarEffects& effects);

/// Overrides the controls of `car` and boosts it, for the step that makes `tick`. The server and a
/// client's prediction both call it after set_controls(), unless the rules hold the car.
void apply_effects(const CarEffects& effects, std::uint64_t tick, std::uint32_t buttons,
                   int tick_rate, Cars& cars, CarId car);

}  // namespace pileup
