#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "pileup/replication/packed_world.h"
#include "pileup/replication/slot_table.h"
#include "pileup/wire/snapshot_encoder.h"

namespace pileup::replication {

/// This many closest cars are in every snapshot, at full precision.
inline constexpr std::size_t kNearCars = 16;
/// What is within this many metres is in view, as far as the slots go.
inline constexpr float kViewRadius = 300;

/// A car or prop that has waited long enough to be sent again.
struct DueBody {
  float rank = 0;
  std::uint32_t index = 0;
};

/// What a view needs only while it makes a snapshot. One for each thread.
struct SnapshotScratch {
  std::vector<std::uint16_t> car_hints, prop_hints, cars_gone, props_gone;
  std::vector<CarMap::NearCar> found_cars;
  std::vector<PropId> found_props;
  std::vector<DueBody> due;
  std::vector<wire::CarEntry> near_cars, far_cars;
  std::vector<wire::PropEntry> props;
  std::vector<Contact> impacts;
  wire::SnapshotBuffer buffer;
};

struct SnapshotRequest {
  wire::SnapshotHeader header;
  CarId own;       ///< Null while watching.
  CarId followed;  ///< The car to look at, if not `own`. Without either, `place`.
  Position place;
  bool predicts = false;
  bool impacts = false;
  bool damage = false;
  std::size_t budget = wire::kMaxSnapshotBytes;
};

/// What one client is shown of the world. Its work grows with what is around it, and not with the
/// size of the world.
class InterestSet {
 public:
  explicit InterestSet(int tick_rate) : encoder_(tick_rate) {}

  /// Chooses and encodes a snapshot, which lies in `scratch`.
  std::string_view snapshot(PackedWorld& packed, const SnapshotRequest& request,
                            SnapshotScratch& scratch);
  std::optional<wire::AckNews> acknowledge(wire::SnapshotAck ack) {
    return encoder_.acknowledge(ack);
  }
  /// Empties the view without a word to the client, for a new world.
  void restart();
  /// Starts to fetch from memory what snapshot() reads first.
  void prefetch() const {
    encoder_.prefetch();
    cars_.prefetch();
  }

 private:
  class SnapshotBuilder;

  wire::SnapshotEncoder encoder_;
  SlotTable<CarId> cars_{wire::kOwnSlot + 1};
  SlotTable<PropId> props_{0};
  std::array<std::uint16_t, kNearCars> near_slots_{};  ///< Of the last snapshot.
  std::uint16_t own_version_ = 0;  ///< Rises with a new car too, since all of them use one slot.
  std::uint16_t own_traits_ = 0;
  float near_radius_ = 30;  ///< Where the last search found enough.
  float car_radius_ = kViewRadius;
  float entry_bytes_ = 8;  ///< A running guess, for bodies that are not near.
  std::uint64_t last_tick_ = 0;
  std::uint64_t next_survey_ = 0;
  Position surveyed_at_;
};

}  // namespace pileup::replication
