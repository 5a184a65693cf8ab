#pragma once

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstdint>
#include <cstring>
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
  /// When a slot is next worth sending. Kept apart from the ids, since every snapshot reads all.
  struct Timing {
    static constexpr std::uint16_t kNever = 0xFFFF;

    std::uint16_t sent = 0;       ///< The low bits of the tick when it last was.
    std::uint16_t wait = kNever;  ///< It is due after more ticks than this.
  };

  /// Slots below `first` are only filled through put().
  explicit SlotTable(std::uint16_t first)
      : ids_(first), timings_(kTimingsPerRun), first_(first), first_free_(first) {}

  std::uint16_t size() const { return static_cast<std::uint16_t>(ids_.size()); }
  /// Null if the slot is free or being emptied.
  Id id(std::uint16_t slot) const { return ids_[slot]; }
  Timing& timing(std::uint16_t slot) { return timings_[slot]; }
  void note_sent(std::uint16_t slot, std::uint16_t now) {
    timings_[slot].sent = now;
    announced_[slot] = true;
  }
  /// Visits, by rising slot, those that will have waited too long at the tick `when`.
  template <class Visit>
  void for_each_due(std::uint16_t when, const Visit& visit) const {
    using Words = std::int32_t __attribute__((vector_size(16)));
    for (std::uint32_t first = 0; first < timings_.size(); first += kTimingsPerRun) {
      Words due{};
#pragma GCC unroll 4
      for (int i = 0; i < kTimingsPerRun; i += 4) {
        Words four;
        std::memcpy(&four, &timings_[first + i], sizeof four);
        const Words sent = four & 0xFFFF, wait = four >> 16 & 0xFFFF;
        due |= (((when - sent) & 0xFFFF) > wait) & Words{1, 2, 4, 8} << i;
      }
      for (auto bits = static_cast<unsigned>(due[0] | due[1] | due[2] | due[3]); bits != 0;
           bits &= bits - 1)
        visit(first + static_cast<std::uint32_t>(std::countr_zero(bits)));
    }
  }
  void prefetch() const { prefetch_all(timings_), prefetch_all(ids_); }

  /// Makes `hints` right for every body in the table.
  void write_hints(std::span<std::uint16_t> hints) const {
    for (std::uint16_t slot = 0; slot < size(); ++slot) {
      if (ids_[slot]) hints[ids_[slot].index] = slot;
    }
  }
  /// For a few bodies, this is quicker than writing all hints.
  std::optional<std::uint16_t> search(Id id) const {
    const auto found = std::find(ids_.begin(), ids_.end(), id);
    if (found == ids_.end()) return std::nullopt;
    return static_cast<std::uint16_t>(found - ids_.begin());
  }
  /// `hints` maps a body's index to its slot. It need not be cleared, so views can share it.
  std::optional<std::uint16_t> find(Id id, std::span<const std::uint16_t> hints) const {
    const std::uint16_t slot = hints[id.index];
    if (slot < size() && ids_[slot] == id) return slot;
    return std::nullopt;
  }

  /// Takes the lowest free slot, if there is one below `limit`.
  std::optional<std::uint16_t> add(Id id, std::size_t limit) {
    while (first_free_ < size() && (ids_[first_free_] || announced_[first_free_])) ++first_free_;
    if (first_free_ >= limit) return std::nullopt;
    if (first_free_ == size()) ids_.emplace_back();
    if (first_free_ == timings_.size()) timings_.resize(timings_.size() + kTimingsPerRun);
    ids_[first_free_] = id;
    return first_free_;
  }

  void drop(std::uint16_t slot) {
    ids_[slot] = {};
    timings_[slot] = {};
    if (announced_[slot]) {
      leaving_.push_back({slot});
    } else {
      release(slot);
    }
  }

  /// Fills a slot below `first`, and takes back any drop() of it.
  void put(std::uint16_t slot, Id id) {
    ids_[slot] = id;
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
  /// Timings come in runs of this many, which is more than any `first`.
  static constexpr int kTimingsPerRun = 16;
  /// Leaves room in a snapshot for the near cars, also when a whole view goes at once.
  static constexpr std::size_t kMostListed = 128;

  struct Leaving {
    std::uint16_t slot = 0;
    std::optional<std::uint16_t> listed_from;
  };

  void release(std::uint16_t slot) {
    announced_[slot] = false;
    if (slot >= first_) first_free_ = std::min(first_free_, slot);
  }

  std::vector<Id> ids_;
  std::vector<Timing> timings_;
  std::bitset<wire::kSlots> announced_;  ///< The client may know of a body here.
  std::vector<Leaving> leaving_;         ///< Oldest first.
  std::uint16_t first_;
  std::uint16_t first_free_;  ///< No slot from `first_` up to this is free.
};

}  // namespace pileup::replication
