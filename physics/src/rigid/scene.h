#pragma once

#include "pileup/physics/props.h"
#include "rigid/body.h"
#include "rigid/joints/joint_record.h"

namespace pileup::rigid {

/// Room is made for this many cars in islands, before any is needed.
inline constexpr std::size_t kCarsExpected = 256;

struct PropRecord {
  PropDef def;
  std::uint32_t body = kNone;
};

/// Every body, collider, pair and joint of a world, and the edits that keep them in step with
/// each other. Arguments are already checked.
struct RigidScene {
  RigidScene(const Ground& world_ground, int tick_rate);

  PropId add_prop(const PropDef& wanted);
  void remove_prop(std::uint32_t prop);
  /// For a prop of one box or hull, far lighter than a car.
  void make_loose_part(std::uint32_t body);
  void set_state(std::uint32_t body, const PropState& state);
  void set_motion(std::uint32_t body, Motion motion);
  void set_filter(std::uint32_t body, Filter filter, bool ghost = false);

  /// Has no colliders and is asleep.
  std::uint32_t add_body();
  /// Its solid is left for the caller to set.
  std::uint32_t add_collider(std::uint32_t body);
  /// With its colliders, pairs and joints.
  void remove_body(std::uint32_t body);
  /// It keeps its joints, but sleeps and touches nothing until its boxes are next updated.
  void withdraw(std::uint32_t body);
  void expect_cars(std::size_t count);

  /// Does nothing to a fixed body.
  void wake(std::uint32_t body);
  /// Wakes a sleeping body that is not kinematic.
  void wake_moving(std::uint32_t body) {
    if (!bodies[body].awake() && bodies[body].is_dynamic()) wake(body);
  }
  void put_to_sleep(std::uint32_t body);
  /// Brings its colliders' boxes up to date with its pose and velocity.
  void update_boxes(std::uint32_t body);
  /// The same for the coming `seconds`, but leaves the trees alone.
  void fit_boxes(std::uint32_t body, float seconds);
  /// As RigidBody::refresh_rate, for its own spin.
  float refresh_rate_of(const RigidBody& body) const;
  /// For a body whose solids have just been set.
  void measure(std::uint32_t body);
  /// Whether two bodies' motions, masks and joints let them collide.
  bool may_collide(std::uint32_t a, std::uint32_t b) const;
  /// Does nothing if the two have a pair already, or may not collide.
  void pair_up(std::uint32_t collider, std::uint32_t other);
  /// The same for two that are known to be no pair yet.
  void add_pair(std::uint32_t collider, std::uint32_t other);
  /// Wakes what the pair held.
  void remove_pair(std::uint32_t pair);

  JointId add_joint(JointDef def, const std::array<JointEnd, 2>& ends,
                    std::array<std::uint32_t, 2> joined);
  void remove_joint(std::uint32_t joint);
  void set_broken(std::uint32_t joint, bool broken);
  /// Wakes its bodies and forgets what its axes were doing.
  void restart_joint(std::uint32_t joint);

  template <class Visit>
  void for_each_collider(std::uint32_t body, const Visit& visit) const {
    for (std::uint32_t at = bodies[body].first_collider; at != kNone; at = colliders[at].next) {
      visit(at);
    }
  }
  /// Calls `visit(joint, other body)` for the joints that hold.
  template <class Visit>
  void for_each_joint(std::uint32_t body, const Visit& visit) const {
    for_each_end(joints, bodies[body].first_joint, [&](std::uint32_t joint, std::uint32_t side) {
      if (!joints[joint].broken) visit(joint, joints[joint].bodies[1 - side]);
    });
  }

  /// Calls `visit(collider)` for each, fixed or not, whose leaf passes `test(box)`.
  template <class Test, class Visit>
  void search(const Test& test, const Visit& visit, AabbTree::Kinds kinds) const {
    for (const AabbTree* tree : {&fixed_tree, &moving_tree})
      tree->search(
          test, [&](std::uint32_t at) { visit(colliders[at]); }, kinds);
  }
  template <class Visit>
  void overlap(const Aabb& box, const Visit& visit, AabbTree::Kinds kinds) const {
    search([&](const Aabb& other) { return box.touches(other); }, visit, kinds);
  }
  /// The first fixed prop along a short ray that passes `test(body)`. `direction` has unit length.
  template <class Test>
  std::optional<ConvexHit> cast_at_fixed(Position from, Vec3 direction, float limit,
                                         const Test& test) const {
    std::optional<ConvexHit> first;
    fixed_tree.overlap(Aabb::around(from, 0).swept(direction * limit), [&](std::uint32_t at) {
      const RigidBody& body = bodies[colliders[at].body];
      if (!test(body)) return;
      if (const auto hit =
              cast_ray(colliders[at].solid, {body.centre, body.rotation}, from, direction, limit))
        first = hit, limit = hit->distance;
    });
    return first;
  }

  const Ground* ground;
  float dt;
  int sub_steps;           ///< In a tick, unless something spins fast.
  std::uint64_t tick = 0;  ///< Counts from 1 during the first step.

  Registry<PropId, PropRecord> props;
  Registry<JointId, JointRecord> joints;
  Pool<RigidBody> bodies;
  Pool<Collider> colliders;
  std::vector<StaticContacts> static_contacts;  ///< By collider.
  Pool<ColliderPair> pairs;
  std::vector<PairContact> pair_contacts;  ///< By pair.
  /// The joints that moving bodies link are either all in groups or all out of them.
  Pool<JointGroup> groups;
  AabbTree fixed_tree, moving_tree;  ///< Of colliders. The second has kinematic ones and cars too.
  std::uint64_t fixed_changes = 0;   ///< Rises when a fixed prop comes or moves.
  std::vector<std::uint32_t> awake, loose_parts;
  std::vector<std::uint32_t> move_buffer;  ///< Colliders that may have new neighbours.

 private:
  AabbTree& tree_of(const RigidBody& body) {
    return body.motion == Motion::kFixed ? fixed_tree : moving_tree;
  }
  /// Wakes what may rest on the body where its boxes are, and outdates its contacts.
  void disturb_neighbours(std::uint32_t body);
  void buffer_move(std::uint32_t collider);
  /// Drops its pairs, to find them afresh.
  void forget_pairs(std::uint32_t body);
  void ungroup_from(std::uint32_t body);
  void joint_changed(std::uint32_t joint);

  PropDef adding_;
  std::vector<std::uint32_t> pending_;
};

}  // namespace pileup::rigid
