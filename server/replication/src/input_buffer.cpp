#include "pileup/replication/input_buffer.h"

#include <algorithm>

namespace pileup::replication {

InputBuffer::InputBuffer(int tick_rate)
    : repeat_ticks_(static_cast<std::uint32_t>(kRepeatSeconds * tick_rate)) {}

void InputBuffer::receive(const wire::InputMessage& message, std::uint64_t next_tick) {
  const std::uint64_t used = last_tick_;
  for (std::size_t i = 0; i < message.count && i < message.newest_tick; ++i) {
    const std::uint64_t tick = message.newest_tick - i;
    const wire::PackedInput& input = message.inputs[i];
    if (tick <= used) return;
    if (tick >= next_tick + kTicks) continue;
    if (tick >= next_tick) {
      BufferedInput& entry = entries_[tick % kTicks];
      const auto low_bits = static_cast<std::uint32_t>(tick);
      if (!entry.filled || entry.tick != low_bits) entry = {low_bits, true, input};
      filled_to_ = std::max(filled_to_, tick);
      continue;
    }
    // Too late for its tick, but a better stand-in than an older one, and its presses still count.
    if (next_tick - tick > 4 * std::uint64_t{repeat_ticks_}) return;
    missed_buttons_ |= input.buttons;
    if (tick > last_tick_) {
      last_ = input;
      last_tick_ = tick;
      repeats_left_ = repeat_ticks_;
    }
  }
}

wire::PackedInput InputBuffer::take(std::uint64_t tick) {
  BufferedInput& entry = entries_[tick % kTicks];
  if (tick <= filled_to_ && entry.filled && entry.tick == static_cast<std::uint32_t>(tick)) {
    entry.filled = false;
    last_ = entry.input;
    last_tick_ = tick;
    repeats_left_ = repeat_ticks_;
  } else if (repeats_left_ > 0) {
    --repeats_left_;
  } else {
    last_ = kBraking;
  }
  wire::PackedInput input = last_;
  input.buttons |= missed_buttons_;
  missed_buttons_ = 0;
  return input;
}

}  // namespace pileup::replication
