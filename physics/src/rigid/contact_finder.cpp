#include "rigid/contact_finder.h"

namespace pileup::rigid {
namespace {

/// Points are found afresh once a surface has moved this far, in metres.
constexpr float kPoseDrift = 0.001F;
/// A new point takes the impulse of an old one this near, in metres.
constexpr float kSamePoint = 0.05F;
constexpr std::size_t kPairsPerRun = 256;
constexpr std::size_t kTrianglesExpected = 1024;

bool still_holds(const RelativePose& old, const RelativePose& now, const Collider& b) {
  if (!old.valid || !now.valid) return false;
  const Quat turn = now.rotation * inverse(old.rotation);
  const float swing = 2 * (b.lever + b.solid.radius);
  return length_squared(now.offset - old.offset) +
             length_squared({turn.x, turn.y, turn.z}) * swing * swing <
         kPoseDrift * kPoseDrift;
}

bool cores_stay_apart(const Collider& a, const Collider& b) {
  if (a.core_reach == 0 || b.core_reach == 0) return false;
  const Vec3 start = b.core_start - a.core_start;
  const auto [s, t] = closest_fractions({}, a.core, start, start + b.core);
  const float reach = a.core_reach + b.core_reach;
  return length_squared(start + b.core * t - a.core * s) > reach * reach;
}

/// Swept points are good for one tick only.
bool is_slow(Vec3 motion) { return length_squared(motion) < 4 * kPoseDrift * kPoseDrift; }

/// Gives `manifold` the points of `touch`, with what `old` knew of them. `b` stands in the touch's
/// frame as `pose` says.
void renew(Manifold& manifold, const Manifold& old, const ContactPatch& contact,
           const RelativePose& pose) {
  manifold.count = contact.count;
  manifold.normal = contact.normal;
  manifold.friction_impulse = old.count != 0 ? old.friction_impulse : Vec3{};
  manifold.twist_impulse = old.count != 0 ? old.twist_impulse : 0;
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
      point.impulse = old.points[j].impulse;
    }
    taken |= match;
  }
}

}  // namespace

ContactFinder::ContactFinder(RigidScene& scene, Workers& workers)
    : scene_(scene), workers_(workers), scratch_(static_cast<std::size_t>(workers.threads())) {
  for (NarrowPhaseScratch& scratch : scratch_) {
    scratch.placed.reserve();
    scratch.triangles.reserve(kTrianglesExpected);
  }
  if (scene.ground.triangle_count() == 0) return;
  const Bounds bounds = scene.ground.bounds();
  ground_box_ = Aabb::around(bounds.min, 0).joined(Aabb::around(bounds.max, 0));
}

void ContactFinder::update() {
  find_pairs();
  manifolds_.clear();
  make_room(pairs_, scene_.pairs.capacity());
  make_room(grounded_, scene_.colliders.size());
  make_room(manifolds_, scene_.pairs.capacity() + scene_.colliders.size());
  // Each round takes the bodies that the last one woke.
  for (std::size_t done = 0; done < scene_.awake.size();) {
    pairs_.clear();
    grounded_.clear();
    for (; done < scene_.awake.size(); ++done) list_work(scene_.awake[done]);
    workers_.for_each(pairs_.size() + grounded_.size(), kPairsPerRun,
                      [&](std::size_t begin, std::size_t end, int thread) {
                        NarrowPhaseScratch& scratch = scratch_[static_cast<std::size_t>(thread)];
                        for (std::size_t i = begin; i < end; ++i) {
                          if (i < pairs_.size()) {
                            update_pair(pairs_[i], scratch);
                          } else {
                            update_ground_contacts(grounded_[i - pairs_.size()], scratch);
                          }
                        }
                      });
    collect();
  }
}

void ContactFinder::find_pairs() {
  for (const std::uint32_t index : scene_.move_buffer) {
    Collider& collider = scene_.colliders[index];
    collider.buffered = false;
    if (collider.leaf == kNone) continue;
    const bool fixed = scene_.bodies[collider.body].motion == Motion::kFixed;
    scene_.tree.overlap(scene_.tree.box(collider.leaf), [&](std::uint32_t other) {
      const Collider& neighbour = scene_.colliders[other];
      // A neighbour whose own turn is to come will find this one.
      if (!neighbour.buffered) scene_.pair_up(index, other);
      if (fixed && neighbour.box.touches(collider.box)) wake_moving(neighbour.body);
    });
  }
  scene_.move_buffer.clear();
}

void ContactFinder::list_work(std::uint32_t index) {
  const RigidBody& body = scene_.bodies[index];
  scene_.for_each_joint(index, [&](std::uint32_t, std::uint32_t other) { wake_moving(other); });
  if (!body.tangible()) return;
  scene_.for_each_collider(index, [&](std::uint32_t at) {
    const Collider& collider = scene_.colliders[at];
    for_each_end(scene_.pairs, collider.first_pair,
                 [&](std::uint32_t pair, std::uint32_t) { list_pair(pair); });
    if (!ground_box_ || !body.moves() || body.id.car) return;
    if (ground_box_->touches(collider.box)) grounded_.push_back(at);
  });
}

void ContactFinder::list_pair(std::uint32_t index) {
  ColliderPair& pair = scene_.pairs[index];
  if (std::exchange(pair.updated, scene_.tick) == scene_.tick) return;
  const Collider &a = scene_.colliders[pair.colliders[0]], &b = scene_.colliders[pair.colliders[1]];
  const auto loose = [&](const Collider& c) {
    return c.leaf == kNone ? c.box : scene_.tree.box(c.leaf);
  };
  if (pair.touching || a.box.touches(b.box)) {
    if (pair.touching || !cores_stay_apart(a, b)) pairs_.push_back(index);
  } else if (!loose(a).touches(loose(b))) {
    scene_.remove_pair(index);
  }
}

void ContactFinder::update_pair(std::uint32_t index, NarrowPhaseScratch& scratch) const {
  const ColliderPair& pair = scene_.pairs[index];
  PairContact& cached = scene_.pair_contacts[index];
  const Collider &one = scene_.colliders[pair.colliders[0]],
                 &other = scene_.colliders[pair.colliders[1]];
  const RigidBody &a = scene_.bodies[one.body], &b = scene_.bodies[other.body];
  const Quat to_a = inverse(a.rotation);
  const Vec3 motion = (b.velocity - a.velocity) * scene_.dt;
  // A car's shape changes from tick to tick.
  const RelativePose pose{rotate(to_a, b.centre - a.centre), to_a * b.rotation,
                          is_slow(motion) && !a.id.car && !b.id.car};
  if (still_holds(cached.pose, pose, other)) return;
  cached.pose = pose;
  scratch.placed.place(other.solid, pose.rotation, pose.offset);
  const ContactPatch contact =
      find_patch(one.solid, scratch.placed, {rotate(to_a, motion), one.margin + other.margin});
  if (contact.count == 0) {
    cached.manifold.count = 0;
  } else {
    renew(cached.manifold, Manifold(cached.manifold), contact, pose);
  }
}

void ContactFinder::update_ground_contacts(std::uint32_t index, NarrowPhaseScratch& scratch) const {
  const Collider& collider = scene_.colliders[index];
  const RigidBody& body = scene_.bodies[collider.body];
  GroundContacts& cached = scene_.ground_contacts[index];
  const Sweep sweep{body.velocity * scene_.dt, collider.margin};
  const bool slow = is_slow(sweep.motion);
  if (still_holds(cached.pose, {body.centre - cached.centre, body.rotation, slow}, collider))
    return;
  cached.centre = body.centre;
  cached.pose = {{}, body.rotation, slow};

  scene_.ground.overlap(collider.box.bounds(), scratch.triangles);
  scratch.ground_collider.clear();
  if (!scratch.triangles.empty()) scratch.placed.place(collider.solid, body.rotation, {});
  for (const std::uint32_t triangle : scratch.triangles) {
    scratch.ground_collider.add(scene_.ground.triangle(triangle, body.centre), scratch.placed,
                                sweep);
  }
  const std::uint32_t old_count = std::exchange(cached.count, 0);
  if (scratch.ground_collider.patches().empty()) return;
  std::array<Manifold, kMaxGroundPatches> old = cached.manifolds;
  for (const GroundCollider::GroundPatch& patch : scratch.ground_collider.patches()) {
    Manifold none, *match = &none;
    float closest = 0.9F;
    for (Manifold& candidate : std::span(old).first(old_count)) {
      const float alike = dot(candidate.normal, patch.contact.normal);
      if (candidate.count != 0 && alike > closest) closest = alike, match = &candidate;
    }
    Manifold& manifold = cached.manifolds[cached.count++];
    manifold = {
        .b = collider.body, .friction = body.friction * patch.grip, .ground_origin = body.centre};
    renew(manifold, *match, patch.contact, cached.pose);
    match->count = 0;
  }
}

void ContactFinder::collect() {
  for (const std::uint32_t index : pairs_) {
    ColliderPair& pair = scene_.pairs[index];
    Manifold& manifold = scene_.pair_contacts[index].manifold;
    if (manifold.count == 0 && !pair.touching) continue;
    wake_moving(manifold.a);
    wake_moving(manifold.b);
    pair.touching = manifold.count != 0;
    if (pair.touching) manifolds_.push_back(&manifold);
  }
  for (const std::uint32_t index : grounded_) {
    GroundContacts& cached = scene_.ground_contacts[index];
    for (std::uint32_t i = 0; i < cached.count; ++i) manifolds_.push_back(&cached.manifolds[i]);
  }
}

void ContactFinder::wake_moving(std::uint32_t body) {
  if (!scene_.bodies[body].awake() && scene_.bodies[body].moves()) scene_.wake(body);
}

}  // namespace pileup::rigid
