#pragma once

#include <array>
#include <cstdint>

#include "pileup/wire/inputs.h"

namespace pileup::replication {

/// One player's inputs, each waiting for its tick. However they are sent, a tick gets exactly one.
class InputBuffer {
 public:
  /// Inputs for later ticks than this many ahead are ignored.
  static constexpr std::uint64_t kTicks = 256;
  /// How long the last input stands in for missing ones, before the car brakes.
  static constexpr double kRepeatSeconds = 0.25;
  static constexpr wire::PackedInput kBraking{0, 0, 127};

  explicit InputBuffer(int tick_rate);

  /// `next_tick` is the first that has not been taken. The first input for a tick stands.
  void receive(const wire::InputMessage& message, std::uint64_t next_tick);
  /// Call it once for each tick, in order.
  wire::PackedInput take(std::uint64_t tick);
  /// Starts to fetch what those two need at `tick`, with no wait for any of it.
  void prefetch(std::uint64_t tick) const {
    __builtin_prefetch(this);
    __builtin_prefetch(&entries_[tick % kTicks]);
  }

 private:
  struct BufferedInput {
    std::uint32_t tick = 0;  ///< The low bits.
    bool filled = false;
    wire::PackedInput input;
  };

  std::uint32_t repeat_ticks_;
  std::uint32_t repeats_left_ = 0;
  std::uint32_t missed_buttons_ = 0;
  std::uint64_t last_tick_ = 0;  ///< Of `last_`.
  std::uint64_t filled_to_ = 0;  ///< The newest tick that has an entry.
  wire::PackedInput last_ = kBraking;
  std::array<BufferedInput, kTicks> entries_{};
};

}  // namespace pileup::replication
