// Finds a winding way over cramped or hilly ground, where no simple turn leads far.
#pragma once

#include <array>
#include <span>

#include "autopilot/ground_probe.h"
#include "autopilot/handling.h"

namespace pileup::autopilot {

inline constexpr int kMaxPathSteps = 16;
/// Of the car's grip, since the ground is known only at a few points.
inline constexpr float kRoamingShare = 0.55F;

/// A line of equal steps that is safe to drive.
struct RoamingPath {
  Position origin;
  std::array<Vec3, kMaxPathSteps + 1> points{};  ///< From `origin`.
  std::array<float, kMaxPathSteps + 1> grips{};
  int count = 0;
  float step = 0;
  bool whole = false;    ///< It goes as far as was asked.
  bool reaches = false;  ///< It ends at the target, so there is nothing to brake for.

  void add(const ProbedPlace& place) {
    points[count] = place.position - origin;
    grips[count++] = place.grip;
  }
};

/// Where the other cars will be.
struct Traffic {
  std::span<const CarMotion> cars;
  float clearance = 0;
  std::optional<Position> target;  ///< A chaser minds only wrecks, and not one that is its target.

  /// Whether one is in the way of a car that gets to `where` in `in_s` seconds.
  bool blocks(Position where, float in_s) const;
};

struct SearchStart {
  ProbedPlace place;
  Vec3 direction;  ///< Level, and of unit length.
  float speed = 0;
  float side = 1;  ///< The way to try turning first; 1 is right.
};

/// The longest path that a depth-first search over short arcs finds within `budget` probes.
RoamingPath search_path(const GroundProbe& probe, const Handling& handling,
                        const SearchStart& start, const GroundLimits& limits,
                        const Traffic& traffic, int budget);

}  // namespace pileup::autopilot
