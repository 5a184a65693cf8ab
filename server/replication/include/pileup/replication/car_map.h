#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace pileup::replication {

/// Where all cars are at one tick, sorted so that a search reads a few runs of memory.
class CarMap {
 public:
  using Place = std::array<std::int32_t, 3>;  ///< In the wire's steps.

  struct PlacedCar {
    Place place{};
    std::uint32_t index = kEmpty;
  };
  struct NearCar {
    float distance_squared = 0;  ///< In square metres.
    std::uint32_t index = 0;
  };
  /// The index of an entry that is left out.
  static constexpr std::uint32_t kEmpty = 0xFFFFFFFF;

  void build(std::span<const PlacedCar> cars);
  /// The cars within `radius` metres, in a repeatable order. They lie in `room`.
  std::span<NearCar> near(const Place& centre, float radius, std::vector<NearCar>& room) const;

 private:
  std::uint32_t cell_of(const Place& place) const;

  /// The grid is this many cells square, a power of two, and repeats beyond its edges.
  std::uint32_t side_ = 0;
  std::vector<std::uint32_t> starts_;  ///< Of each cell's entries, and then their end.
  std::vector<PlacedCar> entries_;
};

}  // namespace pileup::replication
