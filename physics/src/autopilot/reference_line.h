#pragma once

#include <span>
#include <vector>

#include "autopilot/handling.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup::autopilot {

/// The racing line, as it passes a ReferencePoint.
struct LinePoint {
  float offset = 0;  ///< Metres to the right of the middle.
  Vec3 forward;
  float curvature = 0;      ///< Positive to the right.
  float speed_squared = 0;  ///< As that of the middle.
  int next_bend = 0;        ///< The side of its inside; 1 is right, and 0 is that none is near.
};

/// The middle of the road at one place.
struct ReferencePoint {
  Position position;
  Vec3 forward;  ///< Level, and of unit length.
  float half_width = 0;
  /// The square of the fastest speed here that still makes every bend and crest ahead, for a car
  /// that corners at 1 m/s^2 and brakes at ReferenceLine::kBrakingShare of that. It scales with the
  /// grip.
  float speed_squared = 0;
  float grip = 1;
  LinePoint line;

  Position on_line() const { return position + right_of(forward) * line.offset; }
};

/// A route as evenly spaced stations, so that a distance is an index.
class ReferenceLine {
 public:
  /// The rest of the grip is kept for steering while braking.
  static constexpr float kBrakingShare = 0.8F, kLineBrakingShare = 0.88F;

  /// It bends round the walls and fixed props that stand on the road.
  ReferenceLine(const Route& route, const Ground* ground, std::span<const LevelProp> props);

  bool empty() const { return stations_.empty(); }
  bool closed() const { return closed_; }
  int size() const { return static_cast<int>(stations_.size()); }
  float spacing() const { return spacing_; }
  float length() const { return spacing_ * static_cast<float>(closed_ ? size() : size() - 1); }
  /// How many whole stations there are in a distance.
  int stations_in(float metres) const { return static_cast<int>(metres * per_metre_); }

  bool is_end(int index) const { return !closed_ && (index <= 0 || index >= size() - 1); }

  /// Any index is good: a loop wraps it, and a stage clamps it.
  int wrap(int index) const { return index >= 0 && index < size() ? index : wrap_outside(index); }
  const ReferencePoint& operator[](int index) const {
    return stations_[static_cast<std::size_t>(wrap(index))];
  }

  /// Searches the whole road. Where it crosses itself, `facing` chooses between the two ways.
  int nearest(Position position, Vec3 facing = {}) const;

 private:
  int wrap_outside(int index) const;
  void lay_stations(const Route& route);
  void point_forward();
  void avoid_obstacles(const Ground* ground, std::span<const LevelProp> props);
  void lay_racing_line(const Ground* ground);
  void plan_speeds(const Ground* ground);
  /// Lowers `speeds`, the squares of what each point's own bend allows, to what those ahead do.
  void brake_for_bends(std::vector<float>& speeds, std::span<const float> grips, float share,
                       float at_end) const;
  /// The mean curvature from `reach` stations before `index` to as many after.
  float mean_curvature(int index, int reach) const;
  float bend_of_middle(int index) const;
  float cornering_limit(int index, float bend, float grip) const;

  std::vector<ReferencePoint> stations_;
  bool closed_;
  float spacing_ = 1;
  float per_metre_ = 1;
};

}  // namespace pileup::autopilot
