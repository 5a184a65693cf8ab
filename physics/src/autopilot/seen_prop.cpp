#include <limits>

#include "pileup/physics/autopilot.h"

namespace pileup {
namespace {

/// Half the size of the box round a shape, in its own frame, about `middle`.
Vec3 half_size_of(const Shape& shape, Vec3& middle) {
  const float r = shape.radius;
  if (shape.type == ShapeType::kBox) return shape.size / 2;
  if (shape.type != ShapeType::kHull || shape.hull.empty())
    return {r, shape.type == ShapeType::kCapsule ? r + shape.length / 2 : r, r};
  Vec3 low = shape.hull[0], high = low;
  for (const Vec3 point : shape.hull) low = min(low, point), high = max(high, point);
  middle = (low + high) / 2;
  return (high - low) / 2;
}

std::array<Vec3, 3> turned_edges(Quat rotation, Vec3 half) {
  return {rotate(rotation, {half.x, 0, 0}), rotate(rotation, {0, half.y, 0}),
          rotate(rotation, {0, 0, half.z})};
}

}  // namespace

SeenProp seen_prop(const PropDef& def, const PropState& state) {
  constexpr float kFar = std::numeric_limits<float>::max();
  Vec3 low{kFar, kFar, kFar}, high = -low;
  for (const Shape& shape : def.shapes) {
    Vec3 middle, reach;
    for (const Vec3 edge : turned_edges(shape.rotation, half_size_of(shape, middle)))
      reach += max(edge, -edge);
    middle = shape.position + rotate(shape.rotation, middle);
    low = min(low, middle - reach);
    high = max(high, middle + reach);
  }
  return {state.pose.position + rotate(state.pose.rotation, (low + high) / 2),
          turned_edges(state.pose.rotation, (high - low) / 2), state.velocity, def.mass,
          def.motion};
}

}  // namespace pileup
