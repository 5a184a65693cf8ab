// The reliable messages of a session, as plain data. docs/protocol.md gives their order and bytes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pileup/base/match.h"
#include "pileup/physics/joints.h"
#include "pileup/wire/level_codec.h"

namespace pileup::wire {

/// Rises only for a change that an older peer cannot skip. Anything else is a capability.
inline constexpr std::uint32_t kProtocolVersion = 1;
inline constexpr std::uint32_t kOldestProtocolVersion = 1;

// Capabilities: a client asks for some, and the server grants those that it knows.
/// Snapshots carry the own car's restorable state, and the spin of near cars.
inline constexpr std::uint64_t kCapabilityPrediction = 1U << 0;
/// Every player's PlayerInfo and Standing. Without it, only the client's own.
inline constexpr std::uint64_t kCapabilityRoster = 1U << 1;
/// Snapshots carry the hits of near cars.
inline constexpr std::uint64_t kCapabilityImpacts = 1U << 2;
/// Snapshots carry each car's crush, and the parts that have come off.
inline constexpr std::uint64_t kCapabilityDamage = 1U << 3;
inline constexpr std::uint64_t kAllCapabilities = (1U << 4) - 1;

inline constexpr std::size_t kMaxClientMessageBytes = 4096;
inline constexpr std::size_t kMaxServerMessageBytes = 512 << 10;
inline constexpr std::size_t kMaxEventsPerMessage = 4096;
inline constexpr std::size_t kMaxPasswordBytes = 256;
inline constexpr std::size_t kMaxTicketBytes = 1024;
inline constexpr std::size_t kMaxServerNameBytes = 64;
inline constexpr std::size_t kMaxLevelPieceBytes = 64 << 10;

/// Comes first, and once.
struct Hello {
  std::uint32_t version = kProtocolVersion;  ///< The newest that the client speaks.
  std::uint32_t oldest_version = kOldestProtocolVersion;
  std::uint64_t capabilities = 0;
  std::uint32_t physics_version = 0;  ///< Prediction is granted only if it is the server's.
  std::string name;
  std::optional<Colour> colour;
  std::string car;
  bool spectator = false;
  std::string password;
  std::string ticket;
  std::uint32_t snapshot_rate = 0;  ///< The most wanted in a second; 0 is the server's rate.
  bool operator==(const Hello&) const = default;
};

/// Asks for the LevelPieces of the level last offered. One for any other level is ignored.
struct LevelRequest {
  LevelHash hash{};
  std::uint64_t offset = 0;
  bool operator==(const LevelRequest&) const = default;
};

/// Answers every WorldStart, once the client has its level. Snapshots and state follow.
struct Ready {
  std::uint32_t world = 0;
  bool operator==(const Ready&) const = default;
};

/// Chat or, if it starts with "/", a command.
struct Say {
  std::string text;
  bool operator==(const Say&) const = default;
};

/// Changes what is set.
struct Choose {
  std::optional<std::string> name;
  std::optional<Colour> colour;
  std::optional<std::string> car;
  std::optional<bool> spectator;
  bool operator==(const Choose&) const = default;
};

/// Where to look while without a car: at `place`, or else at `player`, or else at the leader.
struct Focus {
  PlayerId player = 0;
  std::optional<Position> place;
  bool operator==(const Focus&) const = default;
};

/// From an admin: retunes the spec that has this name.
struct Tune {
  CarSpec spec;
  bool operator==(const Tune&) const = default;
};

struct Answer {
  std::uint32_t choice = 0;  ///< Choice::id.
  std::uint32_t option = 0;  ///< Below kMaxChoiceOptions, but the choice may have fewer.
  bool operator==(const Answer&) const = default;
};

/// std::monostate is a message from a later version, to be skipped.
using ClientMessage = std::variant<std::monostate, Hello, LevelRequest, Ready, Say, Choose, Focus,
                                   Tune, GameMessage, Answer>;

/// Accepts a Hello. A refusal, a kick or a redirect ends the connection with a transport::Reason
/// instead; the text of Reason::kRedirected is the other server's "HOST:PORT".
struct Welcome {
  std::uint32_t version = kProtocolVersion;
  std::uint64_t capabilities = 0;
  std::uint32_t physics_version = 0;
  std::string server_name;
  std::uint32_t tick_rate = 60;
  std::uint32_t snapshot_rate = 20;  ///< The most that this client gets.
  float grace_s = 0;                 ///< How long a player who drops out is kept.
  bool operator==(const Welcome&) const = default;
};

/// Follows Welcome, and begins each round. Forget all but the roster, call
/// SnapshotDecoder::start_world(), and answer Ready.
struct WorldStart {
  std::uint32_t world = 0;
  std::uint64_t tick = 0;  ///< When this was sent. Ticks run on from world to world.
  std::string level_name;
  LevelHash level_hash{};
  std::uint64_t level_bytes = 0;  ///< At most kMaxPackedLevelBytes.
  bool operator==(const WorldStart&) const = default;
};

/// Of the level of the last WorldStart, which ends any download before it.
struct LevelPiece {
  std::uint64_t offset = 0;
  std::string data;
  bool operator==(const LevelPiece&) const = default;
};

/// Answers the first Ready: the player is in the game.
struct Joined {
  PlayerId player = 0;
  Role role = Role::kPlayer;
  bool resumed = false;  ///< The server still had the car and score of this key.
  bool operator==(const Joined&) const = default;
};

/// Removes the player's standing too. It may name a player that the client never heard of.
struct PlayerLeft {
  PlayerId player = 0;
  bool operator==(const PlayerLeft&) const = default;
};

/// In Phase::kResults: every standing that this client gets has now arrived.
struct ResultsComplete {
  std::uint32_t round = 0;
  bool operator==(const ResultsComplete&) const = default;
};

struct SpecChange {
  std::uint32_t index = 0;  ///< Below kMaxCarSpecs. May be past the level's own specs.
  CarSpec spec;
  bool operator==(const SpecChange&) const = default;
};

struct FieldUpdate {
  BodyId body;
  Field field;
  bool operator==(const FieldUpdate&) const = default;
};

/// A prop of the mode's, in place of any with the same index. Balls and cars' parts come
/// only in snapshots.
struct PropAdded {
  PropId id;
  LevelProp prop;
  std::optional<PartOrigin> origin;  ///< Only in replays.
  bool operator==(const PropAdded&) const = default;
};

/// Removes whichever prop, balls aside, has this index and this or an older generation.
struct PropRemoved {
  PropId id;
  bool operator==(const PropRemoved&) const = default;
};

/// Where a prop came to rest or, now and then, where a moving one is. Of this and a snapshot, the
/// later tick holds. It never comes before the prop's PropAdded.
struct PropPose {
  PropId id;
  std::uint64_t tick = 0;
  Pose pose;
  bool asleep = false;
  bool operator==(const PropPose&) const = default;
};

/// The whole of a joint that is new or has changed, in place of any with the same index.
struct JointUpdate {
  JointId id;
  bool removed = false;  ///< Then the rest is unset.
  bool broken = false;
  JointDef def;
  std::array<JointEnd, 2> ends{};
  bool operator==(const JointUpdate&) const = default;
};

/// About once a second, and less often to a client that asks for few snapshots.
struct ServerLoad {
  float tick_p50_ms = 0;  ///< Over the last ten seconds, as is the next.
  float tick_p99_ms = 0;
  std::uint64_t late_ticks = 0;  ///< Since the server started.
  std::vector<float> tick_ms;    ///< Each tick of the last second or so, within 2%.
  bool operator==(const ServerLoad&) const = default;
};

inline constexpr std::size_t kMaxPings = 32;

/// Of the people at the top of the scoreboard, in place of the last.
struct Pings {
  std::vector<Ping> rows;
  bool operator==(const Pings&) const = default;
};

struct MarkerRemoved {
  std::string name;
  bool operator==(const MarkerRemoved&) const = default;
};

/// Only in replays: a client has it from snapshots.
struct CarCrush {
  CarId car;
  Crush crush;
  bool operator==(const CarCrush&) const = default;
};

/// PlayerInfo and Standing add or replace one player's row; a Standing with place 0 removes it.
/// Rows arrive as bandwidth allows, so places may repeat for a while.
using ServerEvent =
    std::variant<Welcome, WorldStart, LevelPiece, Joined, Round, PlayerInfo, PlayerLeft, Standing,
                 ResultsComplete, ChatLine, ScreenText, GameMessage, SpecChange, FieldUpdate,
                 PropAdded, PropRemoved, PropPose, JointUpdate, ServerLoad, Team, Marker,
                 MarkerRemoved, CarEffects, Choice, ScoreTable, Pings, CarCrush>;

std::string encode(const ClientMessage& message);
/// Appends to a message of the server's. Such messages joined end to end are one too.
void append(const ServerEvent& event, std::string& message);

/// Both check every size, number, index and text against its limit, and throw InputError.
ClientMessage decode_client_message(std::string_view bytes);
/// Leaves out the events of later versions.
std::vector<ServerEvent> decode_server_message(std::string_view bytes);

}  // namespace pileup::wire
