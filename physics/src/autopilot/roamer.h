#pragma once

#include <optional>
#include <span>

#include "autopilot/path_search.h"
#include "pileup/physics/autopilot.h"

namespace pileup::autopilot {

/// How to back up.
struct Reversal {
  float steer = 1;
  float metres = 0;
};

/// Drives over open ground, along short paths that it has probed.
class Roamer {
 public:
  Roamer(const GroundProbe& probe, const Handling& handling, std::uint32_t seed);

  void forget_path() { path_.count = 0, planned_s_ = 1e3F; }
  /// Makes for `target` as hard as it can, or wanders if there is none.
  void chase(std::optional<Position> target) { target_ = target; }
  bool chasing() const { return target_.has_value(); }
  /// The longer that the car has made no progress, the worse the ground that it will try.
  void set_stuck_for(float seconds) { stuck_s_ = seconds; }

  Setpoint drive(const CarMotion& self, float speed, float elapsed_s, float lag_s);
  Autopilot::View view(const CarMotion& self) const;
  void look(const CarMotion& self, std::span<const CarMotion> others,
            std::span<const SeenProp> props);

  /// The reversal after which the way ahead is longest. `steer` is preferred, so that a turn in
  /// several goes adds up.
  Reversal way_out(const CarMotion& self, float steer);
  /// Whether the car can back up a little further on that lock without going over an edge.
  bool room_behind(const CarMotion& self, float steer) const;

 private:
  void plan(const CarMotion& self, std::span<const CarMotion> others);
  void plan_speeds();
  void note_props(const CarMotion& self, std::span<const SeenProp> props);
  Vec3 wander_direction(const CarMotion& self, std::span<const CarMotion> others);
  /// A turn toward `goal` and then straight on, as far as other cars leave it clear.
  RoamingPath roll_out(const SearchStart& start, Vec3 goal, const Hazards& hazards) const;
  /// Cuts the path short at the first wall or edge.
  void clip_to_ground(RoamingPath& path, ProbedPlace at) const;
  SearchStart start_of(const CarMotion& self) const;
  Hazards hazards_of(std::span<const CarMotion> others) const;

  GroundProbe probe_;
  Handling handling_;
  SplitMix random_;
  float cruise_;
  std::optional<Position> target_;
  std::array<PropFootprint, 12> props_;  ///< The nearest.
  std::size_t prop_count_ = 0;
  RoamingPath path_;
  /// The square of the fastest speed at each of the path's points.
  std::array<float, kMaxPathSteps + 1> speeds_squared_{};
  int passed_ = 0;  ///< The last of the path's points that is behind the car.
  float planned_s_ = 1e3F;
  float stuck_s_ = 0;
};

}  // namespace pileup::autopilot
