// The states that snapshots are coded against. Both ends keep the same ones in the same way.
#pragma once

#include <cstdint>
#include <vector>

#include "pileup/physics/detail/prefetch.h"
#include "pileup/wire/bodies.h"

namespace pileup::wire {

enum class BodyKind : std::uint8_t { kCar, kProp };

/// What a snapshot said of one slot.
struct Baseline {
  PackedMotion motion;
  PackedControls controls;
  std::uint32_t tick = 0;  ///< The low bits.
  /// Only for the server: that of the traits that the client then had, or 1 for a sleeping prop.
  std::uint16_t version = 0;
  std::uint16_t slot = 0;
  std::uint16_t sequence = 0;
  BodyKind kind = BodyKind::kCar;
  bool fine = false;   ///< Only for the server: whether a car was sent at full precision.
  bool valid = false;  ///< False for a slot that was emptied.
};

class Baselines {
 public:
  /// Null if no acknowledged snapshot has filled the slot.
  const Baseline* find(BodyKind kind, std::uint16_t slot) const {
    const std::vector<Baseline>& table = kind == BodyKind::kCar ? cars_ : props_;
    return slot < table.size() && table[slot].valid ? &table[slot] : nullptr;
  }

  /// These start to fetch from memory what adopt() reads, and one slot's baseline.
  void prefetch() const { prefetch_all(pending_); }
  void prefetch(BodyKind kind, std::uint16_t slot) const {
    const std::vector<Baseline>& table = kind == BodyKind::kCar ? cars_ : props_;
    if (slot >= table.size()) return;
    __builtin_prefetch(&table[slot].motion);
    __builtin_prefetch(&table[slot].valid);
  }

  /// Keeps a state aside until its snapshot is acknowledged. Sequences must not fall.
  void record(const Baseline& state) { pending_.push_back(state); }
  /// The same for up to `count` states, to be filled in place. unrecord() takes back the unused.
  Baseline* record_many(std::size_t count) {
    pending_.resize(pending_.size() + count);
    return pending_.data() + pending_.size() - count;
  }
  void unrecord(std::size_t count) { pending_.resize(pending_.size() - count); }
  /// Adopts, in order, the states of the snapshots up to `newest`, apart from those that the bits
  /// of `earlier` (as in SnapshotAck) say were lost.
  void adopt(std::uint16_t newest, std::uint32_t earlier);
  void clear();

 private:
  std::vector<Baseline> cars_;
  std::vector<Baseline> props_;
  std::vector<Baseline> pending_;
};

}  // namespace pileup::wire
