#pragma once

#include "pileup/physics/queries.h"
#include "rigid/scene.h"

namespace pileup::rigid {

/// Ray casts and overlap queries over the ground, props and cars. Arguments are already checked.
/// Many threads may ask at once.
class SceneQueries {
 public:
  /// `fleet` may be null if no query asks for cars.
  SceneQueries(const RigidScene& scene, const car::Fleet* fleet) : scene_(scene), fleet_(fleet) {}

  /// `direction` has unit length.
  std::optional<RayHit> cast_ray(Position from, Vec3 direction, float limit,
                                 const QueryFilter& filter) const;
  void overlap(const Shape& shape, const Pose& pose, const QueryFilter& filter,
               std::vector<BodyId>& found) const;

 private:
  /// Calls `visit(id, centre)` for the cars that pass the filter near `box`, with the scratch shape
  /// as the hull about that centre.
  template <class Visit>
  void for_each_car(const Aabb& box, const QueryFilter& filter, const Visit& visit) const;
  bool overlaps_ground(const Aabb& box, Position origin) const;

  const RigidScene& scene_;
  const car::Fleet* fleet_;
};

}  // namespace pileup::rigid
