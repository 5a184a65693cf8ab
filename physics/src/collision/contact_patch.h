// Where two convex shapes touch, or will within a tick.
//
// A shape that moves is swept to where it first comes near, and the points are found there. The
// solver then lets the gap close and no more, so nothing tunnels, and a near miss is still a miss.
#pragma once

#include "collision/separation.h"

namespace pileup::collision {

inline constexpr std::size_t kMaxPatchPoints = 4;

struct PatchPoint {
  Vec3 on_a, on_b;  ///< With the shapes where they were before the sweep.
};

struct ContactPatch {
  Vec3 normal;  ///< From a toward b.
  std::uint32_t count = 0;
  std::array<PatchPoint, kMaxPatchPoints> points;
};

struct Sweep {
  Vec3 motion;       ///< Of b relative to a, over the tick.
  float margin = 0;  ///< Points this near are kept, for what turning and forces may add.
};

/// Has no points if the shapes stay apart. `b` is left somewhere along its sweep.
ContactPatch find_patch(const Convex& a, Convex& b, const Sweep& sweep);

/// Of `points`, keeps the deepest along the patch's normal, and those that span the most with it.
void choose_points(ContactPatch& contact, std::span<const PatchPoint> points);
/// Adds the points of `more`, and chooses likewise.
void widen(ContactPatch& contact, const ContactPatch& more);

/// Two shapes, as b is carried along its sweep.
class SweptPair {
 public:
  SweptPair(const Convex& a, Convex& b, const Sweep& sweep) : a_(a), b_(b), sweep_(sweep) {}

  /// Carries b on until it is within the margin. Empty if it never is.
  std::optional<Separation> approach();
  /// The points on a face, but none that starts deeper than `floor`.
  ContactPatch on_face(const Separation& gap, float floor);
  ContactPatch at(const Separation& gap);

 private:
  Vec3 remaining() const { return sweep_.motion - advanced_; }
  void advance(float share);
  PatchPoint point(Vec3 on_a, Vec3 on_b) const { return {on_a, on_b - advanced_}; }
  ContactPatch clip_to_face(const Separation& gap, float floor) const;
  void widen_between_edges(ContactPatch& contact) const;
  void widen_along_capsule(ContactPatch& contact) const;
  void widen_between_capsules(ContactPatch& contact) const;

  const Convex& a_;
  Convex& b_;
  Sweep sweep_;
  Vec3 advanced_;
};

}  // namespace pileup::collision
