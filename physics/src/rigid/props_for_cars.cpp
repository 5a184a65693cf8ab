#include "rigid/props_for_cars.h"

#include "rigid/guests.h"
#include "rigid/scene_queries.h"

namespace pileup::rigid {

void PropsForCars::find(const Aabb& box, std::uint32_t car, Filter filter, std::uint32_t body,
                        std::vector<car::NearShape>& found) const {
  constexpr float kRoofGrip = 0.7F;
  const bool in_island = body != kWorldBody;
  const auto offer = [&](const Collider& collider) {
    const RigidBody& other = scene_.bodies[collider.body];
    if (!box.touches(collider.box) ||
        !(in_island ? scene_.may_collide(body, other.index) : collides(filter, other.filter)))
      return;
    const Pose pose{other.centre, other.rotation};
    if (in_island || other.kind() != kPartKind) {
      found.push_back({&collider.solid, pose, other.velocity, other.spin,
                       other.motion == Motion::kFixed ? kWorldBody : other.index,
                       other.id.car ? kRoofGrip : other.grip(), other.extent});
    } else if (is_underfoot(scene_, other, car)) {
      found.push_back({.convex = &collider.solid,
                       .pose = pose,
                       .grip = other.grip(),
                       .extent = other.extent,
                       .underfoot = true});
    }
  };
  scene_.overlap(box, offer, kPropKind | kPartKind | (in_island ? kCarKind : 0));
}

std::optional<ConvexHit> PropsForCars::cast_ray(Position from, Vec3 direction, float limit,
                                                Filter filter) const {
  return scene_.cast_at_fixed(from, direction, limit, [&](const RigidBody& fixed) {
    return collides(filter, fixed.filter);
  });
}

std::optional<car::NearShape> PropsForCars::platform_at(Position place, float reach) const {
  if (empty()) return std::nullopt;
  const auto hit = SceneQueries(scene_, nullptr)
                       .cast_ray(place + Vec3{0, reach, 0}, {0, -1, 0}, 2 * reach, {.cars = false});
  if (!hit || !hit->body.prop) return std::nullopt;
  const RigidBody& body = scene_.bodies[scene_.props[hit->body.prop.index].body];
  if (body.motion != Motion::kKinematic) return std::nullopt;
  return car::NearShape{
      nullptr, {body.centre, body.rotation}, body.velocity, body.spin, body.index};
}

bool PropsForCars::overlaps(const Pose& pose, Vec3 size) const {
  if (empty()) return false;
  thread_local std::vector<BodyId> found;
  SceneQueries(scene_, nullptr)
      .overlap({.size = size}, pose, {.ground = false, .cars = false}, found);
  return !found.empty();
}

}  // namespace pileup::rigid
