// A manifold as the solver holds it: a row for each point, and friction at its middle, with two
// rows for sliding and one for twisting.
#pragma once

#include "rigid/body_pair.h"

namespace pileup::rigid {

// An overlap is a heavily damped spring at about a fifth of the sub-step rate. Stiffer, tall
// piles start to shake.
inline constexpr float kSpringAngle = 1.3F;  ///< Its radians in a sub-step.
inline constexpr float kDampingRatio = 10;
inline constexpr float kPushShare = kSpringAngle / (2 * kDampingRatio + kSpringAngle);
inline constexpr float kSoftness = 1 / (1 + kSpringAngle * (2 * kDampingRatio + kSpringAngle));
/// A point under a great load stiffens, so as to sink no farther than this, in metres.
inline constexpr float kMostSink = 0.003F;
/// Overlapping bodies part no faster than this, in m/s.
inline constexpr float kMaxPushSpeed = 3;
/// Points nearer than this, in metres, have arrived.
inline constexpr float kTouching = 0.0005F;
inline constexpr int kMaxPatchSweeps = 12;

struct PointConstraint {
  AngularJacobian lever;
  float effective_mass = 0, impulse = 0;
  float first_gap = 0, gap = 0;
  float radius = 0;   ///< From the middle.
  float rebound = 0;  ///< The speed to leave at, if it is hit in this sub-step.
};
struct ContactConstraint {
  V3 normal;
  std::array<V3, 2> tangents;
  std::array<AngularJacobian, 2> slide_levers;
  V3 twist_a, twist_b;
  /// A symmetric 2 x 2 matrix, and then a mass that is safe in every direction.
  std::array<float, 4> slide_mass{};
  std::array<float, 2> slide_impulse{};
  std::array<float, 2> carried{};  ///< See BodyPair::carried_acceleration().
  float twist_mass = 0, twist_impulse = 0;
  float friction = 0, restitution = 0, fastest_rebound = 0;
  float softness = 0, total_impulse = 0;
  float push_share = 0;  ///< Of an overlap, that a sub-step undoes.
  std::uint32_t a = 0, b = 0, count = 0;
  PointConstraint* points = nullptr;
  Manifold* manifold = nullptr;
};

}  // namespace pileup::rigid
