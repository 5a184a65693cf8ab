#pragma once

#include <utility>

#include "pileup/wire/snapshot_encoder.h"
#include "snapshot_layout.h"

namespace pileup::wire {

/// The envelope, and the ends of all the lists.
inline constexpr std::size_t kClosingBytes = kEnvelopeBytes + 2;

/// Writes the lists of one snapshot, and records what they said.
class ListWriter {
 public:
  ListWriter(BitWriter out, Baselines& baselines, int tick_rate, std::uint64_t tick,
             std::uint16_t sequence, bool damage)
      : out_(out),
        baselines_(baselines),
        motions_(tick_rate, tick),
        tick_(static_cast<std::uint32_t>(tick)),
        sequence_(sequence),
        damage_(damage) {}

  /// It is in kernels.cpp, as is bodies().
  void own_car(const OwnCar& own);
  void write_own_car(const OwnCar& own) {
    BitWriter out = out_;
    layout::code_own_car(out, own);
    out_ = out;
  }

  void gone(BodyKind kind, std::span<const std::uint16_t> slots) {
    int previous = -1;
    for (const std::uint16_t slot : slots) {
      out_.number(static_cast<std::uint32_t>(slot - previous), 0);
      previous = slot;
      baselines_.record({.slot = slot, .sequence = sequence_, .kind = kind});
    }
    out_.number(0, 0);
  }

  /// All the lists that follow those of what has gone.
  void bodies(SnapshotPlan& plan, std::size_t budget);

  void cars(std::span<CarEntry> entries, bool near, bool spins, std::size_t budget) {
    list(entries, BodyKind::kCar, budget,
         [&](BitWriter& out, const CarEntry& entry, Baseline& state) {
           const PackedCar& car = *entry.car;
           const Baseline* base = baselines_.find(BodyKind::kCar, entry.slot);
           const bool traits = !base || base->version != entry.version;
           const bool wobble = entry.fine && car.wobble.points != 0;
           if (layout::present(out, traits || wobble || entry.fine != near)) {
             out.flag(entry.fine);
             out.flag(wobble);
             out.flag(traits);
             if (traits)
               aside(out, [&](BitWriter& to) { layout::code_traits(to, *entry.traits, damage_); });
             if (wobble) aside(out, [&](BitWriter& to) { layout::code_wobble(to, car.wobble); });
           }
           state.version = entry.version;
           state.fine = entry.fine;
           state.controls = entry.fine ? car.controls : PackedControls{};
           motion(out, car.motion, entry.fine, base, state.motion);
           if (entry.fine) {
             layout::code_controls(out, car.controls, base ? base->controls : PackedControls{});
           }
           if (spins) layout::code_spin(out, car.spin);
         });
  }

  void props(std::span<PropEntry> entries, std::size_t budget) {
    list(entries, BodyKind::kProp, budget,
         [&](BitWriter& out, const PropEntry& entry, Baseline& state) {
           const Baseline* base = baselines_.find(BodyKind::kProp, entry.slot);
           if (!base) {
             aside(out, [&](BitWriter& to) { layout::code_id(to, entry.id, kMaxProps); });
             out.flag(entry.ball);
             if (damage_ && layout::present(out, entry.origin != nullptr))
               aside(out, [&](BitWriter& to) { layout::code_origin(to, *entry.origin); });
           }
           out.flag(entry.fine);
           out.flag(entry.asleep);
           state.version = entry.asleep ? 1 : 0;
           motion(out, entry.motion, entry.fine, base, state.motion);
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
    call(write, copy);
    out = copy;
  }
  template <class Write>
  [[gnu::noinline]] static void call(const Write& write, BitWriter& out) {
    write(out);
  }

  [[gnu::always_inline]] void motion(BitWriter& out, const PackedMotion& exact, bool fine,
                                     const Baseline* base, PackedMotion& sent) {
    if (fine) {
      motions_.code<true>(out, exact, base);
      sent = exact;
    } else {
      sent = coarsened(exact);
      motions_.code<false>(out, std::as_const(sent), base);
    }
  }

  template <class Entry, class Write>
  void list(std::span<Entry> entries, BodyKind kind, std::size_t budget, const Write& write) {
    Baseline* state = baselines_.record_many(entries.size());
    std::size_t unused = entries.size();
    BitWriter out = out_;
    int previous = -1;
    for (Entry& entry : entries) {
      const BitWriter before = out;
      const auto anchor = motions_.anchor();
      out.number(static_cast<std::uint32_t>(entry.slot - previous), layout::kSlotOrder);
      write(out, entry, *state);
      if (out.bytes() + kClosingBytes > budget) {
        out = before;
        motions_.set_anchor(anchor);
        break;
      }
      entry.sent = state->valid = true;
      previous = state->slot = entry.slot;
      state->tick = tick_;
      state->sequence = sequence_;
      state->kind = kind;
      ++state;
      --unused;
    }
    baselines_.unrecord(unused);
    out.number(0, layout::kSlotOrder);
    out_ = out;
  }

  BitWriter out_;
  Baselines& baselines_;
  layout::MotionCoder motions_;
  std::uint32_t tick_;
  std::uint16_t sequence_;
  bool damage_;
};

}  // namespace pileup::wire
