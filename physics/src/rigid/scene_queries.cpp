#include "rigid/scene_queries.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

thread_local struct QueryScratch {
  QueryScratch() { placed.reserve(); }

  Solid probe;
  Convex placed;
  std::vector<std::uint32_t> found;
} query_scratch;

bool passes(const RigidBody& prop, const QueryFilter& filter) {
  return prop.id.prop &&
         (prop.motion == Motion::kFixed ? filter.fixed_props : filter.moving_props) &&
         (prop.filter.self & filter.target) != 0 && prop.id != filter.ignored;
}

bool ray_touches(const Aabb& box, Position from, Vec3 direction, float limit) {
  const Bounds bounds = box.bounds();
  const Vec3 low = bounds.min - from, high = bounds.max - from;
  float enters = 0, leaves = limit;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    if (direction.*axis == 0) {
      if (low.*axis > 0 || high.*axis < 0) return false;
      continue;
    }
    const float one = low.*axis / direction.*axis, other = high.*axis / direction.*axis;
    enters = std::max(enters, std::min(one, other));
    leaves = std::min(leaves, std::max(one, other));
  }
  return enters <= leaves;
}

Aabb box_of(const Convex& convex, Position origin) {
  Vec3 low = convex.vertices[0], high = low;
  for (const Vec3& vertex : convex.vertices) low = min(low, vertex), high = max(high, vertex);
  return Aabb::around(origin, low, high).grown(convex.radius);
}

bool intersect(const Convex& a, const Convex& b) {
  return find_separation(a, b, {}, 0).distance < 0;
}

}  // namespace

template <class Visit>
void SceneQueries::for_each_car(const Aabb& box, const QueryFilter& filter,
                                const Visit& visit) const {
  if (!filter.cars || fleet_->roster.all().empty()) return;
  const Bounds bounds = box.bounds();
  const Position middle = lerp(bounds.min, bounds.max, 0.5);
  const Vec3 half = bounds.max - middle;
  fleet_->grid.visit_near(
      middle.x, middle.z,
      std::max(half.x, half.z) + fleet_->specs.largest_radius + fleet_->longest_travel,
      [&](std::uint32_t index) {
        const CarId car = fleet_->roster.id(index);
        if (!box.touches(fleet_->reach_box(index)) || BodyId(car) == filter.ignored ||
            (fleet_->colliders[index].filter.self & filter.target) == 0)
          return;
        const CarState state = fleet_->state(index);
        query_scratch.placed.set_hexahedron(state.points);
        visit(car, state.position);
      });
}

std::optional<RayHit> SceneQueries::cast_ray(Position from, Vec3 direction, float limit,
                                             const QueryFilter& filter) const {
  std::optional<RayHit> nearest;
  const auto keep = [&](BodyId body, const auto& hit) {
    if (!hit) return;
    limit = hit->distance;
    nearest = {body, limit, from + direction * limit, hit->normal};
  };
  if (filter.ground) keep({}, scene_.ground->cast_ray(from, direction, limit));
  scene_.search([&](const Aabb& box) { return ray_touches(box, from, direction, limit); },
                [&](const Collider& collider) {
                  const RigidBody& prop = scene_.bodies[collider.body];
                  if (!passes(prop, filter)) return;
                  keep(prop.id, collision::cast_ray(collider.solid, {prop.centre, prop.rotation},
                                                    from, direction, limit));
                },
                kPropKind | kPartKind);
  for_each_car(
      Aabb::around(from, 0).swept(direction * limit), filter, [&](CarId car, Position centre) {
        keep(car, collision::cast_ray(query_scratch.placed, from - centre, direction, limit));
      });
  return nearest;
}

void SceneQueries::overlap(const Shape& shape, const Pose& pose, const QueryFilter& filter,
                           std::vector<BodyId>& found) const {
  found.clear();
  query_scratch.probe.set(shape);
  query_scratch.probe.place(query_scratch.probe, normalised(pose.rotation), {});
  const Aabb box = box_of(query_scratch.probe, pose.position);
  if (filter.ground && overlaps_ground(box, pose.position)) found.emplace_back();
  scene_.overlap(
      box,
      [&](const Collider& collider) {
        const RigidBody& prop = scene_.bodies[collider.body];
        if (!passes(prop, filter) || !box.touches(collider.box)) return;
        const bool compound = scene_.colliders[prop.first_collider].next != kNone;
        if (compound && std::ranges::count(found, prop.id) != 0) return;
        query_scratch.placed.place(collider.solid, prop.rotation, prop.centre - pose.position);
        if (intersect(query_scratch.probe, query_scratch.placed)) found.push_back(prop.id);
      },
      kPropKind | kPartKind);
  for_each_car(box, filter, [&](CarId car, Position centre) {
    query_scratch.placed.translate(centre - pose.position);
    if (intersect(query_scratch.probe, query_scratch.placed)) found.emplace_back(car);
  });
}

bool SceneQueries::overlaps_ground(const Aabb& box, Position origin) const {
  scene_.ground->overlap(box.bounds(), query_scratch.found);
  return std::ranges::any_of(query_scratch.found, [&](std::uint32_t id) {
    const GroundTriangle triangle = scene_.ground->triangle(id, origin);
    query_scratch.placed.set_triangle({triangle.corners, triangle.normal});
    return intersect(query_scratch.placed, query_scratch.probe);
  });
}

}  // namespace pileup::rigid
