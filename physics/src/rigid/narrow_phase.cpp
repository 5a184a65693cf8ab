#include "rigid/narrow_phase.h"

#include <utility>

#include "collision/triangle_lanes.h"
#include "pileup/physics/detail/fastest.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::rigid {
namespace {

/// Points are found afresh once a surface has moved this far, in metres.
constexpr float kPoseDrift = 0.001F;
/// A new point takes the force of an old one this near, in metres.
constexpr float kSamePoint = 0.05F;
constexpr float kNeighbourReach = 0.02F;  // m

bool still_holds(const RelativePose& old, const RelativePose& now, const Collider& b) {
  if (!old.valid || !now.valid) return false;
  const Quat turn = now.rotation * inverse(old.rotation);
  const float swing = 2 * (b.lever + b.solid.radius);
  return length_squared(now.offset - old.offset) +
             length_squared({turn.x, turn.y, turn.z}) * swing * swing <
         kPoseDrift * kPoseDrift;
}

/// Swept points are good for one tick only.
bool is_slow(Vec3 motion) { return length_squared(motion) < 4 * kPoseDrift * kPoseDrift; }

/// A round shape that rolled on over points that are kept would topple off them, and never stop.
bool turns_slowly(const RigidBody& body, const Collider& collider, float dt) {
  constexpr float kRollingTime = 0.25F;  // s
  return body.same_shape && is_slow(body.spin * (collider.solid.round() ? body.extent * kRollingTime
                                                                        : collider.lever * dt));
}

/// Whether one of a's axes parts the boxes round two shapes, which is quicker than placing b.
bool boxes_stay_apart(const Collider& a, const Collider& b, const RelativePose& pose,
                      const Sweep& sweep) {
  if (b.solid.round()) return false;
  const Basis axes(pose.rotation);
  const Vec3 room = car::absolute(pose.offset + axes * b.middle + sweep.motion / 2 - a.middle) -
                    car::absolute(sweep.motion / 2) - a.half - car::absolute(axes.x) * b.half.x -
                    car::absolute(axes.y) * b.half.y - car::absolute(axes.z) * b.half.z;
  return std::max({room.x, room.y, room.z}) > a.solid.radius + sweep.margin + kSlop;
}

/// Gives `manifold` the points of `touch`, with what `old` knew of them. `b` stands in the touch's
/// frame as `pose` says.
void renew(Manifold& manifold, const Manifold& old, const ContactPatch& contact,
           const RelativePose& pose) {
  manifold.count = contact.count;
  manifold.normal = contact.normal;
  manifold.friction_force = old.count != 0 ? old.friction_force : Vec3{};
  manifold.twist_torque = old.count != 0 ? old.twist_torque : 0;
  unsigned taken = 0;
  for (std::uint32_t i = 0; i < contact.count; ++i) {
    Manifold::ManifoldPoint& point = manifold.points[i];
    point = {contact.points[i].on_a,
             rotate(inverse(pose.rotation), contact.points[i].on_b - pose.offset)};
    float nearest = contact.count == 1 && old.count == 1 ? 1e30F : kSamePoint * kSamePoint;
    unsigned match = 0;
    for (std::uint32_t j = 0; j < old.count; ++j) {
      // A point that rolls or slides stays put on at least one of the two.
      const float squared = std::min(length_squared(old.points[j].on_a - point.on_a),
                                     length_squared(old.points[j].on_b - point.on_b));
      if (squared >= nearest || (taken >> j & 1) != 0) continue;
      nearest = squared, match = 1U << j;
      point.force = old.points[j].force;
    }
    taken |= match;
  }
}

}  // namespace

void NarrowPhase::update_pair(std::uint32_t index, float elapsed) {
  const ColliderPair& pair = scene_.pairs[index];
  PairContact& cached = scene_.pair_contacts[index];
  const Collider &one = scene_.colliders[pair.colliders[0]],
                 &other = scene_.colliders[pair.colliders[1]];
  const RigidBody &a = scene_.bodies[one.body], &b = scene_.bodies[other.body];
  const Pose at_a = a.pose_after(elapsed), at_b = b.pose_after(elapsed);
  const Quat to_a = inverse(at_a.rotation);
  const Vec3 motion = (b.velocity - a.velocity) * (scene_.dt - elapsed);
  const float margin = one.margin + other.margin;

  const RelativePose pose{
      rotate(to_a, at_b.position - at_a.position), to_a * at_b.rotation,
      is_slow(motion) && turns_slowly(a, one, scene_.dt) && turns_slowly(b, other, scene_.dt)};
  if (still_holds(cached.pose, pose, other)) return;
  cached.pose = pose;
  const Sweep sweep{rotate(to_a, motion), margin};
  if (boxes_stay_apart(one, other, pose, sweep)) {
    cached.manifold.count = 0;
    return;
  }
  placed_.place(other.solid, pose.rotation, pose.offset);
  const ContactPatch contact = find_patch(one.solid, placed_, sweep);
  if (contact.count == 0) {
    cached.manifold.count = 0;
  } else {
    renew(cached.manifold, Manifold(cached.manifold), contact, pose);
  }
}

void NarrowPhase::gather_static(std::uint32_t index, const RigidBody& body) {
  const Collider& collider = scene_.colliders[index];
  const GroundIndex& ground = GroundIndex::of(*scene_.ground);
  const float on_ground = body.id.car ? kScrapingFriction : body.friction;
  static_collider_.clear();
  // With room for the neighbours of what it touches, which tell seams from edges.
  const ground::UprightBox box = ground::UprightBox::of(collider.box.grown(kNeighbourReach));
  const Vec3 middle = box.middle - body.centre;
  triangles_.search(index, box, body.velocity * scene_.dt,
                    ground::TriangleTree::BoxQuery(ground.all, box), [&](std::uint32_t id) {
                      const ground::GroundFace& face = ground.faces[id];
                      const Triangle3 triangle{ground.corners(id, body.centre), face.normal};
                      if (TriangleLanes(TriangleLanes::lanes_of(triangle.corners), face.normal)
                              .touches(middle, box.half))
                        static_collider_.add(triangle, {on_ground * ground.grips[face.material]});
                      return false;
                    });
  scene_.fixed_tree.overlap(collider.box, [&](std::uint32_t at) {
    const Collider& piece = scene_.colliders[at];
    const RigidBody& prop = scene_.bodies[piece.body];
    if (!piece.box.touches(collider.box) || !scene_.may_collide(body.index, prop.index)) return;
    const float friction =
        body.id.car ? on_ground * prop.grip() : std::sqrt(body.friction * prop.friction);
    static_collider_.add(piece.solid, prop.rotation, prop.centre - body.centre,
                         {friction, prop.restitution, prop.index});
  });
}

std::span<const StaticPatch> NarrowPhase::find_static(std::uint32_t index, const Sweep& sweep) {
  const Collider& collider = scene_.colliders[index];
  const RigidBody& body = scene_.bodies[collider.body];
  const GroundIndex& ground = GroundIndex::of(*scene_.ground);
  PlainFloor& floor = scene_.static_contacts[index].floor;
  if (body.loose_part && floor.surrounds(ground, collider.box, body.velocity) &&
      !scene_.fixed_tree.touches(collider.box)) {
    if (const auto patch = floor.collide(ground, collider.solid, collider.inner_radius, body.extent,
                                         {body.centre, body.rotation}, sweep)) {
      floor_patch_ = {patch->contact, {patch->material.friction * body.friction}};
      return {&floor_patch_, patch->contact.count != 0 ? 1U : 0U};
    }
  }
  fastest([&] { gather_static(index, body); });
  if (static_collider_.empty()) return {};
  placed_.place(collider.solid, body.rotation, {});
  return static_collider_.collide(placed_, sweep);
}

void NarrowPhase::prefetch_static(std::uint32_t next, std::uint32_t after_next) const {
  prefetch_whole(scene_.colliders[after_next]);
  const Collider& collider = scene_.colliders[next];
  const StaticContacts& contacts = scene_.static_contacts[next];
  __builtin_prefetch(&scene_.bodies[collider.body]);
  __builtin_prefetch(&contacts.pose);
  triangles_.prefetch(next);
  prefetch_whole(contacts.manifolds[0]);
  __builtin_prefetch(collider.solid.vertices.data());
  __builtin_prefetch(collider.solid.planes.data());
}

void NarrowPhase::update_static(std::uint32_t index, float elapsed) {
  const Collider& collider = scene_.colliders[index];
  const RigidBody& body = scene_.bodies[collider.body];
  StaticContacts& cached = scene_.static_contacts[index];
  const Sweep sweep{body.velocity * (scene_.dt - elapsed), collider.margin};
  const bool slow = is_slow(sweep.motion) && turns_slowly(body, collider, scene_.dt);
  if (still_holds(cached.pose, {body.centre - cached.centre, body.rotation, slow}, collider))
    return;
  cached.centre = body.centre;
  cached.found_at = scene_.tick;
  cached.pose = {{}, body.rotation, slow};

  const std::uint32_t old_count = std::exchange(cached.count, 0);
  const std::span<const StaticPatch> patches = find_static(index, sweep);
  if (patches.empty()) return;
  old_.assign(cached.manifolds.begin(), cached.manifolds.begin() + old_count);
  for (const auto& [contact, material] : patches) {
    Manifold none, *match = &none;
    float closest = 0.9F;
    for (Manifold& candidate : old_) {
      const float alike = dot(candidate.normal, contact.normal);
      if (candidate.count != 0 && alike > closest) closest = alike, match = &candidate;
    }
    Manifold& manifold = cached.manifolds[cached.count++];
    manifold = {.b = collider.body,
                .fixed_prop = material.owner,
                .friction = material.friction,
                .restitution = std::max(body.restitution, material.restitution),
                .ground_origin = body.centre};
    renew(manifold, *match, contact, cached.pose);
    match->count = 0;
  }
}

}  // namespace pileup::rigid
