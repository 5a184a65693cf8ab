// The parts of a snapshot, each written once for both a BitWriter and a BitReader.
// docs/protocol.md says the same in words; neither may change.
#pragma once

#include "bits.h"
#include "pileup/physics/cars.h"
#include "pileup/physics/detail/crush_map.h"
#include "pileup/physics/props.h"
#include "pileup/wire/baselines.h"
#include "pileup/wire/snapshot.h"

namespace pileup::wire::layout {

/// Of the step from one slot to the next in a list. A step of 0 ends the list.
inline constexpr int kSlotOrder = 2;
inline constexpr std::uint32_t kOldestAge = 1023;

struct MotionOrders {
  std::uint8_t level_velocity, vertical_velocity, level_position, vertical_position, heading, tilt;
};

/// By coarse or fine, then by the age of the baseline. The first of each is for no baseline.
inline constexpr std::array<std::array<MotionOrders, 7>, 2> kMotionOrders{{
    {{{5, 0, 11, 6, 7, 0},
      {0, 0, 0, 0, 0, 0},
      {0, 0, 0, 0, 0, 0},
      {0, 0, 0, 0, 0, 0},
      {1, 0, 1, 0, 1, 0},
      {2, 0, 1, 0, 2, 0},
      {2, 0, 2, 0, 2, 0}}},
    {{{9, 3, 12, 7, 11, 4},
      {1, 0, 0, 0, 1, 0},
      {2, 0, 0, 0, 2, 0},
      {3, 1, 1, 0, 3, 1},
      {4, 2, 2, 1, 4, 2},
      {5, 2, 3, 2, 5, 3},
      {5, 2, 4, 2, 6, 3}}},
}};

/// Codes the motions of one snapshot.
class MotionCoder {
 public:
  MotionCoder(int tick_rate, std::uint64_t tick)
      : tick_(static_cast<std::uint32_t>(tick)),
        sixtieths_(60 * 256 / static_cast<std::uint32_t>(tick_rate)),
        travel_(65536 * kPositionsPerMetre / (2 * kVelocitiesPerMetre) / tick_rate) {}

  /// The position of the last body, from which one with no baseline counts.
  const std::array<std::int32_t, 3>& anchor() const { return unknown_.position; }
  void set_anchor(const std::array<std::int32_t, 3>& position) { unknown_.position = position; }

  template <bool kFine, class Stream, class Packed>
  [[gnu::always_inline]] void code(Stream& stream, Packed& motion, const Baseline* baseline) {
    constexpr int kShift = kFine ? 0 : kCoarseShift;
    const PackedMotion& base = baseline ? baseline->motion : unknown_;
    const std::uint32_t age = baseline ? std::min(tick_ - baseline->tick, kOldestAge) : 0;
    const std::size_t row = baseline ? std::bit_width(std::min(age * sixtieths_ >> 8, 63U) | 1) : 0;
    const MotionOrders orders = kMotionOrders[kFine][row];
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
      code_value<kShift>(stream, motion.velocity[axis], base.velocity[axis], 32'000,
                         axis == 1 ? orders.vertical_velocity : orders.level_velocity);
      // Expect the mean of the two velocities to have held in between.
      const std::int64_t sum = base.velocity[axis] + motion.velocity[axis];
      const auto travelled = static_cast<std::int32_t>((sum * age * travel_ + 32768) >> 16);
      code_value<kShift>(stream, motion.position[axis], base.position[axis] + travelled,
                         static_cast<std::int32_t>(kWorldLimit) * kPositionsPerMetre,
                         axis == 1 ? orders.vertical_position : orders.level_position);
      code_angle<kShift>(stream, motion.angles[axis], base.angles[axis],
                         axis == 0 ? orders.heading : orders.tilt);
    }
    unknown_.position = motion.position;
  }

 private:
  template <int kShift>
  static std::int32_t in_steps(std::int32_t value) {
    return (value + (1 << kShift >> 1)) >> kShift;
  }

  template <int kShift, class Stream, class Value>
  [[gnu::always_inline]] static void code_value(Stream& stream, Value& value, std::int32_t expected,
                                                std::int32_t limit, int order) {
    std::int32_t steps = value >> kShift;
    stream.offset(steps, in_steps<kShift>(expected), order);
    if constexpr (Stream::kReads) {
      if (steps > limit >> kShift || steps < -(limit >> kShift)) BitReader::out_of_range();
      value = static_cast<Value>(steps << kShift);
    }
  }

  template <int kShift, class Stream, class Value>
  [[gnu::always_inline]] static void code_angle(Stream& stream, Value& angle, std::int32_t expected,
                                                int order) {
    constexpr std::int32_t kTurn = kAnglesPerTurn >> kShift;
    const std::int32_t from = in_steps<kShift>(expected);
    auto turn = static_cast<std::int16_t>((((angle >> kShift) - from + kTurn / 2) & (kTurn - 1)) -
                                          kTurn / 2);
    stream.offset(turn, 0, order);
    if constexpr (Stream::kReads) {
      angle = static_cast<Value>(((from + turn) & (kTurn - 1)) << kShift);
    }
  }

  PackedMotion unknown_;
  std::uint32_t tick_;
  std::uint32_t sixtieths_;  ///< Of a second in a tick, times 256.
  std::int64_t travel_;      ///< Positions a tick for each step in a sum of two velocities, << 16.
};

/// Codes whether something is there, and returns that.
template <class Stream>
[[gnu::always_inline]] inline bool present(Stream& stream, bool there) {
  stream.flag(there);
  return there;
}

template <class Stream, class Vector>
void code_vector(Stream& stream, Vector& vector, int steps, int order) {
  stream.scaled(vector.x, steps, order);
  stream.scaled(vector.y, steps, order);
  stream.scaled(vector.z, steps, order);
}

template <class Stream, class Vector>
void code_spin(Stream& stream, Vector& spin) {
  code_vector(stream, spin, kSpinsPerRadian, 3);
  if constexpr (Stream::kReads) {
    if (length(spin) > kMaxPropSpin) spin = normalised(spin) * kMaxPropSpin;
  }
}

template <class Stream, class Id>
void code_id(Stream& stream, Id& id, std::size_t limit) {
  stream.number(id.index, 8);
  stream.number(id.generation, 1);
  if constexpr (Stream::kReads) {
    if (id.index >= limit || id.generation == 0) BitReader::out_of_range();
  }
}

template <class Stream, class Packed>
[[gnu::always_inline]] inline void code_controls(Stream& stream, Packed& controls,
                                                 PackedControls base) {
  if constexpr (Stream::kReads) controls = base;
  stream.offset(controls.steer, base.steer, 0);
  if (!present(stream, controls.throttle != base.throttle || controls.brake != base.brake ||
                           controls.handbrake != base.handbrake)) {
    return;
  }
  stream.offset(controls.throttle, base.throttle, 1);
  stream.offset(controls.brake, base.brake, 0);
  stream.flag(controls.handbrake);
}

template <class Stream, class Offsets>
void code_wobble(Stream& stream, Offsets& wobble) {
  stream.bits(wobble.points, 8);
  for (std::size_t i = 0; i < 8; ++i) {
    if ((wobble.points >> i & 1) == 0) continue;
    for (auto& part : wobble.offsets[i]) stream.offset(part, 0, 1);
  }
}

template <class Stream, class Map>
void code_crush(Stream& stream, Map& crush) {
  if (!present(stream, crush != Crush{})) return;
  for (const CrushFace& face : kCrushFaces) {
    const auto depths = std::span(crush.depths).subspan(face.first, face.count());
    if (!present(stream, std::ranges::max(depths) != 0)) continue;
    int before = 0;
    for (auto& depth : depths) {
      stream.offset(depth, before, 3);
      before = depth;
    }
  }
  stream.bits(crush.hanging, kCarParts);
  stream.bits(crush.lost, kCarParts);
}

template <class Stream, class Origin>
void code_origin(Stream& stream, Origin& origin) {
  code_id(stream, origin.car, kMaxCars);
  stream.number(origin.owner, 8);
  stream.number(origin.spec, 0);
  auto part = static_cast<std::uint32_t>(origin.part);
  stream.bits(part, 4);
  if constexpr (Stream::kReads) {
    if (part >= kCarParts || origin.spec >= kMaxCarSpecs) BitReader::out_of_range();
    origin.part = static_cast<CarPart>(part);
  }
}

/// A reader's `traits` start out as the default.
template <class Stream, class Traits>
void code_traits(Stream& stream, Traits& traits, bool damage) {
  code_id(stream, traits.id, kMaxCars);
  stream.number(traits.owner, 8);
  stream.number(traits.spec, 0);
  stream.number(traits.resets, 0);
  stream.flag(traits.ghost);
  stream.flag(traits.pulling);
  if (present(stream, traits.filter != Filter{})) {
    stream.bits(traits.filter.self, 32);
    stream.bits(traits.filter.target, 32);
  }
  if (present(stream, static_cast<bool>(traits.selected)))
    code_id(stream, traits.selected, kMaxProps);
  stream.scaled(traits.damage, 255, 3);
  for (auto& dent : traits.dents) {
    if (present(stream, dent != Vec3{})) code_vector(stream, dent, kDentsPerMetre, 5);
    if (Stream::kReads && length(dent) > 32) BitReader::out_of_range();
  }
  if (damage) code_crush(stream, traits.crush);
  if (Stream::kReads && (traits.spec >= kMaxCarSpecs || traits.damage < 0 || traits.damage > 1)) {
    BitReader::out_of_range();
  }
}

/// What follows the sequence, baseline and tick.
template <class Stream, class Header>
void code_header(Stream& stream, Header& header) {
  stream.number(header.interval, 2);
  stream.flag(header.held);
  if (!present(stream, header.input.has_value())) return;
  InputAck input = header.input.value_or(InputAck{});
  constexpr std::int64_t kFarthest = 1 << 30;
  auto ahead = static_cast<std::int32_t>(
      std::clamp(static_cast<std::int64_t>(input.tick - header.tick), -kFarthest, kFarthest));
  stream.offset(ahead, 0, 2);
  stream.offset(input.lead_ms, 0, 6);
  if constexpr (Stream::kReads) {
    input.tick = header.tick + static_cast<std::uint64_t>(std::int64_t{ahead});
    header.input = input;
  }
}

/// Leaves out the dents and the crush, which the car's traits have.
template <class Stream, class Own>
void code_own_car(Stream& stream, Own& own) {
  constexpr int kPointSteps = 4096, kVelocitySteps = 512;
  for (auto* coordinate : {&own.state.position.x, &own.state.position.y, &own.state.position.z}) {
    std::int32_t metres = rounded(*coordinate, kWorldLimit);
    auto rest = static_cast<float>(std::clamp(*coordinate - metres, -1.0, 1.0));
    stream.offset(metres, 0, 10);
    stream.scaled(rest, 2 * kPointSteps, 12);
    if constexpr (Stream::kReads) *coordinate = metres + double{rest};
  }
  for (auto& point : own.state.points) code_vector(stream, point, kPointSteps, 14);
  // Whole metres a second, so that rounding it adds no error to the points' own.
  const Vec3 first = own.state.velocities[0];
  Vec3 common{static_cast<float>(rounded(first.x, 1e4)), static_cast<float>(rounded(first.y, 1e4)),
              static_cast<float>(rounded(first.z, 1e4))};
  code_vector(stream, common, 1, 4);
  for (auto& velocity : own.state.velocities) {
    Vec3 rest = velocity - common;
    code_vector(stream, rest, kVelocitySteps, 8);
    if constexpr (Stream::kReads) velocity = common + rest;
  }
  stream.scaled(own.controls.throttle, 127, 7);
  stream.scaled(own.controls.steer, 127, 5);
  stream.scaled(own.controls.brake, 127, 0);
  stream.flag(own.controls.handbrake);
}

template <class Stream, class Body>
void code_body(Stream& stream, Body& body) {
  if (present(stream, static_cast<bool>(body.car))) {
    code_id(stream, body.car, kMaxCars);
  } else if (present(stream, static_cast<bool>(body.prop))) {
    code_id(stream, body.prop, kMaxProps);
  }
}

template <class Stream, class Impact>
void code_impact(Stream& stream, Impact& impact, const MotionCoder& motions) {
  code_body(stream, impact.a);
  code_body(stream, impact.b);
  const Position anchor = position_of({motions.anchor(), {}, {}});
  Vec3 offset = impact.position - anchor;
  code_vector(stream, offset, 16, 8);
  code_vector(stream, impact.normal, 7, 2);
  stream.scaled(impact.speed, 4, 4);
  if constexpr (Stream::kReads) {
    impact.position = anchor + offset;
    impact.normal = normalised(impact.normal);
    impact.speed = std::clamp(impact.speed, 0.0F, 2 * kMaxPropSpeed);
  }
}

}  // namespace pileup::wire::layout
