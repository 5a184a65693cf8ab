// The unreliable message from client to server. Input T is used in the step that makes tick T.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pileup/base/match.h"

namespace pileup::wire {

inline constexpr std::size_t kMaxInputsPerMessage = 64;
/// Keeps 30 messages a second within 24 kbit/s.
inline constexpr std::size_t kInputMessageBytes = 56;
inline constexpr std::size_t kMaxInputMessageBytes = 1100;

/// An input at the wire's precision.
struct PackedInput {
  std::int8_t throttle = 0;  ///< In 127ths, as are `steer` and `brake`.
  std::int8_t steer = 0;
  std::uint8_t brake = 0;
  bool handbrake = false;
  std::uint32_t buttons = 0;
  std::array<std::int16_t, 3> aim{};  ///< In 2047ths.
  /// Spelt out, because comparing the arrays would call memcmp for every player and tick.
  bool operator==(const PackedInput& o) const {
    return ((throttle ^ o.throttle) | (steer ^ o.steer) | (brake ^ o.brake) | (aim[0] ^ o.aim[0]) |
            (aim[1] ^ o.aim[1]) | (aim[2] ^ o.aim[2])) == 0 &&
           handbrake == o.handbrake && buttons == o.buttons;
  }
};

/// Clamps to range. NaN counts as 0.
PackedInput pack(const Input& input);
Input unpack(const PackedInput& packed);
/// What the server will apply, and so what to predict with. Packing it gives the same again.
inline Input quantised(const Input& input) { return unpack(pack(input)); }

/// Which snapshots a client has decoded.
struct SnapshotAck {
  std::uint16_t newest = 0;
  std::uint32_t earlier = 0;  ///< Bit i stands for snapshot `newest - 1 - i`.
  bool operator==(const SnapshotAck&) const = default;
};

/// Replaces `message`. `inputs` are for consecutive ticks up to `newest_tick`, and may be none. The
/// oldest are left out to keep within kMaxInputsPerMessage and `max_bytes`.
void encode_inputs(std::optional<SnapshotAck> ack, std::uint64_t newest_tick,
                   std::span<const Input> inputs, std::string& message,
                   std::size_t max_bytes = kInputMessageBytes);

struct InputMessage {
  std::optional<SnapshotAck> ack;
  std::uint64_t newest_tick = 0;
  std::size_t count = 0;
  std::array<PackedInput, kMaxInputsPerMessage> inputs;  ///< Entry i is for `newest_tick - i`.
};

/// Only a tick's low 32 bits travel; it is taken as the one nearest to `now`. Returns false for a
/// message of a later version, which is to be skipped. Throws InputError for a malformed one.
bool decode_inputs(std::string_view bytes, std::uint64_t now, InputMessage& message);

}  // namespace pileup::wire
