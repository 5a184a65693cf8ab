#pragma once

#include <optional>
#include <span>

#include "autopilot/viability_map.h"

namespace pileup::autopilot {

/// The worst ground that a plan accepts.
struct GroundLimits {
  float clearance = 0;  ///< Between the car's sides and walls or edges.
  float gradient = 0;   ///< Rise over run, in the ground's steepest direction and at full grip.
  float climb = 0;      ///< Likewise up its way, where the engine is the limit.
  float descent = 0;    ///< And down it, since the car may have to back out.
  float crest = 0;      ///< The sharpest fall in gradient, past which the car grounds; 0 for any.
  float min_normal_y = 0;  ///< Anything steeper is a wall.
  bool exact = false;      ///< Rays are used even where there is a map.
};

/// A place that a car can get to.
struct ProbedPlace {
  Position position;   ///< On the ground.
  float gradient = 0;  ///< Of the step that led here.
  float grip = 1;
  float gradient_before = 0;
};

/// What is worked out about a level's ground for those that roam it.
struct RoamingMaps {
  std::vector<float> grips;  ///< By material.
  FloorMap floors;
  ViabilityMap viability;
};

/// Tests a car's moves against the map of floors or, beyond that, with rays.
class GroundProbe {
 public:
  /// With no ground, every move is clear. It and `maps` must outlive the probe.
  GroundProbe(const Ground* ground, const RoamingMaps& maps, float car_width)
      : ground_(ground), maps_(&maps), half_width_(car_width / 2) {}

  /// Whether a car there, facing that way, need never back up.
  bool leads_on(Position place, Vec3 direction) const {
    return maps_->viability.leads_on(place, direction);
  }
  bool has_way_on(Position place) const { return maps_->viability.has_way_on(place); }
  /// Under a car's middle; that itself if the car is in the air.
  Position ground_under(Position middle) const;
  /// Where a car gets to, if it can make that level move.
  std::optional<ProbedPlace> step(const ProbedPlace& from, Vec3 move,
                                  const GroundLimits& limits) const;
  /// Whether a wheel at `offset` from the ground at `from` would hang over an edge.
  bool is_edge(Position from, Vec3 offset) const;

 private:
  std::optional<ProbedPlace> step_on_ground(const ProbedPlace& from, Vec3 move,
                                            const GroundLimits& limits) const;
  // Rays are rare, and stay out of line.
  [[gnu::noinline]] std::optional<FloorPoint> floor_by_ray(Position place, float reach) const;
  std::optional<FloorPoint> floor_at(Position from, Vec3 offset, float min_normal_y,
                                     bool mapped) const;
  [[gnu::noinline]] bool walled_off(Position from, Vec3 way, float min_normal_y) const;

  const Ground* ground_;
  const RoamingMaps* maps_;
  float half_width_;
};

}  // namespace pileup::autopilot
