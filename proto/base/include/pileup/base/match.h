// The words that the game, the wire, replays and clients share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pileup/physics/car.h"
#include "pileup/physics/level.h"

namespace pileup {

/// Counts up from 1 and is not reused while the server runs. 0 is nobody.
using PlayerId = std::uint32_t;

inline constexpr std::size_t kMaxNameBytes = 32;
inline constexpr std::size_t kMaxChatBytes = 240;
/// For the name of a GameMessage, a Field or a ScreenText's slot.
inline constexpr std::size_t kMaxLabelBytes = 32;
inline constexpr std::size_t kMaxGameMessageBytes = 1024;
inline constexpr std::size_t kMaxFieldBytes = 240;
inline constexpr std::size_t kMaxFieldsPerBody = 16;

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
  std::string car;  ///< The name of a kind in Level::specs.
  Role role = Role::kPlayer;
  bool autopilot = false;  ///< Driven inside the server.
  bool watching = false;   ///< Has no car in this round.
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
  bool operator==(const Round&) const = default;
};

struct ChatLine {
  PlayerId from = 0;  ///< 0 is the server.
  std::string name;
  std::string text;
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

}  // namespace pileup
