#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "pileup/wire/snapshot_encoder.h"

namespace pileup::replication {

/// Which car, or which prop, each slot of one client's view holds. A slot is reused only once the
/// client has acknowledged that its last holder left.
template <class Id>
class SlotTable {
 public:
  struct Slot {
    Id id;                   ///< Null if the slot is free or being emptied.
    std::uint32_t sent = 0;  ///< The low bits of the tick when it last was.
    /// Updates deserved in a tick. Times the wait, this is its priority: 1 is due.
    float rate = 0;
    bool announced = false;  ///< The client may know of a body here.
  };

  /// Slots below `first` are only filled through operator[].
  explicit SlotTable(std::uint16_t first) : slots_(first), first_(first), first_free_(first) {}

  std::uint16_t size() const { return static_cast<std::uint16_t>(slots_.size()); }
  const std::vector<Slot>& slots() const { return slots_; }
  Slot& operator[](std::uint16_t slot) { return slots_[slot]; }

  /// `hints` maps a body's index to its slot. It need not be cleared, so views can share it.
  std::optional<std::uint16_t> find(Id id, std::span<const std::uint16_t> hints) const {
    const std::uint16_t slot = hints[id.index];
    if (slot < slots_.size() && slots_[slot].id == id) return slot;
    return std::nullopt;
  }

  /// Takes the lowest free slot, if there is one below `limit`.
  std::optional<std::uint16_t> add(Id id, std::size_t limit) {
    while (first_free_ < slots_.size() && !free(slots_[first_free_])) ++first_free_;
    if (first_free_ >= limit) return std::nullopt;
    if (first_free_ == slots_.size()) slots_.emplace_back();
    slots_[first_free_] = {id};
    return first_free_;
  }

  void drop(std::uint16_t slot) {
    slots_[slot].id = {};
    slots_[slot].rate = 0;
    if (slots_[slot].announced) {
      leaving_.push_back({slot});
    } else {
      release(slot);
    }
  }

  /// Takes back a drop(), for a slot that is filled through operator[].
  void keep(std::uint16_t slot) {
    std::erase_if(leaving_, [&](const Leaving& leaving) { return leaving.slot == slot; });
  }

  /// Replaces `gone` with the slots to list in the encoder's next snapshot.
  void list_gone(const wire::SnapshotEncoder& encoder, std::vector<std::uint16_t>& gone) {
    gone.clear();
    std::erase_if(leaving_, [&](const Leaving& leaving) {
      const bool heard = leaving.listed_from && encoder.acknowledged(*leaving.listed_from);
      if (heard) release(leaving.slot);
      return heard;
    });
    for (Leaving& leaving : std::span(leaving_).first(std::min(leaving_.size(), kMostListed))) {
      if (!leaving.listed_from) leaving.listed_from = encoder.next_sequence();
      gone.push_back(leaving.slot);
    }
    std::ranges::sort(gone);
  }

 private:
  /// Leaves room in a snapshot for the near cars, also when a whole view goes at once.
  static constexpr std::size_t kMostListed = 128;

  struct Leaving {
    std::uint16_t slot = 0;
    std::optional<std::uint16_t> listed_from;
  };

  static bool free(const Slot& slot) { return !slot.id && !slot.announced; }

  void release(std::uint16_t slot) {
    slots_[slot] = {};
    if (slot >= first_) first_free_ = std::min(first_free_, slot);
  }

  std::vector<Slot> slots_;
  std::vector<Leaving> leaving_;  ///< Oldest first.
  std::uint16_t first_;
  std::uint16_t first_free_;  ///< No slot from `first_` up to this is free.
};

}  // namespace pileup::replication
