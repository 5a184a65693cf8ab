#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "pileup/physics/handles.h"
#include "pileup/physics/joint.h"

namespace pileup {

class RigidSystem;

inline constexpr std::size_t kMaxJoints = 1 << 18;

/// Joints hold to 2 cm while no body that bears on them outweighs a jointed one by more than this.
inline constexpr float kMaxJointMassRatio = 200;
/// More joints than this, linked by moving bodies, are solved in parts, and hold less well.
inline constexpr std::size_t kMaxLinkedJoints = 2500;

/// Where a joint holds one of its bodies. The two ends' frames start with one rotation, and
/// at the two anchors.
/// A frame's +Z is the joint's axis, and a universal joint swings about its +X and +Y.
struct JointEnd {
  BodyId body;  ///< Null for the world.
  /// In the prop's own frame, in the car's (about its centre of mass), or in the world.
  Pose frame;
  bool operator==(const JointEnd&) const = default;
};

/// What a joint carried in the last step, its motor and spring aside.
struct JointLoad {
  float force = 0;   ///< N.
  float torque = 0;  ///< N m.
};

/// The joints of one World. A stale handle, NaN or absurd value throws InputError and changes
/// nothing. A joint goes when one of its props does, or at the next step when its car does.
class Joints {
 public:
  /// Joins two bodies as they now stand. Each is a prop, a car or the world.
  JointId add(const JointDef& def, BodyId a, BodyId b);
  /// Joins two bodies by the ends() of a joint in another world, wherever they now stand.
  /// The anchors and axis of `def` give only a length that is unset.
  JointId add(const JointDef& def, const std::array<JointEnd, 2>& ends);
  void remove(JointId joint);
  bool contains(JointId joint) const;
  /// Null if there is none.
  JointId find(std::string_view name) const;
  /// Every joint, broken or not, by rising index. Adding or removing one invalidates the span.
  std::span<const JointId> all() const;
  /// Replaces `found` with the body's joints, broken or not, by rising index.
  void attached_to(BodyId body, std::vector<JointId>& found) const;

  /// As added, but with the present motor and spring.
  const JointDef& def(JointId joint) const;
  /// Of a, then of b.
  std::array<JointEnd, 2> ends(JointId joint) const;
  /// The ends' frames in the world, as the bodies now stand.
  std::array<Pose, 2> frames(JointId joint) const;
  /// A slider's or rope's metres, or else the angle of b about the axis, from -pi to pi.
  float position(JointId joint) const;
  JointLoad load(JointId joint) const;

  /// Hinges and sliders only. Empty switches it off.
  void set_motor(JointId joint, const std::optional<JointMotor>& motor);
  void set_spring(JointId joint, const std::optional<JointSpring>& spring);

  /// The joint keeps its handle and name, but holds nothing. Raises no JointBreak.
  void cut(JointId joint);
  /// The joint holds again. Bodies that have parted are drawn together at walking pace, and the
  /// joint cannot break until they meet; set their states first to have them back at once.
  void restore(JointId joint);
  /// Whether it was cut, or broke by itself.
  bool broken(JointId joint) const;

  /// The joints that broke in the last step, and those added, cut, restored or given a motor or
  /// spring just before it. Each appears once; some may since have been removed.
  std::span<const JointId> changed() const;

 private:
  friend class World;
  explicit Joints(RigidSystem& system) : system_(&system) {}
  RigidSystem* system_;
};

}  // namespace pileup
