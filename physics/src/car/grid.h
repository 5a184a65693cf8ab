#pragma once

#include <cstdint>
#include <vector>

#include "car/block.h"

namespace pileup::car {

inline constexpr std::uint32_t kNoCar = 0xFFFFFFFF;

/// Cars by the cell of the ground plan that their origin is in. It is always up to date: a car is
/// moved only when it changes cell.
class SpatialHash {
 public:
  /// Adds the car, or moves it.
  void put(std::uint32_t car, Vec3 origin);
  void remove(std::uint32_t car);

  /// Visits at least every car whose centre is within `reach` of (x, z) along both axes.
  template <class Visit>
  void visit_near(double x, double z, double reach, const Visit& visit) const {
    reach += kOriginLag;
    const GridCell low{cell_of(x - reach), cell_of(z - reach)},
        high{cell_of(x + reach), cell_of(z + reach)};
    if ((high.x - low.x + 1.0) * (high.z - low.z + 1.0) > static_cast<double>(links_.size())) {
      for (std::uint32_t car = 0; car < links_.size(); ++car) {
        const GridCell cell = links_[car].cell;
        if (cell.x >= low.x && cell.x <= high.x && cell.z >= low.z && cell.z <= high.z) visit(car);
      }
      return;
    }
    for (GridCell cell = low; cell.z <= high.z; ++cell.z) {
      for (cell.x = low.x; cell.x <= high.x; ++cell.x) {
        for (std::uint32_t car = heads_[bucket(cell)]; car != kNoCar; car = links_[car].next) {
          if (links_[car].cell == cell) visit(car);
        }
      }
    }
  }

 private:
  struct GridCell {
    std::int32_t x = 0, z = 0;
    bool operator==(const GridCell&) const = default;
  };
  static constexpr GridCell kNowhere{INT32_MAX, INT32_MAX};

  struct GridLink {
    GridCell cell = kNowhere;
    std::uint32_t next = kNoCar, previous = kNoCar;
  };

  static std::int32_t cell_of(double coordinate) {
    // Shifted to be positive, so that the conversion rounds down.
    constexpr double kEdge = 1 << 21;
    return static_cast<std::int32_t>((std::clamp(coordinate, -kEdge, kEdge) + kEdge) / kCellSize);
  }
  /// Cells side by side along x stay side by side in memory.
  std::size_t bucket(GridCell cell) const {
    return (static_cast<std::size_t>(cell.x) + static_cast<std::size_t>(cell.z) * row_stride_) &
           (heads_.size() - 1);
  }
  void link(std::uint32_t car, GridCell cell);

  std::vector<GridLink> links_;
  std::vector<std::uint32_t> heads_;
  std::size_t row_stride_ = 1;
};

}  // namespace pileup::car
