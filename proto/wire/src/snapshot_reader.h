#pragma once

#include <bitset>

#include "pileup/wire/snapshot.h"
#include "snapshot_layout.h"

namespace pileup::wire {

inline constexpr std::uint64_t kLatestTick = std::uint64_t{1} << 52;  // Exact as a double.

[[noreturn, gnu::noinline]] inline void bad_snapshot(const char* fault) {
  throw InputError(std::string("a snapshot ") + fault);
}

/// Calls `read(slot)` for each entry of a list.
template <class Read>
void for_each_slot(BitReader& in, int order, const Read& read) {
  for (std::uint64_t next = 0;;) {
    std::uint32_t step = 0;
    in.number(step, order);
    if (step == 0) return;
    next += step;
    if (next > kSlots) bad_snapshot("names a slot past the last");
    read(static_cast<std::uint16_t>(next - 1));
  }
}

inline void check_own_car(const OwnCar& own) {
  const auto within = [](const CarPoints& vectors, float limit) {
    return std::ranges::all_of(vectors, [&](Vec3 vector) { return length(vector) <= limit; });
  };
  const Controls& controls = own.controls;
  if (!in_world(own.state.position) || !within(own.state.points, 1000) ||
      !within(own.state.velocities, 10 * kMaxCarSpeed) || std::abs(controls.throttle) > 1 ||
      std::abs(controls.steer) > 1 || controls.brake < 0 || controls.brake > 1) {
    bad_snapshot("has an impossible car");
  }
}

/// A SnapshotDecoder's state for one world.
class SnapshotReader {
 public:
  SnapshotReader(int tick_rate, bool damage, std::uint32_t world)
      : tick_rate_(tick_rate), damage_(damage), world_(world) {}

  SnapshotReader for_world(std::uint32_t world) const { return {tick_rate_, damage_, world}; }

  bool decode(std::string_view body, Snapshot& snapshot) {
    BitReader in(body);
    if (!read_place_in_stream(in, snapshot)) return false;
    const bool spins = read_header_and_own_car(in, snapshot);
    state_.tick = static_cast<std::uint32_t>(snapshot.header.tick);
    state_.sequence = snapshot.sequence;
    layout::MotionCoder motions(tick_rate_, snapshot.header.tick);
    read_gone(in, snapshot);
    snapshot.cars.clear();
    listed_.reset();
    read_cars(in, motions, true, spins, snapshot);
    snapshot.impacts.clear();
    while (layout::present(in, false)) {
      if (snapshot.impacts.size() == kMaxImpacts) bad_snapshot("has too many impacts");
      layout::code_impact(in, snapshot.impacts.emplace_back(), motions);
    }
    read_props(in, motions, snapshot);
    read_cars(in, motions, false, false, snapshot);

    // Only now does the table of cars hold still.
    for (CarUpdate& car : snapshot.cars) car.traits = &cars_[car.slot];
    if (snapshot.own) {
      if (snapshot.cars.empty() || snapshot.cars[0].slot != kOwnSlot) {
        bad_snapshot(kOwnCarUnlisted);
      }
      snapshot.own->state.dents = cars_[kOwnSlot].dents;
      snapshot.own->state.crush = cars_[kOwnSlot].crush;
    }
    return true;
  }

  bool skim(std::string_view body, Snapshot& snapshot) {
    BitReader in(body);
    if (!read_place_in_stream(in, snapshot)) return false;
    read_header_and_own_car(in, snapshot);
    snapshot.cars.clear(), snapshot.cars_gone.clear(), snapshot.impacts.clear();
    snapshot.props.clear(), snapshot.props_gone.clear();
    if (!snapshot.own) return true;

    for (int list = 0; list < 2; ++list) for_each_slot(in, 0, [](std::uint16_t) {});
    std::uint32_t step = 0;
    in.number(step, layout::kSlotOrder);
    if (step != kOwnSlot + 1) bad_snapshot(kOwnCarUnlisted);
    cars_.resize(kOwnSlot + 1);
    CarUpdate& car = snapshot.cars.emplace_back();
    read_preamble(in, kOwnSlot, true, car, snapshot);
    const CarState& state = snapshot.own->state;
    car.traits = &cars_[kOwnSlot];
    car.pose = {state.position, car_rotation(state.points)};
    for (const Vec3 velocity : state.velocities) car.velocity += velocity / 8;
    return true;
  }

  std::optional<SnapshotAck> ack() const {
    if (!ack_) return std::nullopt;
    // The server has no more use for the baseline and what came before; all ones is shortest.
    const auto open = static_cast<std::uint16_t>(ack_->newest - base_ - 1);
    return SnapshotAck{ack_->newest, ack_->earlier | 0xFFFFFFFF << open};
  }

  void read_each_car(BitReader& in, layout::MotionCoder& motions, bool near, bool spins,
                     Snapshot& snapshot) {
    std::size_t start = in.position();
    for_each_slot(in, layout::kSlotOrder, [&](std::uint16_t slot) {
      if (slot >= cars_.size()) cars_.resize(slot + std::size_t{1});
      if (listed_[slot]) bad_snapshot("lists a car twice");
      CarUpdate& car = snapshot.cars.emplace_back();
      read_preamble(in, slot, near, car, snapshot);
      listed_[slot] = true;

      const Baseline* base = baselines_.find(BodyKind::kCar, slot);
      read_motion(in, motions, car.fine, base, car.pose, car.velocity);
      state_.controls = {};
      if (car.fine) {
        layout::code_controls(in, state_.controls, base ? base->controls : PackedControls{});
        car.controls = unpack(state_.controls);
      }
      if (spins) layout::code_spin(in, car.spin);
      record(BodyKind::kCar, slot, true);
      if (slot == kOwnSlot) snapshot.own_bits += in.position() - start;
      start = in.position();
    });
  }

 private:
  static constexpr const char* kOwnCarUnlisted =
      "has the state of an own car that it does not list";

  struct PropInView {
    PropId id;
    bool ball = false;
    std::optional<PartOrigin> origin;
  };
  struct Received {
    std::optional<std::uint16_t> sequence;
    std::uint64_t tick = 0;
  };

  /// Reads the sequence, baseline and tick, and brings the baselines to where the server has them.
  bool read_place_in_stream(BitReader& in, Snapshot& snapshot) {
    std::uint16_t& sequence = snapshot.sequence;
    std::uint32_t between = 0;
    in.bits(sequence, 16);
    in.number(between, 0);
    if (between >= kBaselineWindow) bad_snapshot("has too old a baseline");
    const auto base = static_cast<std::uint16_t>(sequence - between - 1);
    const int advance = ack_ ? static_cast<std::int16_t>(sequence - ack_->newest) : 64;
    if (advance <= 0) return false;

    SnapshotHeader& header = snapshot.header = {};
    const bool fresh = layout::present(in, false);
    if (fresh) {
      std::uint32_t high = 0, low = 0;
      in.number(header.world, 2);
      in.number(high, 0);
      in.bits(low, 32);
      if (header.world != world_) return false;
      header.tick = std::uint64_t{high} << 32 | low;
      if (!fresh_ || base != base_) baselines_.clear();
    } else {
      if (!ack_) return false;  // Left over from the world before.
      const Received& known = received_[base % received_.size()];
      if (known.sequence != base || static_cast<std::int16_t>(base - base_) < 0) {
        bad_snapshot("has a baseline that was never acknowledged");
      }
      std::uint32_t ticks = 0;
      in.number(ticks, 2);
      header.world = world_;
      header.tick = known.tick + ticks;
      baselines_.adopt(base, 0xFFFFFFFF);
    }
    if (header.tick > kLatestTick || header.tick < tick_) bad_snapshot("has an impossible tick");

    tick_ = header.tick;
    fresh_ = fresh;
    base_ = base;
    received_[sequence % received_.size()] = {sequence, tick_};
    const std::uint64_t earlier =
        advance > 32 ? 0 : (std::uint64_t{ack_->earlier} << 1 | 1) << (advance - 1);
    ack_ = {sequence, static_cast<std::uint32_t>(earlier)};
    return true;
  }

  /// Returns whether near cars carry their spin.
  static bool read_header_and_own_car(BitReader& in, Snapshot& snapshot) {
    layout::code_header(in, snapshot.header);
    const bool spins = layout::present(in, false);
    const bool own = layout::present(in, false);
    const std::size_t own_start = in.position();
    snapshot.own.reset();
    if (own) {
      layout::code_own_car(in, snapshot.own.emplace());
      check_own_car(*snapshot.own);
    }
    snapshot.own_bits = in.position() - own_start;
    return spins;
  }

  /// What a car's entry has before its motion.
  void read_preamble(BitReader& in, std::uint16_t slot, bool near, CarUpdate& car,
                     Snapshot& snapshot) {
    car.slot = slot;
    car.near = car.fine = near;
    if (layout::present(in, false)) {
      in.flag(car.fine);
      const bool wobble = layout::present(in, false);
      in.flag(car.traits_sent);
      if (car.traits_sent) read_traits(in, car, snapshot);
      if (wobble) layout::code_wobble(in, car.wobble);
    }
    if (!car.traits_sent && !in_view_[slot]) bad_snapshot("moves a car that is not in view");
    in_view_[slot] = true;
  }

  void read_gone(BitReader& in, Snapshot& snapshot) {
    snapshot.cars_gone.clear();
    snapshot.props_gone.clear();
    for_each_slot(in, 0, [&](std::uint16_t slot) {
      record(BodyKind::kCar, slot, false);
      if (!in_view_[slot]) return;
      snapshot.cars_gone.push_back({slot, cars_[slot].id});
      in_view_[slot] = false;
    });
    for_each_slot(in, 0, [&](std::uint16_t slot) {
      record(BodyKind::kProp, slot, false);
      if (slot >= props_.size() || !props_[slot].id) return;
      snapshot.props_gone.push_back({slot, props_[slot].id});
      props_[slot] = {};
    });
  }

  /// In kernels.cpp: read_each_car(), in the best instructions at hand.
  void read_cars(BitReader& in, layout::MotionCoder& motions, bool near, bool spins,
                 Snapshot& snapshot);

  [[gnu::noinline]] void read_traits(BitReader& in, CarUpdate& car, Snapshot& snapshot) {
    CarTraits traits;
    layout::code_traits(in, traits, damage_);
    CarTraits& known = cars_[car.slot];
    car.entered = !in_view_[car.slot] || known.id != traits.id;
    if (car.entered && in_view_[car.slot]) snapshot.cars_gone.push_back({car.slot, known.id});
    known = traits;
  }

  void read_props(BitReader& in, layout::MotionCoder& motions, Snapshot& snapshot) {
    snapshot.props.clear();
    for_each_slot(in, layout::kSlotOrder, [&](std::uint16_t slot) {
      if (slot >= props_.size()) props_.resize(slot + std::size_t{1});
      PropInView& known = props_[slot];
      PropUpdate& prop = snapshot.props.emplace_back();
      const Baseline* base = baselines_.find(BodyKind::kProp, slot);
      if (!base) {
        const PropId before = known.id;
        layout::code_id(in, known.id, kMaxProps);
        in.flag(known.ball);
        known.origin.reset();
        if (damage_ && layout::present(in, false)) layout::code_origin(in, known.origin.emplace());
        prop.entered = known.id != before;
        if (prop.entered && before) snapshot.props_gone.push_back({slot, before});
      }
      if (!known.id) bad_snapshot("moves a prop that is not in view");
      prop.slot = slot;
      prop.id = known.id;
      prop.ball = known.ball;
      prop.origin = known.origin;
      const bool fine = layout::present(in, false);
      in.flag(prop.asleep);
      read_motion(in, motions, fine, base, prop.state.pose, prop.state.velocity);
      if (fine && !prop.asleep) layout::code_spin(in, prop.state.spin);
      record(BodyKind::kProp, slot, true);
    });
  }

  void read_motion(BitReader& in, layout::MotionCoder& motions, bool fine, const Baseline* base,
                   Pose& pose, Vec3& velocity) {
    if (fine) {
      motions.code<true>(in, state_.motion, base);
    } else {
      motions.code<false>(in, state_.motion, base);
    }
    pose = {position_of(state_.motion), rotation_of(state_.motion)};
    velocity = velocity_of(state_.motion);
  }

  void record(BodyKind kind, std::uint16_t slot, bool valid) {
    state_.kind = kind;
    state_.slot = slot;
    state_.valid = valid;
    baselines_.record(state_);
  }

  int tick_rate_;
  bool damage_;
  std::uint32_t world_;
  Baselines baselines_;
  Baseline state_;
  std::vector<CarTraits> cars_;
  std::bitset<kSlots> in_view_;
  std::bitset<kSlots> listed_;  ///< In this snapshot.
  std::vector<PropInView> props_;

  std::optional<SnapshotAck> ack_;
  std::uint64_t tick_ = 0;
  std::uint16_t base_ = 0;
  bool fresh_ = false;
  std::array<Received, std::size_t{2} * kBaselineWindow> received_{};
};

}  // namespace pileup::wire
