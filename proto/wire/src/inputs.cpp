#include "pileup/wire/inputs.h"

#include "bits.h"

namespace pileup::wire {
namespace {

constexpr int kPedalSteps = 127;
constexpr int kAimSteps = 2047;
constexpr std::uint32_t kNoneLost = 0xFFFFFFFF;

/// Codes an input against the one a tick later.
template <class Stream, class Packed>
void code_input(Stream& stream, Packed& input, const PackedInput& later) {
  if constexpr (Stream::kReads) input = later;
  bool changed = !Stream::kReads && input != later;
  stream.flag(changed);
  if (!changed) return;
  stream.offset(input.throttle, later.throttle, 0);
  stream.offset(input.steer, later.steer, 2);
  stream.offset(input.brake, later.brake, 0);
  bool more = false;
  if constexpr (!Stream::kReads) {
    more = input.handbrake != later.handbrake || input.buttons != later.buttons ||
           input.aim != later.aim;
  }
  stream.flag(more);
  if (!more) return;
  stream.flag(input.handbrake);
  stream.number(input.buttons, 1);
  for (std::size_t axis = 0; axis < 3; ++axis) stream.offset(input.aim[axis], later.aim[axis], 2);
}

bool within_range(const PackedInput& input) {
  return input.throttle >= -kPedalSteps && input.steer >= -kPedalSteps &&
         input.brake <= kPedalSteps &&
         std::ranges::all_of(input.aim, [](int part) { return std::abs(part) <= kAimSteps; });
}

}  // namespace

PackedInput pack(const Input& input) {
  const auto pedal = [](float value) { return rounded(double{value} * kPedalSteps, kPedalSteps); };
  PackedInput packed{static_cast<std::int8_t>(pedal(input.controls.throttle)),
                     static_cast<std::int8_t>(pedal(input.controls.steer)),
                     static_cast<std::uint8_t>(std::max(0, pedal(input.controls.brake))),
                     input.controls.handbrake, input.buttons};
  // Scaling by the longest part, not the length, leaves an aim that was packed before as it is.
  const Vec3 aim = input.aim;
  const double longest = std::max({std::abs(aim.x), std::abs(aim.y), std::abs(aim.z)});
  if (is_finite(aim) && longest > 0) {
    const auto part = [&](float value) {
      return static_cast<std::int16_t>(rounded(value / longest * kAimSteps, kAimSteps));
    };
    packed.aim = {part(aim.x), part(aim.y), part(aim.z)};
  }
  return packed;
}

Input unpack(const PackedInput& packed) {
  const auto pedal = [](int steps) { return static_cast<float>(steps) / kPedalSteps; };
  const Vec3 aim{static_cast<float>(packed.aim[0]), static_cast<float>(packed.aim[1]),
                 static_cast<float>(packed.aim[2])};
  return {{pedal(packed.throttle), pedal(packed.steer), pedal(packed.brake), packed.handbrake},
          packed.buttons,
          normalised(aim, {})};
}

void encode_inputs(std::optional<SnapshotAck> ack, std::uint64_t newest_tick,
                   std::span<const Input> inputs, std::string& message, std::size_t max_bytes) {
  constexpr std::size_t kFramingBytes = kEnvelopeBytes + 1;  // With the bit that ends the list.
  std::array<char, kMaxInputMessageBytes + 64> buffer;
  char* const body = buffer.data() + kEnvelopeBytes;
  BitWriter out(body);
  out.flag(ack.has_value());
  if (ack) {
    out.bits(ack->newest, 16);
    out.flag(ack->earlier != kNoneLost);
    if (ack->earlier != kNoneLost) out.bits(ack->earlier, 32);
  }
  out.bits(newest_tick & 0xFFFFFFFF, 32);
  PackedInput later;
  for (std::size_t i = 0; i < std::min(inputs.size(), kMaxInputsPerMessage); ++i) {
    const BitWriter before = out;
    const PackedInput input = pack(inputs[inputs.size() - 1 - i]);
    out.flag(true);
    code_input(out, input, later);
    if (i > 0 && out.bytes() + kFramingBytes > std::min(max_bytes, kMaxInputMessageBytes)) {
      out = before;
      break;
    }
    later = input;
  }
  out.flag(false);
  message.assign(close_envelope(body, out.finish()));
}

bool decode_inputs(std::string_view bytes, std::uint64_t now, InputMessage& message) {
  const std::optional<std::string_view> body = open_envelope(bytes);
  if (!body) return false;
  BitReader in(*body);
  const auto next_flag = [&] {
    bool set = false;
    in.flag(set);
    return set;
  };
  message.ack.reset();
  if (next_flag()) {
    SnapshotAck& ack = message.ack.emplace(SnapshotAck{0, kNoneLost});
    in.bits(ack.newest, 16);
    if (next_flag()) in.bits(ack.earlier, 32);
  }
  std::uint32_t low_bits = 0;
  in.bits(low_bits, 32);
  const auto ahead = static_cast<std::int32_t>(low_bits - static_cast<std::uint32_t>(now));
  const auto behind = static_cast<std::uint64_t>(-std::int64_t{ahead});
  message.newest_tick = ahead < 0 && behind > now ? 0 : now - behind;

  PackedInput later;
  for (message.count = 0; next_flag(); ++message.count) {
    if (message.count == kMaxInputsPerMessage) throw InputError("a message has too many inputs");
    PackedInput& input = message.inputs[message.count];
    code_input(in, input, later);
    if (!within_range(input)) BitReader::out_of_range();
    later = input;
  }
  return true;
}

}  // namespace pileup::wire
