#pragma once

#include "car/car_system.h"
#include "pileup/physics/cars.h"
#include "pileup/physics/queries.h"
#include "rigid/scene.h"

namespace pileup::rigid {

/// Ray casts and overlap queries over the ground, props and cars. Arguments are already checked.
class Searcher {
 public:
  Searcher(const Scene& scene, const CarSystem& system, const Cars& cars)
      : scene_(scene), system_(system), cars_(cars) {}

  /// `direction` has unit length.
  std::optional<RayHit> cast_ray(Position from, Vec3 direction, float limit,
                                 const QueryFilter& filter);
  void overlap(const Shape& shape, const Pose& pose, const QueryFilter& filter,
               std::vector<BodyId>& found);

 private:
  /// Calls `visit(id, centre)` for the cars that pass the filter near `box`, with `placed_` as
  /// the hull about that centre.
  template <class Visit>
  void for_each_car(const Box& box, const QueryFilter& filter, const Visit& visit);
  bool overlaps_ground(const Box& box, Position origin);

  const Scene& scene_;
  const CarSystem& system_;
  const Cars& cars_;
  Solid probe_;
  Convex placed_;
  std::vector<std::uint32_t> found_;
};

}  // namespace pileup::rigid
