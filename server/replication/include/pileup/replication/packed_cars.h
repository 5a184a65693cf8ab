#pragma once

#include <cstdint>
#include <vector>

#include "pileup/game/game.h"
#include "pileup/replication/car_map.h"
#include "pileup/wire/packer.h"

namespace pileup::replication {

/// Every car at one tick, at the wire's precision.
class PackedCars {
 public:
  /// All but a wobble is in its first cache line.
  struct alignas(64) Car {
    std::uint16_t version = 0;  ///< Of its traits.
    std::uint16_t blows = 0;    ///< How many of the last versions only added damage.
    wire::PackedCar packed;
  };

  explicit PackedCars(const game::Game& game) : game_(game) {}

  /// Call it after every step of the game.
  void note_events();
  void pack(Workers& workers);

  std::size_t indices() const { return cars_.size(); }
  CarId id(std::uint32_t index) const { return {index, generations_[index]}; }
  /// Null if the car has gone.
  const Car* find(CarId id) const {
    return id && id.index < cars_.size() && generations_[id.index] == id.generation
               ? &cars_[id.index]
               : nullptr;
  }
  const wire::CarTraits& traits(CarId id) const { return traits_[id.index]; }
  void prefetch(std::uint32_t index) const { __builtin_prefetch(&cars_[index]); }
  const CarMap& map() const { return map_; }

 private:
  struct PackedBlock {
    wire::ShapeRows shapes;
    /// As in CarRows, when each car's traits were last read.
    std::array<std::uint32_t, kBlockCars> revisions{};
    bool stale = true;  ///< The game has changed some car's traits.
  };

  void resize(std::size_t blocks);
  void prefetch_block(std::size_t index) const;
  void pack_block(std::size_t index);
  /// False if the change is left for later.
  bool read_traits(CarId id);

  const game::Game& game_;
  std::vector<PackedBlock> blocks_;
  /// 0 where there is no car. Kept apart, since a search reads many ids and few cars.
  std::vector<std::uint32_t> generations_;
  std::vector<Car> cars_;
  std::vector<wire::CarTraits> traits_;
  struct TraitTiming {
    std::uint64_t changed = 0, next_look = 0;  ///< Ticks.
  };
  std::vector<TraitTiming> timings_;
  std::vector<CarMap::PlacedCar> places_;
  CarMap map_;
  bool retuned_ = false;
};

}  // namespace pileup::replication
