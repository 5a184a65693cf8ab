#include "pileup/replication/car_map.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "pileup/wire/bodies.h"

namespace pileup::replication {
namespace {

constexpr int kCellShift = 12;  ///< About 20 m.
constexpr std::uint32_t kLeastSide = 8;
constexpr double kLeastCellsPerCar = 2;

}  // namespace

std::uint32_t CarMap::cell_of(const Place& place) const {
  const auto line = [&](std::int32_t at) {
    return static_cast<std::uint32_t>(at >> kCellShift) & (side_ - 1);
  };
  return line(place[2]) * side_ + line(place[0]);
}

void CarMap::build(std::span<const PlacedCar> cars) {
  const double wanted = std::sqrt(kLeastCellsPerCar * static_cast<double>(cars.size()));
  side_ = std::max(kLeastSide, std::bit_ceil(static_cast<std::uint32_t>(wanted)));
  starts_.assign(std::size_t{side_} * side_ + 1, 0);
  for (const PlacedCar& car : cars) {
    if (car.index != kEmpty) ++starts_[cell_of(car.place)];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  entries_.resize(starts_.back());
  for (const PlacedCar& car : cars) {
    if (car.index != kEmpty) entries_[--starts_[cell_of(car.place)]] = car;
  }
}

std::span<CarMap::NearCar> CarMap::near(const Place& centre, float radius,
                                        std::vector<NearCar>& room) const {
  if (room.size() < entries_.size()) room.resize(entries_.size());
  const auto reach = static_cast<std::int32_t>(radius * wire::kPositionsPerMetre) + 1;
  const auto lines_across = [&](std::int32_t at) {
    const std::int32_t lines = ((at + reach) >> kCellShift) - ((at - reach) >> kCellShift) + 1;
    return std::min(side_, static_cast<std::uint32_t>(lines));
  };
  const std::uint32_t corner = cell_of({centre[0] - reach, 0, centre[2] - reach});
  const std::uint32_t left = corner & (side_ - 1), right = left + lines_across(centre[0]);

  NearCar* next = room.data();
  const auto search = [&](std::uint32_t first_cell, std::uint32_t end_cell) {
    for (std::uint32_t i = starts_[first_cell], end = starts_[end_cell]; i < end; ++i) {
      const PlacedCar& car = entries_[i];
      const auto part = [&](std::size_t axis) {
        return static_cast<float>(car.place[axis] - centre[axis]);
      };
      const float squared = length_squared({part(0), part(1), part(2)}) *
                            (1.0F / (wire::kPositionsPerMetre * wire::kPositionsPerMetre));
      *next = {squared, car.index};
      next += squared <= radius * radius ? 1 : 0;
    }
  };
  for (std::uint32_t line = 0, lines = lines_across(centre[2]); line < lines; ++line) {
    const std::uint32_t row = (corner - left + line * side_) & (side_ * side_ - 1);
    search(row + left, row + std::min(right, side_));
    if (right > side_) search(row, row + right - side_);
  }
  return {room.data(), next};
}

}  // namespace pileup::replication
