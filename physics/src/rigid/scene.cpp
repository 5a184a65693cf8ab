#include "rigid/scene.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// A leaf is this much larger than its collider, in metres, and reaches this many ticks ahead.
constexpr float kLeafSlack = 0.03F;
constexpr float kLeafTicks = 2;
/// Shapes whose margins meet get contact points even when they are not closing.
constexpr float kLeastMargin = 0.01F;
constexpr float kMaxTurnMargin = 0.5F;
/// Room is made for this many pairs for each collider, before any is needed.
constexpr std::size_t kPairsExpected = 2;

Vec3 magnitudes(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }

/// Leaves a rotation of unit length bit for bit as it is.
Quat unit_rotation(Quat q) { return std::abs(dot(q, q) - 1) < 1e-6F ? q : normalised(q); }

}  // namespace

RigidScene::RigidScene(const Ground& world_ground, int tick_rate)
    : ground(world_ground), dt(1 / static_cast<float>(tick_rate)) {
  add_body();
}

PropId RigidScene::add_prop(const PropDef& wanted) {
  // `wanted` may be another prop's def, which adding one can move.
  const PropDef& def = adding_ = wanted;
  const PropId id = props.add(def.name);
  const std::uint32_t index = add_body();
  props[id.index].def = def;
  props[id.index].body = index;
  MassSum mass;
  for (const Shape& shape : def.shapes) {
    Solid& solid = colliders[add_collider(index)].solid;
    solid.set(shape);
    mass.add(solid);
  }
  RigidBody& body = bodies[index];
  body.id = id;
  body.motion = def.motion;
  body.filter = def.filter;
  body.mass = std::max(def.mass, kMinPropMass);
  body.distribution = mass.distribution();
  body.friction = def.friction;
  body.restitution = def.restitution;
  body.damping = def.damping;
  for_each_collider(index, [&](std::uint32_t at) {
    colliders[at].solid.translate(-body.distribution.centre);
    measure(at);
    body.extent = std::max(body.extent, colliders[at].solid.outer_radius({}));
  });
  set_state(index, {def.pose, def.velocity, def.spin});
  return id;
}

void RigidScene::remove_prop(std::uint32_t prop) {
  remove_body(props[prop].body);
  props.remove(prop);
}

void RigidScene::set_state(std::uint32_t index, const PropState& state) {
  RigidBody& body = bodies[index];
  const bool fixed = body.motion == Motion::kFixed;
  body.rotation = unit_rotation(state.pose.rotation);
  body.centre = state.pose.position + rotate(body.rotation, body.distribution.centre);
  body.velocity = fixed ? Vec3{} : state.velocity;
  body.spin = fixed ? Vec3{} : state.spin;
  props.note_change(body.id.prop.index);
  wake(index);
  update_boxes(index);
  if (!fixed) return;
  forget_pairs(index);
  for_each_joint(index, [&](std::uint32_t, std::uint32_t other) { wake(other); });
}

void RigidScene::set_motion(std::uint32_t index, Motion motion) {
  RigidBody& body = bodies[index];
  if (body.motion == motion) return;
  for_each_joint(index, [&](std::uint32_t joint, std::uint32_t) { joint_changed(joint); });
  body.motion = motion;
  for_each_joint(index, [&](std::uint32_t joint, std::uint32_t) { joint_changed(joint); });
  forget_pairs(index);
  if (motion == Motion::kFixed) put_to_sleep(index);
  wake(index);
}

void RigidScene::set_filter(std::uint32_t index, Filter filter) {
  if (bodies[index].filter == filter) return;
  bodies[index].filter = filter;
  forget_pairs(index);
  wake(index);
}

std::uint32_t RigidScene::add_body() {
  const std::uint32_t index = bodies.take();
  bodies[index] = {.index = index};
  make_room(awake, bodies.size());
  return index;
}

std::uint32_t RigidScene::add_collider(std::uint32_t body) {
  const std::uint32_t index = colliders.take();
  ground_contacts.resize(colliders.size());
  ground_contacts[index] = {};
  pairs.expect(kPairsExpected * colliders.size());
  make_room(move_buffer, colliders.size());
  Collider& collider = colliders[index];
  collider.body = body;
  collider.next = std::exchange(bodies[body].first_collider, index);
  return index;
}

void RigidScene::remove_body(std::uint32_t body) {
  for_each_end(joints, bodies[body].first_joint,
               [&](std::uint32_t joint, std::uint32_t) { remove_joint(joint); });
  forget_pairs(body);
  for_each_collider(body, [&](std::uint32_t at) {
    if (colliders[at].leaf != kNone) tree.remove(std::exchange(colliders[at].leaf, kNone));
    colliders.release(at);
  });
  put_to_sleep(body);
  bodies.release(body);
}

void RigidScene::wake(std::uint32_t index) {
  RigidBody& body = bodies[index];
  body.rest_time = 0;
  if (body.awake() || body.motion == Motion::kFixed) return;
  body.awake_slot = static_cast<std::uint32_t>(awake.size());
  awake.push_back(index);
}

void RigidScene::put_to_sleep(std::uint32_t index) {
  RigidBody& body = bodies[index];
  body.velocity = body.spin = {};
  if (!body.awake()) return;
  bodies[awake.back()].awake_slot = body.awake_slot;
  awake[body.awake_slot] = awake.back();
  awake.pop_back();
  body.awake_slot = kNone;
}

void RigidScene::measure(std::uint32_t index) {
  Collider& collider = colliders[index];
  const Solid& solid = collider.solid;
  Vec3 low = solid.vertices[0], high = low;
  for (const Vec3& vertex : solid.vertices) low = min(low, vertex), high = max(high, vertex);
  collider.middle = (low + high) / 2;
  collider.half = (high - low) / 2;
  collider.inner_radius = solid.inner_radius();
  collider.lever = solid.outer_radius({}) - solid.radius;
}

void RigidScene::update_boxes(std::uint32_t index) {
  const RigidBody& body = bodies[index];
  const Basis basis(body.rotation);
  const Vec3 motion = body.velocity * dt;
  // At low tick rates, gravity alone moves a body farther than the usual margin.
  const float margin = std::max(kLeastMargin, 0.6F * kGravity * dt * dt),
              turn = length(body.spin) * dt;
  for_each_collider(index, [&](std::uint32_t at) {
    Collider& collider = colliders[at];
    const Vec3 middle = basis * collider.middle;
    const Vec3 half = magnitudes(basis.x) * collider.half.x +
                      magnitudes(basis.y) * collider.half.y + magnitudes(basis.z) * collider.half.z;
    collider.margin = margin + std::min(turn * collider.lever, kMaxTurnMargin);
    collider.box = Aabb::around(body.centre, middle - half, middle + half)
                       .grown(collider.solid.radius + collider.margin)
                       .swept(motion);
    collider.core_reach = 0;
    if (const Solid& solid = collider.solid; solid.round()) {
      collider.core_start = body.centre + basis * solid.vertices[0];
      collider.core = basis * (solid.vertices[1] - solid.vertices[0]);
      collider.core_reach = solid.radius + collider.margin + length(motion);
    }
    if (body.id.car || (collider.leaf != kNone && tree.box(collider.leaf).holds(collider.box)))
      return;
    const Aabb loose = collider.box.grown(kLeafSlack).swept(motion * kLeafTicks);
    if (collider.leaf == kNone) {
      collider.leaf = tree.add(loose, at);
    } else {
      tree.move(collider.leaf, loose);
    }
    if (body.tangible()) buffer_move(at);
  });
}

void RigidScene::buffer_move(std::uint32_t collider) {
  if (!std::exchange(colliders[collider].buffered, true)) move_buffer.push_back(collider);
}

bool RigidScene::may_collide(std::uint32_t a, std::uint32_t b) const {
  const RigidBody &one = bodies[a], &other = bodies[b];
  if (a == b || !(one.moves() || other.moves()) || !collides(one.filter, other.filter))
    return false;
  if (!one.first_joint || !other.first_joint) return true;
  bool allowed = true;
  // A fixed body may have very many joints.
  const std::uint32_t walked = one.moves() ? a : b;
  for_each_joint(walked, [&](std::uint32_t joint, std::uint32_t across) {
    if (across == a + b - walked && !joints[joint].def.collide) allowed = false;
  });
  return allowed;
}

void RigidScene::pair_up(std::uint32_t collider, std::uint32_t other) {
  // The larger is a, whose frame the points are found in; the smaller has the fewer pairs.
  if (colliders[other].lever > colliders[collider].lever) std::swap(collider, other);
  bool known = false;
  for_each_end(pairs, colliders[other].first_pair, [&](std::uint32_t pair, std::uint32_t side) {
    known = known || pairs[pair].colliders[1 - side] == collider;
  });
  if (known || !may_collide(colliders[collider].body, colliders[other].body)) return;
  const std::uint32_t index = pairs.take();
  const ColliderPair& pair = pairs[index] = {.colliders = {collider, other}};
  const RigidBody &a = bodies[colliders[collider].body], &b = bodies[colliders[other].body];
  pair_contacts.reserve(pairs.capacity());
  pair_contacts.resize(pairs.size());
  pair_contacts[index] = {
      .manifold = {.a = a.index, .b = b.index, .friction = std::sqrt(a.friction * b.friction)}};
  for (const std::uint32_t side : {0U, 1U}) {
    link_end(pairs, colliders[pair.colliders[side]].first_pair, End::of(index, side));
  }
}

void RigidScene::remove_pair(std::uint32_t index) {
  const ColliderPair& pair = pairs[index];
  for (const std::uint32_t side : {0U, 1U}) {
    Collider& collider = colliders[pair.colliders[side]];
    unlink_end(pairs, collider.first_pair, End::of(index, side));
    if (pair.touching) wake(collider.body);
  }
  pairs.release(index);
}

void RigidScene::forget_pairs(std::uint32_t body) {
  for_each_collider(body, [&](std::uint32_t at) {
    for_each_end(pairs, colliders[at].first_pair,
                 [&](std::uint32_t pair, std::uint32_t) { remove_pair(pair); });
    ground_contacts[at] = {};
    buffer_move(at);
  });
}

JointId RigidScene::add_joint(JointDef def, const std::array<JointEnd, 2>& ends,
                              std::array<std::uint32_t, 2> joined) {
  const JointId id = joints.add(def.name);
  JointRecord& joint =
      joints[id.index] = {.bodies = joined, .broken = true, .ends = ends, .def = std::move(def)};
  for (const std::uint32_t side : {0U, 1U}) {
    Pose& frame = joint.ends[side].frame;
    frame.rotation = unit_rotation(frame.rotation);
    joint.arms[side] = frame.position - Position{} - bodies[joined[side]].distribution.centre;
    link_end(joints, bodies[joined[side]].first_joint, End::of(id.index, side));
  }
  set_broken(id.index, false);
  return id;
}

void RigidScene::remove_joint(std::uint32_t index) {
  set_broken(index, true);
  for (const std::uint32_t side : {0U, 1U}) {
    unlink_end(joints, bodies[joints[index].bodies[side]].first_joint, End::of(index, side));
  }
  joints.remove(index);
}

void RigidScene::set_broken(std::uint32_t index, bool broken) {
  JointRecord& joint = joints[index];
  if (joint.broken == broken) return;
  joint_changed(index);
  joint.broken = broken;
  joint.parted = true;
  joint.impulses = {};
  joint.load = {};
  restart_joint(index);
  // Whether the two collide has changed. The one that moves finds or loses the other.
  const std::uint32_t side = bodies[joint.bodies[1]].moves() ? 1 : 0;
  for_each_collider(joint.bodies[side], [&](std::uint32_t at) {
    for_each_end(pairs, colliders[at].first_pair, [&](std::uint32_t pair, std::uint32_t) {
      if (!may_collide(pair_contacts[pair].manifold.a, pair_contacts[pair].manifold.b))
        remove_pair(pair);
    });
    buffer_move(at);
  });
}

void RigidScene::restart_joint(std::uint32_t index) {
  JointRecord& joint = joints[index];
  joint.states.fill(AxisState::kAtMotor);
  joint.breaking = false;
  joints.note_change(index);
  for (const std::uint32_t body : joint.bodies) wake(body);
}

void RigidScene::joint_changed(std::uint32_t joint) {
  for (const std::uint32_t body : joints[joint].bodies) {
    ungroup_from(body);
    wake(body);
  }
}

void RigidScene::ungroup_from(std::uint32_t start) {
  pending_.assign(1, start);
  while (!pending_.empty()) {
    const std::uint32_t body = pending_.back();
    pending_.pop_back();
    if (!bodies[body].moves()) continue;
    for_each_joint(body, [&](std::uint32_t joint, std::uint32_t) {
      const std::uint32_t group = joints[joint].group;
      if (group == kNone) return;
      for (const std::uint32_t member : groups[group].joints) {
        joints[member].group = kNone;
        pending_.insert(pending_.end(), joints[member].bodies.begin(), joints[member].bodies.end());
      }
      groups.release(group);
    });
  }
}

}  // namespace pileup::rigid
