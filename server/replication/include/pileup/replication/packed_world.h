#pragma once

#include <cstdint>
#include <vector>

#include "pileup/game/game.h"
#include "pileup/replication/packed_cars.h"

namespace pileup::replication {

/// The world at one tick, at the wire's precision. After pack(), any number of threads may use it.
/// A prop is packed when a view first asks for it.
class PackedWorld {
 public:
  struct PackedProp {
    std::uint64_t stamp = 0;
    std::uint32_t generation = 0;
    std::uint32_t ball_generation = 0;
    bool asleep = false;
    wire::PackedMotion motion;
    Vec3 spin;
    std::uint32_t part_generation = 0;
    PartOrigin origin;
    bool ball() const { return ball_generation == generation; }
    bool part() const { return part_generation == generation; }
  };

  explicit PackedWorld(const game::Game& game) : game_(game), packed_cars_(game) {}

  /// Call it after every step of the game.
  void begin();
  /// Call it next, if the tick has any snapshots.
  void pack(Workers& workers) { packed_cars_.pack(workers); }

  const Cars& cars() const { return game_.world().cars(); }
  const PackedCars& packed_cars() const { return packed_cars_; }
  std::uint64_t tick() const { return tick_; }
  int tick_rate() const { return tick_rate_; }
  std::size_t prop_indices() const { return packed_props_.size(); }

  /// Null if the prop has gone.
  const PackedProp* prop(PropId id);
  /// A car's hardest recent hit; null unless that came after the tick `since`.
  const Contact* impact_after(CarId id, std::uint64_t since) const {
    return hit_ticks_[id.index] > since ? &hits_[id.index] : nullptr;
  }

  /// Replaces `found` with the props that are awake within `radius` and, with `parts`, those that
  /// have come off cars, asleep or not.
  void awake_props(Position centre, float radius, bool parts, std::vector<PropId>& found) const;

 private:
  struct AwakeProp {
    std::uint64_t cell;
    PropId id;
    Position position;
    bool part;
  };

  void note_props();
  void note_hits();

  const game::Game& game_;
  std::uint64_t tick_ = 0;
  std::uint64_t stamp_ = 0;  ///< Even. A prop that has one more is being packed.
  int tick_rate_ = 60;
  PackedCars packed_cars_;
  std::vector<PackedProp> packed_props_;
  std::vector<Contact> hits_;
  std::vector<std::uint64_t> hit_ticks_;  ///< Kept apart, since few of those read have a hit.
  std::vector<AwakeProp> awake_;          ///< By cell.
};

}  // namespace pileup::replication
