#include "rigid/searcher.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

bool passes(const Body& prop, const QueryFilter& filter) {
  return (prop.motion == Motion::kFixed ? filter.fixed_props : filter.moving_props) &&
         (prop.filter.self & filter.target) != 0 && prop.id != filter.ignored;
}

bool ray_touches(const Box& box, Position from, Vec3 direction, float limit) {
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

Box box_of(const Convex& convex, Position origin) {
  Vec3 low = convex.vertices[0], high = low;
  for (const Vec3& vertex : convex.vertices) low = min(low, vertex), high = max(high, vertex);
  return Box::around(origin, low, high).grown(convex.radius);
}

bool intersect(const Convex& a, const Convex& b) { return find_gap(a, b, {}, 0).distance < 0; }

}  // namespace

template <class Visit>
void Searcher::for_each_car(const Box& box, const QueryFilter& filter, const Visit& visit) {
  if (!filter.cars || cars_.all().empty()) return;
  make_room(found_, cars_.all().size());
  system_.overlap(box.bounds(), found_);
  for (const std::uint32_t index : found_) {
    const CarId car = system_.id(index);
    if (BodyId(car) == filter.ignored || (cars_.filter(car).self & filter.target) == 0) continue;
    placed_.set_hexahedron(cars_.points(car));
    visit(car, system_.position(index));
  }
}

std::optional<RayHit> Searcher::cast_ray(Position from, Vec3 direction, float limit,
                                         const QueryFilter& filter) {
  std::optional<RayHit> nearest;
  const auto keep = [&](BodyId body, const auto& hit) {
    if (!hit) return;
    limit = hit->distance;
    nearest = {body, limit, from + direction * limit, hit->normal};
  };
  if (filter.ground) keep({}, scene_.ground.cast_ray(from, direction, limit));
  scene_.tree.search([&](const Box& box) { return ray_touches(box, from, direction, limit); },
                     [&](std::uint32_t at) {
                       const Collider& collider = scene_.colliders[at];
                       const Body& prop = scene_.bodies[collider.body];
                       if (!passes(prop, filter)) return;
                       keep(prop.id, rigid::cast_ray(collider.solid, {prop.centre, prop.rotation},
                                                     from, direction, limit));
                     });
  for_each_car(Box::around(from, 0).swept(direction * limit), filter,
               [&](CarId car, Position centre) {
                 keep(car, rigid::cast_ray(placed_, from - centre, direction, limit));
               });
  return nearest;
}

void Searcher::overlap(const Shape& shape, const Pose& pose, const QueryFilter& filter,
                       std::vector<BodyId>& found) {
  found.clear();
  probe_.set(shape);
  probe_.place(probe_, normalised(pose.rotation), {});
  const Box box = box_of(probe_, pose.position);
  if (filter.ground && overlaps_ground(box, pose.position)) found.emplace_back();
  scene_.tree.overlap(box, [&](std::uint32_t at) {
    const Collider& collider = scene_.colliders[at];
    const Body& prop = scene_.bodies[collider.body];
    if (!passes(prop, filter) || !box.touches(collider.box)) return;
    const bool compound = scene_.colliders[prop.first_collider].next != kNone;
    if (compound && std::ranges::count(found, prop.id) != 0) return;
    placed_.place(collider.solid, prop.rotation, prop.centre - pose.position);
    if (intersect(probe_, placed_)) found.push_back(prop.id);
  });
  for_each_car(box, filter, [&](CarId car, Position centre) {
    placed_.translate(centre - pose.position);
    if (intersect(probe_, placed_)) found.emplace_back(car);
  });
}

bool Searcher::overlaps_ground(const Box& box, Position origin) {
  scene_.ground.overlap(box.bounds(), found_);
  return std::ranges::any_of(found_, [&](std::uint32_t id) {
    const GroundTriangle triangle = scene_.ground.triangle(id, origin);
    placed_.set_triangle(triangle.corners, triangle.normal);
    return intersect(placed_, probe_);
  });
}

}  // namespace pileup::rigid
