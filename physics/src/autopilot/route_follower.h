#pragma once

#include <array>
#include <span>

#include "autopilot/handling.h"
#include "autopilot/reference_line.h"
#include "pileup/physics/autopilot.h"

namespace pileup::autopilot {

/// Drives along a road in one of three lanes: behind what is ahead, and past it where there is
/// room.
class RouteFollower {
 public:
  /// One that `rams` makes for the cars ahead instead.
  RouteFollower(const ReferenceLine& road, const Handling& handling, bool rams);

  /// Finds the car on the road anew.
  void locate(const CarMotion& self);
  /// `lag_s` is how long the controls take to answer.
  Setpoint drive(const CarMotion& self, float speed, float elapsed_s, float lag_s);
  Autopilot::View view(const CarMotion& self) const;
  void look(const CarMotion& self, std::span<const CarMotion> others);

  /// Takes another lane, after something unseen has stopped the car in this one.
  void try_another_lane() { lane_ = lane_ == 1 ? -1 : lane_ + 1; }
  /// Whether it is far from the road, or has reached the end of a stage.
  bool lost() const { return lost_; }

 private:
  /// A place in the road's own terms.
  struct FrenetPoint {
    int station = 0;   ///< Not wrapped, so that two can be subtracted.
    float along = 0;   ///< Metres past that station.
    float across = 0;  ///< Metres right of the middle.
  };
  /// The car that most limits the speed in one lane.
  struct Leader {
    float gap = 1e4F;  ///< Bumper to bumper, less the room to keep.
    float speed = 0;
  };
  struct Lane {
    Leader leader;
    bool taken = false;  ///< A car is alongside, or closing from behind.
  };

  FrenetPoint project(Position position, int guess) const;
  float lane_offset(int lane, const ReferencePoint& station) const;
  float sight(float speed) const;
  float stopping_room(const Leader& leader) const;
  float speed_behind(const Leader& leader) const;
  float road_speed(int station) const;
  void choose_lane(const std::array<Lane, 3>& lanes, float speed);

  const ReferenceLine* road_;
  Handling handling_;
  bool rams_;
  bool lost_ = false;
  int station_ = 0;
  int lane_ = 0;      ///< -1 is left.
  float across_ = 0;  ///< Where it steers for, which slides from lane to lane.
  float lag_s_ = 0;
  float waited_s_ = 0;
  float in_lane_s_ = 0;
  Leader leader_;
};

}  // namespace pileup::autopilot
