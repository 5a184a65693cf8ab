// Rounds a block of cars to the wire's precision.
#pragma once

#include "pileup/physics/detail/car_rows.h"
#include "pileup/wire/bodies.h"

namespace pileup::wire {

/// The dented_shape() of each car in a block.
struct ShapeRows {
  void set(unsigned lane, const CarPoints& shape);

  std::array<LaneVectors, 8> points{};
  std::array<LaneVectors, 3> axes{};  ///< The frame that fits `points`; dents skew it a little.
};

/// Fills each lane's car, unless that is null.
void pack_cars(const CarRows& rows, const ShapeRows& shapes, int tick_rate,
               const std::array<PackedCar*, kBlockCars>& cars);

}  // namespace pileup::wire
