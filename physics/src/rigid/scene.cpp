#include "rigid/scene.h"

#include <algorithm>
#include <utility>

namespace pileup::rigid {
namespace {

/// A leaf is this much larger than its collider, in metres, and reaches this many ticks ahead.
constexpr float kLeafSlack = 0.03F;
constexpr float kLeafTicks = 2;
/// Sub-steps come at least this often, in Hz, whatever the tick rate.
constexpr float kSubStepRate = 240;
/// Room is made for this many pairs for each collider, before any is needed.
constexpr std::size_t kPairsExpected = 2;

Vec3 magnitudes(Vec3 v) { return {std::abs(v.x), std::abs(v.y), std::abs(v.z)}; }

/// Contact points hold while a body turns by 0.25 rad, or moves its surface by 0.6 m that way.
float widest_turn(const RigidBody& body) {
  return std::min(0.25F, 0.6F / std::max(body.lever, 1.0F));
}

/// Leaves a rotation of unit length bit for bit as it is.
Quat unit_rotation(Quat q) { return std::abs(dot(q, q) - 1) < 1e-6F ? q : normalised(q); }

}  // namespace

RigidScene::RigidScene(const Ground& world_ground, int tick_rate)
    : ground(&world_ground),
      dt(1 / static_cast<float>(tick_rate)),
      sub_steps(static_cast<int>(kSubStepRate * dt + 0.999F)) {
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
  for_each_collider(
      index, [&](std::uint32_t at) { colliders[at].solid.translate(-body.distribution.centre); });
  measure(index);
  set_state(index, {def.pose, def.velocity, def.spin});
  return id;
}

void RigidScene::remove_prop(std::uint32_t prop) {
  if (bodies[props[prop].body].loose_part) std::erase(loose_parts, props[prop].body);
  remove_body(props[prop].body);
  props.remove(prop);
}

void RigidScene::make_loose_part(std::uint32_t index) {
  RigidBody& body = bodies[index];
  if (std::exchange(body.loose_part, true)) return;
  loose_parts.push_back(index);
  std::uint32_t& leaf = colliders[body.first_collider].leaf;
  tree_of(body).remove(std::exchange(leaf, kNone));
  update_boxes(index);
}

void RigidScene::set_state(std::uint32_t index, const PropState& state) {
  RigidBody& body = bodies[index];
  const bool fixed = body.motion == Motion::kFixed;
  if (fixed) disturb_neighbours(index);
  body.rotation = unit_rotation(state.pose.rotation);
  body.centre = state.pose.position + rotate(body.rotation, body.distribution.centre);
  body.velocity = fixed ? Vec3{} : state.velocity;
  body.spin = fixed ? Vec3{} : state.spin;
  props.note_change(body.id.prop.index);
  wake(index);
  update_boxes(index);
  if (!fixed) return;
  disturb_neighbours(index);
  for_each_joint(index, [&](std::uint32_t, std::uint32_t other) { wake(other); });
}

void RigidScene::set_motion(std::uint32_t index, Motion motion) {
  RigidBody& body = bodies[index];
  if (body.motion == motion) return;
  for_each_joint(index, [&](std::uint32_t joint, std::uint32_t) { joint_changed(joint); });
  const PropState moving{{}, body.velocity, body.spin};
  withdraw(index);
  body.motion = motion;
  if (motion != Motion::kFixed) body.velocity = moving.velocity, body.spin = moving.spin;
  for_each_joint(index, [&](std::uint32_t joint, std::uint32_t) { joint_changed(joint); });
  update_boxes(index);
  disturb_neighbours(index);
  wake(index);
}

void RigidScene::set_filter(std::uint32_t index, Filter filter, bool ghost) {
  if (bodies[index].filter == filter && bodies[index].ghost == ghost) return;
  bodies[index].filter = filter;
  bodies[index].ghost = ghost;
  disturb_neighbours(index);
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
  static_contacts.resize(colliders.size());
  static_contacts[index].count = 0, static_contacts[index].pose = {},
  static_contacts[index].floor = {};
  pairs.expect(kPairsExpected * colliders.size());
  pair_contacts.reserve(pairs.capacity());
  make_room(move_buffer, colliders.size());
  Collider& collider = colliders[index];
  collider.body = body;
  collider.next = std::exchange(bodies[body].first_collider, index);
  return index;
}

void RigidScene::remove_body(std::uint32_t body) {
  for_each_end(joints, bodies[body].first_joint,
               [&](std::uint32_t joint, std::uint32_t) { remove_joint(joint); });
  withdraw(body);
  for_each_collider(body, [&](std::uint32_t at) { colliders.release(at); });
  bodies.release(body);
}

void RigidScene::withdraw(std::uint32_t body) {
  if (colliders[bodies[body].first_collider].leaf != kNone) {
    if (!bodies[body].id.car || (!bodies[body].awake() && !bodies[body].guest))
      disturb_neighbours(body);
    forget_pairs(body);
    for_each_collider(body, [&](std::uint32_t at) {
      tree_of(bodies[body]).remove(std::exchange(colliders[at].leaf, kNone));
      static_contacts[at].count = 0;
    });
  }
  put_to_sleep(body);
}

void RigidScene::expect_cars(std::size_t count) {
  std::vector<std::uint32_t> spares;
  for (std::size_t i = 0; i < count; ++i) {
    spares.push_back(add_body());
    Collider& collider = colliders[add_collider(spares.back())];
    collider.solid.set_hexahedron({});
    collider.leaf = moving_tree.add({}, 0, kCarKind);
  }
  for (const std::uint32_t spare : spares) {
    const std::uint32_t at = bodies[spare].first_collider;
    moving_tree.remove(std::exchange(colliders[at].leaf, kNone));
    colliders.release(at);
    bodies.release(spare);
  }
}

void RigidScene::disturb_neighbours(std::uint32_t index) {
  // A car's wheels reach this far, in metres, beyond its boxes.
  constexpr float kWheelReach = 3;
  const bool fixed = bodies[index].motion == Motion::kFixed;
  for_each_collider(index, [&](std::uint32_t at) {
    if (colliders[at].leaf == kNone) return;
    const Aabb& box = colliders[at].box;
    moving_tree.overlap(
        box.grown(kWheelReach),
        [&](std::uint32_t other) {
          const std::uint32_t neighbour = colliders[other].body;
          // What touches a body that is not fixed is woken by its pairs.
          if (!bodies[neighbour].id.car && !(fixed && box.touches(colliders[other].box))) return;
          static_contacts[other].pose.valid = false;
          wake_moving(neighbour);
        },
        fixed ? kPropKind | kPartKind | kCarKind : kCarKind);
  });
}

void RigidScene::wake(std::uint32_t index) {
  RigidBody& body = bodies[index];
  body.rest_time = body.hover_time = 0;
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
  RigidBody& body = bodies[index];
  body.extent = body.lever = 0;
  body.round = false;
  body.inner_radius = kMaxShapeSize;
  for_each_collider(index, [&](std::uint32_t at) {
    Collider& collider = colliders[at];
    const Solid& solid = collider.solid;
    Vec3 low = solid.vertices[0], high = low;
    for (const Vec3& vertex : solid.vertices) low = min(low, vertex), high = max(high, vertex);
    collider.middle = (low + high) / 2;
    collider.half = (high - low) / 2;
    collider.inner_radius = solid.inner_radius();
    collider.lever = solid.outer_radius({}) - solid.radius;
    body.extent = std::max(body.extent, collider.lever + solid.radius);
    body.lever = std::max(body.lever, collider.lever);
    body.round = body.round || solid.round();
    body.inner_radius = std::min(body.inner_radius, collider.inner_radius);
  });
}

float RigidScene::refresh_rate_of(const RigidBody& body) const {
  // Turning hardly moves the surface of a ball, and a small body earns no more sub-steps.
  if (body.lever < 0.03F || !body.tangible()) return 0;
  const float refresh_rate = length(body.spin) / widest_turn(body);
  return body.lever < 0.5F ? std::min(refresh_rate, static_cast<float>(sub_steps) / dt - 1)
                           : refresh_rate;
}

void RigidScene::fit_boxes(std::uint32_t index, float seconds) {
  const RigidBody& body = bodies[index];
  const Basis basis(body.rotation);
  const Vec3 motion = body.velocity * seconds;
  // At low tick rates, gravity alone moves a body farther than the usual margin.
  const float margin = std::max(kLeastMargin, 0.6F * kGravity * dt * dt), spin = length(body.spin);
  // The box holds the whole turn; the margin, only what comes before contacts are found again.
  const float turn = std::min(spin * seconds, 2.0F);
  const float first_turn =
      std::min(turn, std::max(widest_turn(body), spin * dt / static_cast<float>(sub_steps)));
  for_each_collider(index, [&](std::uint32_t at) {
    Collider& collider = colliders[at];
    const Vec3 middle = basis * collider.middle;
    const Vec3 half = magnitudes(basis.x) * collider.half.x +
                      magnitudes(basis.y) * collider.half.y + magnitudes(basis.z) * collider.half.z;
    const float reach = collider.solid.radius + margin + turn * collider.lever;
    collider.margin = margin + first_turn * collider.lever;
    collider.box =
        Aabb::around(body.centre, middle - half, middle + half).grown(reach).swept(motion);
    collider.core_reach = 0;
    if (const Solid& solid = collider.solid; solid.round()) {
      collider.core_start = body.centre + basis * solid.vertices[0];
      collider.core = basis * (solid.vertices[1] - solid.vertices[0]);
      collider.core_reach = reach + length(motion);
    }
  });
}

void RigidScene::update_boxes(std::uint32_t index) {
  RigidBody& body = bodies[index];
  AabbTree& tree = tree_of(body);
  if (body.motion == Motion::kFixed) ++fixed_changes;
  body.refresh_rate = refresh_rate_of(body);
  fit_boxes(index, dt);
  for_each_collider(index, [&](std::uint32_t at) {
    Collider& collider = colliders[at];
    if (collider.leaf != kNone && tree.box(collider.leaf).holds(collider.box)) return;
    const Aabb loose = collider.box.grown(kLeafSlack).swept(body.velocity * (dt * kLeafTicks));
    if (collider.leaf == kNone) {
      collider.leaf = tree.add(loose, at, body.kind());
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
  if (a == b || !(one.is_dynamic() || other.is_dynamic()) || !collides(one.filter, other.filter) ||
      (one.meets() & other.kind()) == 0 ||
      (one.id.car && other.id.car && (one.ghost || other.ghost)) ||
      (one.passes && one.passes == other.id.car) || (other.passes && other.passes == one.id.car))
    return false;
  if (!one.first_joint || !other.first_joint) return true;
  bool allowed = true;
  // A fixed body may have very many joints.
  const std::uint32_t walked = one.is_dynamic() ? a : b;
  for_each_joint(walked, [&](std::uint32_t joint, std::uint32_t across) {
    if (across == a + b - walked && !joints[joint].def.collide) allowed = false;
  });
  return allowed;
}

void RigidScene::pair_up(std::uint32_t collider, std::uint32_t other) {
  // The smaller has the fewer pairs.
  if (colliders[other].lever > colliders[collider].lever) std::swap(collider, other);
  bool known = false;
  for_each_end(pairs, colliders[other].first_pair, [&](std::uint32_t pair, std::uint32_t side) {
    known = known || pairs[pair].colliders[1 - side] == collider;
  });
  if (!known) add_pair(collider, other);
}

void RigidScene::add_pair(std::uint32_t collider, std::uint32_t other) {
  // The larger is a, whose frame the points are found in.
  if (colliders[other].lever > colliders[collider].lever) std::swap(collider, other);
  if (!may_collide(colliders[collider].body, colliders[other].body)) return;
  const std::uint32_t index = pairs.take();
  const ColliderPair& pair = pairs[index] = {.colliders = {collider, other}};
  const RigidBody &a = bodies[colliders[collider].body], &b = bodies[colliders[other].body];
  pair_contacts.reserve(pairs.capacity());
  pair_contacts.resize(pairs.size());
  pair_contacts[index] = {
      .manifold = {.a = a.index,
                   .b = b.index,
                   .friction = a.id.car && b.id.car ? car::kPairFriction
                                                    : std::sqrt(a.friction * b.friction),
                   .restitution = a.id.car && b.id.car ? car::kBounce
                                                       : std::max(a.restitution, b.restitution)}};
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
    static_contacts[at].pose.valid = false;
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
  joint.forces = {};
  joint.load = {};
  restart_joint(index);
  // Whether the two collide has changed. The one that moves finds or loses the other.
  const std::uint32_t side = bodies[joint.bodies[1]].is_dynamic() ? 1 : 0;
  for_each_collider(joint.bodies[side], [&](std::uint32_t at) {
    for_each_end(pairs, colliders[at].first_pair, [&](std::uint32_t pair, std::uint32_t) {
      if (!may_collide(pair_contacts[pair].manifold.a, pair_contacts[pair].manifold.b))
        remove_pair(pair);
    });
    static_contacts[at].pose.valid = false;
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
    if (!bodies[body].is_dynamic()) continue;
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
