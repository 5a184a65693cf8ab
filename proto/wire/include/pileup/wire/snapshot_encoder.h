#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "pileup/wire/baselines.h"
#include "pileup/wire/snapshot.h"

namespace pileup::wire {

struct CarEntry {
  std::uint16_t slot = 0;
  std::uint16_t version = 0;  ///< Changes whenever `traits` does.
  bool fine = true;
  bool sent = false;  ///< Set by the encoder: whether it fitted.
  const PackedCar* car = nullptr;
  const CarTraits* traits = nullptr;
};

struct PropEntry {
  std::uint16_t slot = 0;
  PropId id;
  bool ball = false;
  bool asleep = false;
  bool fine = true;
  bool sent = false;  ///< Set by the encoder.
  PackedMotion motion;
  Vec3 spin;
  const PartOrigin* origin = nullptr;
};

/// What a snapshot should hold. Every list is by rising slot.
struct SnapshotPlan {
  SnapshotHeader header;
  const OwnCar* own = nullptr;  ///< Needs kOwnSlot in `near_cars`.
  bool spins = false;           ///< Whether near cars carry their spin.
  bool damage = false;          ///< Whether the client has kCapabilityDamage.
  /// List a slot in every snapshot until one of them is acknowledged, and only then reuse it.
  std::span<const std::uint16_t> cars_gone;
  std::span<const std::uint16_t> props_gone;
  std::span<CarEntry> near_cars;  ///< These may take the snapshot up to kMaxSnapshotBytes.
  std::span<PropEntry> props;     ///< These and the rest go in while they fit within `budget`.
  std::span<const Contact> impacts;
  std::span<CarEntry> far_cars;
  std::size_t budget = kMaxSnapshotBytes;
};

/// Has room for one entry to overrun before it is taken back.
using SnapshotBuffer = std::array<char, kMaxSnapshotBytes + 1024>;

/// What an acknowledgement told that was not yet known.
struct AckNews {
  int received = 0;
  int lost = 0;
  std::uint64_t tick = 0;  ///< Of the newest snapshot received.
};

/// One for each connection. It allocates only when the view, or the round trip, grows.
class SnapshotEncoder {
 public:
  explicit SnapshotEncoder(int tick_rate, std::uint16_t first_sequence = 0);

  /// The message lies in `buffer`.
  std::string_view encode(SnapshotPlan& plan, SnapshotBuffer& buffer);
  /// Ignores one that is old, or names a snapshot that was not sent.
  std::optional<AckNews> acknowledge(SnapshotAck ack);
  /// Forgets every baseline, as for a new world.
  void restart();

  /// Brings them up to date. That waits until now, so that a snapshot visits their memory once.
  const Baselines& baselines() {
    if (unadopted_) baselines_.adopt(unadopted_->newest, unadopted_->earlier);
    unadopted_.reset();
    return baselines_;
  }
  void prefetch() const { baselines_.prefetch(); }
  std::uint16_t next_sequence() const { return next_; }
  /// Whether this snapshot or a later one was acknowledged. It must be among the last 32,768.
  bool acknowledged(std::uint16_t sequence) const {
    return !fresh_ && static_cast<std::int16_t>(base_ - sequence) >= 0;
  }

 private:
  Baselines baselines_;
  int tick_rate_;
  std::uint16_t next_;
  std::uint16_t base_;  ///< The newest acknowledged or, while fresh, the last before the restart.
  bool fresh_ = true;
  std::optional<SnapshotAck> unadopted_;
  std::uint64_t base_tick_ = 0;
  std::array<std::uint64_t, kBaselineWindow> ticks_{};  ///< By sequence.
};

}  // namespace pileup::wire
