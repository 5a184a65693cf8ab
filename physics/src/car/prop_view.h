#pragma once

#include <optional>
#include <vector>

#include "collision/aabb.h"
#include "collision/convex.h"
#include "pileup/physics/handles.h"

namespace pileup::car {

/// One convex piece of a prop, or the hull of a car in an island.
struct NearShape {
  const collision::Convex* convex = nullptr;  ///< About `pose`.
  Pose pose;
  Vec3 velocity, spin;
  std::uint32_t body = 0;  ///< The rigid body that it belongs to; 0 if it is fixed.
  float grip = 1;
  float extent = 0;        ///< From the pose to its farthest point.
  bool underfoot = false;  ///< A loose part that wheels take for ground, and hulls ignore.
};

/// What cars see of the props. Many threads may ask at once.
class PropView {
 public:
  virtual bool empty() const = 0;
  virtual bool any_fixed_near(const collision::Aabb& box) const = 0;
  /// Rises when a fixed prop comes or moves.
  virtual std::uint64_t fixed_changes() const = 0;
  /// These two count kinematic props, and no loose parts.
  virtual bool any_moving() const = 0;
  virtual bool any_moving_near(const collision::Aabb& box) const = 0;
  /// Adds the shapes that may enter `box` in the coming tick. A car in an island gives its `body`,
  /// and then sees the cars in islands too; any other gives 0.
  virtual void find(const collision::Aabb& box, std::uint32_t car, Filter filter,
                    std::uint32_t body, std::vector<NearShape>& found) const = 0;
  /// The first fixed prop along a ray, whose `direction` has unit length.
  virtual std::optional<collision::ConvexHit> cast_ray(Position from, Vec3 direction, float limit,
                                                       Filter filter) const = 0;
  /// The kinematic prop whose top is within `reach` above or below `place`.
  virtual std::optional<NearShape> platform_at(Position place, float reach) const = 0;
  /// Whether a box of this full size overlaps a prop.
  virtual bool overlaps(const Pose& pose, Vec3 size) const = 0;

 protected:
  ~PropView() = default;
};

}  // namespace pileup::car
