#pragma once

#include <array>
#include <span>

#include "autopilot/reference_line.h"
#include "autopilot/temperament.h"

namespace pileup::autopilot {

/// Drives along a road: on the racing line when it can, and in one of three lanes when it is
/// passing, defending or in a crowd.
class RouteFollower {
 public:
  /// `handling` is at the temperament's pace. One that `rams` makes for the cars ahead instead.
  RouteFollower(const ReferenceLine& road, const Handling& handling, const Temperament& temperament,
                SplitMix random, bool rams);

  /// Finds the car on the road anew.
  void locate(const CarMotion& self);
  /// `lag_s` is how long the controls take to answer.
  Setpoint drive(const CarMotion& self, float speed, float elapsed_s, float lag_s);
  Autopilot::View view(const CarMotion& self) const;
  void look(const CarMotion& self, std::span<const CarMotion> others,
            std::span<const SeenProp> props);

  /// Takes another lane, after something unseen has stopped the car in this one.
  void try_another_lane() { take(lane_ >= 1 ? -1 : lane_ + 1); }
  /// Whether it is far from the road, or has reached the end of a stage.
  bool lost() const { return lost_; }

 private:
  /// The racing line counts as a lane, after -1 on the left, 0 and 1.
  static constexpr int kLine = 2;

  /// A place in the road's own terms.
  struct FrenetPoint {
    int station = 0;   ///< Not wrapped, so that two can be subtracted.
    float along = 0;   ///< Metres past that station.
    float across = 0;  ///< Metres right of the middle.
  };
  /// The car or prop that most limits the speed in one lane.
  struct Leader {
    float gap = 1e4F;  ///< Bumper to bumper, less the room to keep.
    float speed = 0;
  };
  struct Lane {
    Leader leader;
    bool taken = false;  ///< A car is alongside, or closing from behind.
  };
  /// What one look finds.
  struct Surroundings {
    FrenetPoint me;
    float speed = 0;  ///< Its own, along the road.
    std::array<Lane, 4> lanes;
    Leader straight_on;
    int pack = 0;          ///< The cars within a few lengths.
    bool crowded = false;  ///< A car is alongside, and not just close behind in its tracks.
    bool pressed = false;  ///< A car is close behind, and no slower.

    Lane& operator[](int lane) { return lanes[lane + 1]; }
    const Lane& operator[](int lane) const { return lanes[lane + 1]; }
  };

  FrenetPoint project(Position position, int guess) const;
  /// Empty for what is off the road, or on another stretch of it.
  std::optional<FrenetPoint> find_on_road(Position position, Position self, int near) const;
  float lead_of(const FrenetPoint& it, const FrenetPoint& me) const;
  float lane_offset(int lane, const ReferencePoint& station) const;
  float sight(float speed) const;
  float stopping_room(const Leader& leader) const;
  float speed_behind(const Leader& leader) const;
  float lane_speed(int station) const;
  float line_speed(int station) const;
  Vec3 aim(const CarMotion& self, const FrenetPoint& me, float pace, float elapsed_s);
  void keep_nearer(Leader& kept, const Leader& found) const;
  void note_car(const CarMotion& other, const FrenetPoint& it, Surroundings& around) const;
  void note_prop(const SeenProp& prop, const FrenetPoint& it, Surroundings& around) const;
  int nearest_lane(const Surroundings& around) const;
  float worth_of(int lane, const Surroundings& around) const;
  bool defend(const Surroundings& around);
  void choose_lane(const Surroundings& around);
  void take(int lane);

  const ReferenceLine* road_;
  Handling handling_;
  float lane_grip_, line_grip_;  ///< m/s^2.
  bool rams_, defends_;
  Mistakes mistakes_;
  bool lost_ = false;
  bool defending_ = false;
  int station_ = 0;
  int lane_ = 0;
  float across_ = 0;      ///< Where it steers for, which slides from lane to lane.
  float off_line_ = 0;    ///< The same, from the racing line.
  float line_share_ = 0;  ///< Rises to 1 on the racing line, so that no change is sudden.
  float lag_s_ = 0;
  float waited_s_ = 0;
  float in_lane_s_ = 0;
  float since_defence_s_ = 0;
  Leader leader_;
};

}  // namespace pileup::autopilot
