// The records that the stages of a step pass between them.
#pragma once

#include "collision/contact_patch.h"
#include "rigid/mass.h"
#include "rigid/pools.h"

namespace pileup::rigid {

/// The body that stands for the ground and for a joint's missing end.
inline constexpr std::uint32_t kWorldBody = 0;

/// A prop, a car's rigid stand-in, or the world.
struct RigidBody {
  Position centre;  ///< Of mass.
  Quat rotation;    ///< Of the prop's own frame.
  Vec3 velocity, spin;
  Motion motion = Motion::kFixed;
  Filter filter;
  std::uint32_t index = kWorldBody;  ///< In RigidScene::bodies.
  std::uint32_t awake_slot = kNone;  ///< In RigidScene::awake.
  std::uint32_t solver_slot = 0;     ///< In its island.
  std::uint32_t first_collider = kNone;
  End first_joint;

  float mass = 0;
  MassDistribution distribution;
  float extent = 0;  ///< From the centre to the farthest point.
  float friction = 0.6F, restitution = 0, damping = 0;
  Vec3 acceleration{0, -kGravity, 0};  ///< From everything but contacts and joints.
  Vec3 angular_acceleration;
  /// The sum of its joints' forces times their levers, in N m: how stiffly tension holds it
  /// straight.
  float geometric_stiffness = 0;
  float rest_time = 0;
  BodyId id;

  bool moves() const { return motion == Motion::kMoving; }
  bool awake() const { return awake_slot != kNone; }
  /// False if its masks rule out even the ground.
  bool tangible() const { return collides(filter, {}); }
  Pose pose() const { return {centre - rotate(rotation, distribution.centre), rotation}; }
  Vec3 velocity_at(Vec3 arm) const { return velocity + cross(spin, arm); }
};

/// What a manifold did in the last tick.
struct ManifoldHit {
  Vec3 arm;     ///< From b's centre.
  Vec3 normal;  ///< From a toward b.
  float speed = 0, speed_b = 0, impulse = 0;
};

/// Up to four contact points that share a normal, and what the solver remembers of them.
struct Manifold {
  struct ManifoldPoint {
    Vec3 on_a, on_b;  ///< From each body's centre, in its own frame.
    float impulse = 0;
  };

  std::uint32_t a = kWorldBody, b = kWorldBody;
  std::uint32_t count = 0;
  Vec3 normal;  ///< From a toward b, in a's frame.
  std::array<ManifoldPoint, kMaxPatchPoints> points;
  Vec3 friction_impulse;
  float twist_impulse = 0;
  float friction = 0;
  Position ground_origin;  ///< Stands for a's centre when a is the world.
  ManifoldHit hit;
};

/// Where b stood relative to a when their points were found. They hold until it moves on.
struct RelativePose {
  Vec3 offset;
  Quat rotation;
  bool valid = false;
};

/// One shape of a body.
struct Collider {
  Aabb box;  ///< Holds it through the coming tick. Its leaf's box holds this one.
  /// If round, a capsule that does too: its core, from the world's origin, and its radius.
  Position core_start;
  Vec3 core;
  float core_reach = 0;  ///< 0 if it is not round.
  std::uint32_t body = kNone;
  std::uint32_t next = kNone;  ///< Of the same body.
  std::uint32_t leaf = kNone;  ///< A car's has none.
  End first_pair;
  bool buffered = false;  ///< Listed in RigidScene::move_buffer.
  float margin = 0;       ///< How far it may stray in the tick from where its velocity takes it.
  float inner_radius = 0;
  float lever = 0;    ///< How far its surface can move when the body turns by a radian.
  Vec3 middle, half;  ///< A box round its core, in the body's frame.
  Solid solid;        ///< About the body's centre, in its frame.
};

/// A collider's contacts with the ground.
struct GroundContacts {
  std::array<Manifold, kMaxGroundPatches> manifolds;
  std::uint32_t count = 0;
  Position centre;  ///< Of the body, when they were found.
  RelativePose pose;
};

/// Two colliders whose leaves touch.
struct ColliderPair {
  std::array<std::uint32_t, 2> colliders{};
  std::array<EndLinks, 2> links;
  std::uint64_t updated = 0;  ///< The last tick that looked at it.
  bool touching = false;
};

/// The bulk of a pair, kept apart so that walking pairs stays in the cache.
struct PairContact {
  RelativePose pose;
  Manifold manifold;
};

/// A car's wheel on a moving prop, for one tick. See WheelModel.
struct WheelLoad {
  std::uint32_t body = kNone;  ///< The prop's.
  Vec3 arm;                    ///< From its centre to the wheel's patch.
  Vec3 normal;
  float squash = 0;     ///< Of the spring at the start of the tick; negative while in the air.
  float clearance = 0;  ///< Left before the hard stop.
  float stiffness = 0, damping = 0;
  float mass = 0;          ///< The wheel's share of the car.
  float speed = 0;         ///< Of that share, along the normal.
  Vec3 tyre_impulse;       ///< On the prop, over the tick.
  float stop_impulse = 0;  ///< In the last sub-step.
};

}  // namespace pileup::rigid
