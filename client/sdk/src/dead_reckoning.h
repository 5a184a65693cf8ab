// Carries cars forward to the player's time without the physics, which only the nearest get.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "pileup/physics/ground.h"
#include "replica.h"

namespace pileup::sdk {

/// A car's course from its newest keyframe on. It keeps turning and gaining speed as it was,
/// follows the ground, and stops at a wall.
class Trajectory {
 public:
  Trajectory() = default;
  /// `buffer` is not empty.
  Trajectory(const InterpolationBuffer& buffer, const Ground& ground);

  Keyframe at(double time, const Ground& ground) const;
  const Keyframe& start() const { return start_; }

 private:
  void keep_to_ground(Keyframe& ahead, float seconds, const Ground& ground) const;

  Keyframe start_;
  float turn_rate_ = 0;     ///< Of its velocity about +Y, in rad/s.
  float acceleration_ = 0;  ///< Along its velocity.
  float ride_height_ = 0;   ///< Of its centre of mass.
  bool falls_ = false;      ///< False on a prop, of which the ground knows nothing.
};

class DeadReckoner {
 public:
  explicit DeadReckoner(std::shared_ptr<const Ground> ground) : ground_(std::move(ground)) {}

  /// Takes up the replica's news of cars, with no jump at `time`.
  void update(const Replica& replica, double time, double elapsed_s);
  /// Empty for a car that the last update() did not see.
  std::optional<Keyframe> sample(CarId car, double time) const;
  /// Goes on from where another has drawn the car.
  void take_over(CarId car, const Pose& drawn, double time);
  void clear() { cars_.clear(); }

 private:
  struct ReckonedCar {
    CarId id;
    Trajectory trajectory;
    ErrorSmoother smoother;
  };

  std::shared_ptr<const Ground> ground_;
  std::map<std::uint32_t, ReckonedCar> cars_;  ///< By index.
};

}  // namespace pileup::sdk
