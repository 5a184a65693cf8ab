// The records that the stages of a step pass between them.
#pragma once

#include "car/rigid_car.h"
#include "collision/static_collider.h"
#include "rigid/mass.h"
#include "rigid/plain_floor.h"
#include "rigid/pools.h"

namespace pileup::rigid {

/// The body that stands for the ground and for a joint's missing end.
inline constexpr std::uint32_t kWorldBody = 0;

/// Shapes whose margins meet get contact points even when they are not closing. In metres.
inline constexpr float kLeastMargin = 0.01F;
/// Correcting errors may lift an island this far, in metres, above the least energy that it has
/// had.
inline constexpr float kEnergyCredit = 0.02F;

/// A car's bodywork: as a prop's friction, and on a road or wall.
inline constexpr float kHullFriction = 0.15F, kScrapingFriction = 0.65F;

/// The kinds of body, as AabbTree::Kinds. A guest is a car that has taken its step outside the
/// islands, and is in one only for the loose parts that it meets; see guests.h.
inline constexpr AabbTree::Kinds kPropKind = 1, kPartKind = 2, kCarKind = 4, kGuestKind = 8;

/// A prop, a car in an island, or the world.
struct RigidBody {
  Position centre;  ///< Of mass.
  Quat rotation;    ///< Of the prop's own frame.
  Vec3 velocity, spin;
  Motion motion = Motion::kFixed;
  Filter filter;
  bool ghost = false;       ///< A car that passes through cars.
  bool crumples = false;    ///< A car that breaks.
  bool loose_part = false;  ///< A prop that has come off a car.
  bool guest = false;
  bool same_shape = true;            ///< As in the last tick, which a car's may not be.
  bool round = false;                ///< It has a sphere or a capsule.
  bool strayed = false;              ///< Its contacts are about to be found again.
  std::uint32_t index = kWorldBody;  ///< In RigidScene::bodies.
  std::uint32_t awake_slot = kNone;  ///< In RigidScene::awake.
  std::uint32_t island = 0;          ///< In this tick, if it is awake.
  std::uint32_t solver_slot = 0;     ///< In its island.
  std::uint32_t first_collider = kNone;
  End first_joint;

  float mass = 0;
  MassDistribution distribution;
  float extent = 0;                   ///< From the centre to the farthest point.
  float lever = 0, inner_radius = 0;  ///< The greatest and the least of its colliders'.
  float friction = 0.6F, restitution = 0, damping = 0;
  Vec3 acceleration{0, -kGravity, 0};  ///< From everything but contacts and joints.
  Vec3 angular_acceleration;
  /// Its joints' forces times their levers, in N m: how stiffly tension holds it straight, about
  /// each principal axis.
  Vec3 geometric_stiffness;
  /// How often, in Hz, its contacts must be found again, because it or a kinematic neighbour spins.
  float refresh_rate = 0;
  float sunk = 0;  ///< How far it may have gone into something fixed in the last tick.
  float energy_credit = kEnergyCredit;
  float energy_lost = 0;  ///< By its island in the last tick, in J.
  float rest_time = 0;
  float hover_time = 0;         ///< For how long its island has kept in one place, still or not.
  Vec3 hover_move, hover_turn;  ///< In that time.
  BodyId id;
  CarId passes;  ///< The car that a loose part is not yet clear of.

  bool is_dynamic() const { return motion == Motion::kMoving; }
  bool awake() const { return awake_slot != kNone; }
  /// False if its masks rule out even the ground, which a car's never do.
  bool tangible() const { return id.car || collides(filter, {}); }
  bool meets_ground() const { return tangible() && !guest; }
  AabbTree::Kinds kind() const {
    if (id.car) return guest ? kGuestKind : kCarKind;
    return loose_part && is_dynamic() ? kPartKind : kPropKind;
  }
  /// The kinds that it can collide with.
  AabbTree::Kinds meets() const {
    if (guest) return kPartKind;
    return kind() == kPartKind ? AabbTree::kAnyKind : kPropKind | kPartKind | kCarKind;
  }
  Pose pose() const { return {centre - rotate(rotation, distribution.centre), rotation}; }
  Vec3 velocity_at(Vec3 arm) const { return velocity + cross(spin, arm); }
  /// Of its centre, `elapsed` seconds into the tick. Only a kinematic body is not already there.
  Pose pose_after(float elapsed) const {
    if (elapsed == 0 || motion != Motion::kKinematic) return {centre, rotation};
    if (spin == Vec3{}) return {centre + velocity * elapsed, rotation};
    return {centre + velocity * elapsed,
            normalised(rotation_about(normalised(spin), length(spin) * elapsed) * rotation)};
  }
  /// As the ground's: 1 for a prop of the default friction.
  float grip() const { return std::sqrt(friction / 0.6F); }
};

/// What a manifold did in the last tick.
struct ManifoldHit {
  Vec3 arm;     ///< From b's centre.
  Vec3 normal;  ///< From a toward b.
  float speed = 0, speed_b = 0, impulse = 0;
};

/// A ManifoldHit, or a hard landing, in the world.
struct BodyHit {
  std::uint32_t a = kWorldBody, b = kWorldBody;
  Position position;
  ManifoldHit hit;
  float denting_impulse = 0;
  std::uint32_t order = 0;  ///< Among those of its pair.
};

/// Up to four contact points that share a normal, and what the solver remembers of them.
struct Manifold {
  struct ManifoldPoint {
    Vec3 on_a, on_b;  ///< From each body's centre, in its own frame.
    float force = 0;
  };

  std::uint32_t a = kWorldBody, b = kWorldBody;
  std::uint32_t fixed_prop = kWorldBody;  ///< Which piece of the world, if a is that.
  std::uint32_t count = 0;
  Vec3 normal;  ///< From a toward b, in a's frame.
  std::array<ManifoldPoint, kMaxPatchPoints> points;
  Vec3 friction_force;
  float twist_torque = 0;
  float friction = 0, restitution = 0;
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
  std::uint32_t leaf = kNone;  ///< A car's has none outside an island.
  End first_pair;
  bool buffered = false;  ///< Listed in RigidScene::move_buffer.
  float margin = 0;       ///< How far it may stray in the tick from where its velocity takes it.
  float inner_radius = 0;
  float lever = 0;    ///< How far its surface can move when the body turns by a radian.
  Vec3 middle, half;  ///< A box round its core, in the body's frame.
  Solid solid;        ///< About the body's centre, in its frame.
};

/// A collider's contacts with the ground and with fixed props.
struct StaticContacts {
  std::array<Manifold, kMaxStaticPatches> manifolds;
  std::uint32_t count = 0;
  Position centre;  ///< Of the body, when they were found.
  RelativePose pose;
  std::uint64_t found_at = 0;  ///< The tick.
  PlainFloor floor;            ///< Of a loose part.
};

/// Two colliders, neither of them fixed, whose leaves touch.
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

/// A wheel of a car in an island.
struct CarWheel {
  /// Of the spring and the bump stop, and along and across the tyre.
  using Impulses = std::array<float, 4>;

  std::uint32_t car = kNone;  ///< Its body.
  car::WheelModel model;
  /// With the hub in the car's frame, and the rest in the frame of what it stands on.
  car::WheelContact contact;
  Impulses impulses{};                         ///< Per second, outside the solver.
  float rolling_speed = 0, landing_speed = 0;  ///< When the tick began.
  float stop_impulse = 0;                      ///< Over the tick.

  bool yields = false;  ///< Its car's hull is pressed against a wall.
  float side_grip = 1;  ///< The share that scraping leaves it.

  bool bears() const { return contact.found && impulses[0] + impulses[1] > 0; }
};

}  // namespace pileup::rigid
