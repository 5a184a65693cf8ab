#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "pileup/physics/math.h"

namespace pileup {

enum class JointType : std::uint8_t {
  kBall,
  kSwingTwist,
  kHinge,
  kSlider,
  kFixed,
  kUniversal,
  kRope,
  kDistance
};

/// Describes one JointType, so that files, the wire and viewers need no list of their own.
struct JointTypeInfo {
  std::string_view name;  ///< As level files spell it.
  bool limits = false;    ///< Whether it takes JointDef::limits, and likewise `swing`.
  bool swing = false;
  bool drives = false;       ///< Whether it takes a motor and a spring.
  bool linear = false;       ///< Whether its position is in metres, not radians.
  bool two_anchors = false;  ///< Whether it takes `anchor_b` and `length`.
};
/// Indexed by JointType. Later releases only append to this.
std::span<const JointTypeInfo> joint_types();

/// Hinge angle, slider metres or twist, of b from its starting pose.
struct JointLimits {
  float lower = 0, upper = 0;
  bool operator==(const JointLimits&) const = default;
};

struct JointMotor {
  float speed = 0;      ///< rad/s or m/s.
  float max_force = 0;  ///< N m or N.
  bool operator==(const JointMotor&) const = default;
};

struct JointSpring {
  float frequency = 1;   ///< Hz.
  float damping = 0.5F;  ///< 1 is critical.
  float target = 0;      ///< rad or m.
  bool operator==(const JointSpring&) const = default;
};

/// A joint, apart from the two bodies that it joins.
struct JointDef {
  std::string name;  ///< Optional; unique among joints.
  JointType type = JointType::kBall;
  Position anchor;     ///< World space, as is `axis`.
  Vec3 axis{0, 1, 0};  ///< Any non-zero length.
  std::optional<JointLimits> limits;
  std::optional<float> swing;  ///< Swing-twist: the cone's half angle. Universal: each swing's.
  std::optional<JointMotor> motor;  ///< Hinges and sliders only, as is `spring`.
  std::optional<JointSpring> spring;
  std::optional<float> break_force;   ///< N.
  std::optional<float> break_torque;  ///< N m.
  bool collide = false;               ///< Whether the two bodies collide with each other.
  std::optional<Position> anchor_b;   ///< Ropes and distances: on b, if not at `anchor`.
  std::optional<float> length;        ///< Ropes and distances: m. Unset, that between the anchors.
  bool operator==(const JointDef&) const = default;
};

/// Throws InputError, whose message starts with the key and a colon.
void validate(const JointDef& def);

}  // namespace pileup
