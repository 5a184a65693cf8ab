// Finds a winding way over cramped or hilly ground, where no simple turn leads far.
#pragma once

#include <array>
#include <span>

#include "autopilot/ground_probe.h"
#include "autopilot/handling.h"

namespace pileup::autopilot {

/// A path is whole once it has the first many steps and leads on, and gives up at the second.
inline constexpr int kWholePathSteps = 10, kMaxPathSteps = 16;
/// Of the car's grip, since the ground is known only at a few points.
inline constexpr float kRoamingShare = 0.55F;

/// A line of equal steps that is safe to drive.
struct RoamingPath {
  Position origin;
  std::array<Vec3, kMaxPathSteps + 1> points{};  ///< From `origin`.
  std::array<float, kMaxPathSteps + 1> grips{};
  int count = 0;
  float step = 0;
  int viable = 0;        ///< The points up to the last from which a car need never back up.
  bool whole = false;    ///< It goes as far as was asked, and leads on.
  bool reaches = false;  ///< It ends at the target, so there is nothing to brake for.

  float reach() const { return step * static_cast<float>(count - 1); }
  /// Leading on counts for more than any length.
  float worth() const { return viable > 1 ? 1000 + step * static_cast<float>(viable) : reach(); }

  void add(const ProbedPlace& place, bool leads_on = false) {
    points[count] = place.position - origin;
    grips[count++] = place.grip;
    if (leads_on) viable = count;
  }
};

/// The places from which a car's middle would touch a prop: a rectangle, seen from above.
struct PropFootprint {
  PropFootprint() = default;
  PropFootprint(const SeenProp& prop, float clearance);
  bool contains(Position where) const;

  Position centre;
  Vec3 axis;
  float half_length = 0, half_width = 0;
};

/// Where the other cars will be, and where the props are.
struct Hazards {
  std::span<const CarMotion> cars;
  float clearance = 0;
  std::optional<Position> target;  ///< A chaser minds only wrecks, and not one that is its target.

  std::span<const PropFootprint> props;

  /// Whether one is in the way of a car that gets to `where` in `in_s` seconds.
  bool blocks(Position where, float in_s) const;
};

struct SearchStart {
  ProbedPlace place;
  Vec3 direction;  ///< Level, and of unit length.
  float speed = 0;
  float side = 1;  ///< The way to try turning first; 1 is right.
};

/// The best path that a depth-first search over short arcs finds within `budget` probes.
RoamingPath search_path(const GroundProbe& probe, const Handling& handling,
                        const SearchStart& start, const GroundLimits& limits,
                        const Hazards& hazards, int budget);

}  // namespace pileup::autopilot
