#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "round/track_limits.h"

namespace pileup::game {

/// How far one car has come.
struct LapProgress {
  std::optional<Position> last;  ///< Empty after a reset, whose jump passes no gate.
  double last_s = 0;
  std::uint32_t next_gate = 0;
  std::uint32_t gates_passed = 0;
  std::optional<double> lap_began_s;  ///< Empty until it crosses the start line.
  std::optional<RoadContact> road;    ///< Only for people, and once their lap has begun.
};

struct Passage {
  std::uint32_t first_gate = 0, gates = 0;  ///< Those that it has just gone through.
  std::optional<double> lap_s;              ///< Of the lap that it has just ended.
  double at_s = 0;                          ///< When that lap ended.
  bool missed_gate = false;                 ///< It passed the gate after the one that it needs.
  bool cut = false;                         ///< It has gained by leaving the road.
};

/// The gates of a level, and the timing of laps through them.
class Course {
 public:
  /// A level with a route but no checkpoints gets gates along the route.
  Course(const Level& level, const RoadMap& map);

  bool empty() const { return gates_.size() < 2; }
  std::uint32_t count() const { return static_cast<std::uint32_t>(gates_.size()); }
  bool closed() const { return closed_; }
  /// Along the route, or else from gate to gate.
  float length() const;

  /// Notes that the car is at `position` at time `now_s`. When `strict`, a lap ends only by going
  /// through every gate; otherwise crossing the start line begins a new one whatever was missed.
  /// With `limits`, it also looks for short cuts; unless `strict`, one ends the lap uncounted.
  Passage follow(LapProgress& progress, Position position, double now_s, bool strict,
                 bool limits) const;
  /// Counts the gates up to `along` the route as passed, but never the finish.
  void skip_to(LapProgress& progress, float along) const;
  /// Rises as the car gets on: the gates passed, and a share of the way to the next.
  double advance(const LapProgress& progress) const;

  /// Metres along the route of the point nearest to `position` that lies between the car's last
  /// gate and its next; for a car that is off the road, no further on than where it left. Needs a
  /// route.
  float earned_distance(const LapProgress& progress, Position position) const;
  /// The last gate that the car passed.
  Spawn last_gate(const LapProgress& progress) const;

 private:
  struct TimingGate {
    Position position;
    Vec3 forward;
    float half_width = 0;
    float along = 0;  ///< On the route, if there is one.
  };

  /// The share of the way from `from` to `to` at which a car goes through, or flies over.
  std::optional<float> crossing(std::uint32_t gate, Position from, Position to) const;
  bool cuts(LapProgress& progress, Position from, Position to) const;

  const TimingGate& before(std::uint32_t gate) const {
    return gates_[(gate + count() - 1) % count()];
  }
  void add_gate(const Checkpoint& checkpoint, float along);

  const RoadMap* map_;
  bool closed_;
  TrackLimits limits_{*map_, closed_};
  std::vector<TimingGate> gates_;
};

}  // namespace pileup::game
