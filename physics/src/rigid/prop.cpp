#include "pileup/physics/prop.h"

#include <fmt/core.h>

#include <algorithm>

#include "collision/separation.h"
#include "rigid/checks.h"

namespace pileup {

void validate(const PropDef& def) {
  if (def.shapes.empty() || def.shapes.size() > kMaxShapes) {
    rigid::refuse("shapes",
                  fmt::format("a prop needs 1 to {}, not {}", kMaxShapes, def.shapes.size()));
  }
  for (const Shape& shape : def.shapes) rigid::check_shape(shape);
  rigid::check_motion(def.motion);
  rigid::check_state({def.pose, def.velocity, def.spin});
  rigid::check_range("mass", def.mass, def.motion == Motion::kMoving ? kMinPropMass : 0,
                     kMaxPropMass);
  rigid::check_range("friction", def.friction, 0, 10);
  rigid::check_range("restitution", def.restitution, 0, 1);
  rigid::check_range("damping", def.damping, 0, 100);
}

float bounding_radius(const PropDef& def) {
  float radius = 0;
  for (const Shape& shape : def.shapes) {
    float reach = 0;
    switch (shape.type) {
      case ShapeType::kBox: reach = length(shape.size) / 2; break;
      case ShapeType::kSphere: reach = shape.radius; break;
      case ShapeType::kCapsule: reach = shape.radius + shape.length / 2; break;
      case ShapeType::kHull:
        for (const Vec3& point : shape.hull) reach = std::max(reach, length(point));
    }
    radius = std::max(radius, length(shape.position) + reach);
  }
  return radius;
}

float overlap_depth(const PropDef& a, const PropDef& b) {
  if (distance(a.pose.position, b.pose.position) > bounding_radius(a) + bounding_radius(b))
    return 0;
  const auto solids = [&](const PropDef& def) {
    std::vector<collision::Solid> placed(def.shapes.size());
    for (std::size_t i = 0; i < placed.size(); ++i) {
      placed[i].set(def.shapes[i]);
      placed[i].place(placed[i], normalised(def.pose.rotation),
                      def.pose.position - a.pose.position);
    }
    return placed;
  };
  const std::vector<collision::Solid> of_a = solids(a), of_b = solids(b);
  float depth = 0;
  for (const collision::Solid& one : of_a) {
    for (const collision::Solid& other : of_b) {
      depth = std::max(depth, -collision::find_separation(one, other, {}, 0).distance);
    }
  }
  return depth;
}

}  // namespace pileup
