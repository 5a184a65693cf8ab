#include "pileup/wire/snapshot_encoder.h"

#include "snapshot_layout.h"

namespace pileup::wire {
namespace {

/// The envelope, and the ends of all the lists.
constexpr std::size_t kClosingBytes = kEnvelopeBytes + 2;

/// Writes the lists of one snapshot, and records what they said.
class ListWriter {
 public:
  ListWriter(BitWriter out, Baselines& baselines, int tick_rate, std::uint64_t tick,
             std::uint16_t sequence)
      : out_(out), baselines_(baselines), motions_(tick_rate, tick) {
    state_.tick = static_cast<std::uint32_t>(tick);
    state_.sequence = sequence;
  }

  void gone(BodyKind kind, std::span<const std::uint16_t> slots) {
    state_.kind = kind;
    state_.valid = false;
    int previous = -1;
    for (const std::uint16_t slot : slots) {
      out_.number(static_cast<std::uint32_t>(slot - previous), 0);
      previous = state_.slot = slot;
      baselines_.record(state_);
    }
    out_.number(0, 0);
  }

  void cars(std::span<CarEntry> entries, bool near, bool spins, std::size_t budget) {
    list(entries, BodyKind::kCar, budget, [&](BitWriter& out, const CarEntry& entry) {
      const PackedCar& car = *entry.car;
      const Baseline* base = baselines_.find(BodyKind::kCar, entry.slot);
      const bool traits = !base || base->version != entry.version;
      const bool wobble = entry.fine && car.wobble.points != 0;
      if (layout::present(out, traits || wobble || entry.fine != near)) {
        out.flag(entry.fine);
        out.flag(wobble);
        out.flag(traits);
        if (traits) aside(out, [&](BitWriter& to) { layout::code_traits(to, *entry.traits); });
        if (wobble) aside(out, [&](BitWriter& to) { layout::code_wobble(to, car.wobble); });
      }
      state_.version = entry.version;
      state_.controls = entry.fine ? car.controls : PackedControls{};
      motion(out, car.motion, entry.fine, base);
      if (entry.fine) {
        layout::code_controls(out, car.controls, base ? base->controls : PackedControls{});
      }
      if (spins) aside(out, [&](BitWriter& to) { layout::code_spin(to, entry.spin); });
    });
  }

  void props(std::span<PropEntry> entries, std::size_t budget) {
    list(entries, BodyKind::kProp, budget, [&](BitWriter& out, const PropEntry& entry) {
      const Baseline* base = baselines_.find(BodyKind::kProp, entry.slot);
      if (!base) {
        layout::code_id(out, entry.id, kMaxProps);
        out.flag(entry.ball);
      }
      out.flag(entry.fine);
      out.flag(entry.asleep);
      state_.version = entry.asleep ? 1 : 0;
      motion(out, entry.motion, entry.fine, base);
      if (entry.fine && !entry.asleep) layout::code_spin(out, entry.spin);
    });
  }

  void impacts(std::span<const Contact> hits, std::size_t budget) {
    for (const Contact& hit : hits.first(std::min(hits.size(), kMaxImpacts))) {
      BitWriter out = out_;
      out.flag(true);
      layout::code_impact(out, hit, motions_);
      if (out.bytes() + kClosingBytes > budget) break;
      out_ = out;
    }
    out_.flag(false);
  }

  std::size_t finish() { return out_.finish(); }

 private:
  /// Rare parts write through a copy, so that the common path keeps its writer in registers.
  template <class Write>
  [[gnu::always_inline]] static void aside(BitWriter& out, const Write& write) {
    BitWriter copy = out;
    write(copy);
    out = copy;
  }

  [[gnu::always_inline]] void motion(BitWriter& out, const PackedMotion& exact, bool fine,
                                     const Baseline* base) {
    const PackedMotion sent = fine ? exact : coarsened(exact);
    if (fine) {
      motions_.code<true>(out, sent, base);
    } else {
      motions_.code<false>(out, sent, base);
    }
    state_.motion = sent;
  }

  template <class Entry, class Write>
  void list(std::span<Entry> entries, BodyKind kind, std::size_t budget, const Write& write) {
    state_.kind = kind;
    state_.valid = true;
    int previous = -1;
    for (Entry& entry : entries) {
      BitWriter out = out_;
      const layout::MotionCoder before = motions_;
      out.number(static_cast<std::uint32_t>(entry.slot - previous), layout::kSlotOrder);
      write(out, entry);
      if (out.bytes() + kClosingBytes > budget) {
        motions_ = before;
        break;
      }
      out_ = out;
      entry.sent = true;
      previous = state_.slot = entry.slot;
      baselines_.record(state_);
    }
    out_.number(0, layout::kSlotOrder);
  }

  BitWriter out_;
  Baselines& baselines_;
  layout::MotionCoder motions_;
  Baseline state_;
};

}  // namespace

SnapshotEncoder::SnapshotEncoder(int tick_rate, std::uint16_t first_sequence)
    : tick_rate_(tick_rate),
      next_(first_sequence),
      base_(static_cast<std::uint16_t>(first_sequence - 1)) {}

std::string_view SnapshotEncoder::encode(SnapshotPlan& plan, SnapshotBuffer& buffer) {
  if (static_cast<std::uint16_t>(next_ - base_) > kBaselineWindow) restart();
  const std::uint16_t sequence = next_++;
  const SnapshotHeader& header = plan.header;
  ticks_[sequence % ticks_.size()] = header.tick;

  char* const body = buffer.data() + kEnvelopeBytes;
  BitWriter out(body);
  out.bits(sequence, 16);
  out.number(static_cast<std::uint16_t>(sequence - base_ - 1), 0);
  if (layout::present(out, fresh_)) {
    out.number(header.world, 2);
    out.number(static_cast<std::uint32_t>(header.tick >> 32), 0);
    out.bits(header.tick & 0xFFFFFFFF, 32);
  } else {
    out.number(static_cast<std::uint32_t>(header.tick - base_tick_), 2);
  }
  layout::code_header(out, header);
  out.flag(plan.spins);
  if (layout::present(out, plan.own != nullptr)) layout::code_own_car(out, *plan.own);

  const std::size_t budget = std::min(plan.budget, kMaxSnapshotBytes);
  ListWriter lists(out, baselines_, tick_rate_, header.tick, sequence);
  lists.gone(BodyKind::kCar, plan.cars_gone);
  lists.gone(BodyKind::kProp, plan.props_gone);
  lists.cars(plan.near_cars, true, plan.spins, kMaxSnapshotBytes);
  lists.impacts(plan.impacts, budget);
  lists.props(plan.props, budget);
  lists.cars(plan.far_cars, false, false, budget);
  return close_envelope(body, lists.finish());
}

std::optional<AckNews> SnapshotEncoder::acknowledge(SnapshotAck ack) {
  const auto advance = static_cast<std::uint16_t>(ack.newest - base_);
  if (advance == 0 || advance >= static_cast<std::uint16_t>(next_ - base_)) return std::nullopt;
  baselines_.adopt(ack.newest, ack.earlier);
  base_ = ack.newest;
  base_tick_ = ticks_[base_ % ticks_.size()];
  fresh_ = false;
  const int received = 1 + std::popcount(ack.earlier & ((1U << (advance - 1)) - 1));
  return AckNews{received, advance - received, base_tick_};
}

void SnapshotEncoder::restart() {
  baselines_.clear();
  base_ = static_cast<std::uint16_t>(next_ - 1);
  fresh_ = true;
}

}  // namespace pileup::wire
