#pragma once

#include <string>

#include "pileup/sdk/scene.h"

namespace pileup::viewer {

/// Chooses the car that the camera follows: the player's own while they drive, or else the one
/// being watched. It leaves a car that has just been wrecked for a survivor.
class Follower {
 public:
  /// Watches the player of that name once there is one; until then, the leader.
  explicit Follower(std::string name = {}) : wanted_name_(std::move(name)) {}

  /// `step` moves that many cars on. Null if the chosen car is not in the scene.
  const SceneCar* follow(const Scene& scene, int step);
  /// Whose car it is; 0 for a scripted car, or none.
  PlayerId player() const { return chosen_.player; }

 private:
  /// A player outlasts their cars, and may be too far off to have one in the scene.
  struct FollowedCar {
    PlayerId player = 0;
    CarId scripted_car;
    bool operator==(const FollowedCar&) const = default;
  };

  bool wreck_is_stale(const Scene& scene);

  std::string wanted_name_;
  FollowedCar chosen_;
  bool watched_running_ = false;  ///< The chosen car was seen before it was out, last at this tick.
  double running_tick_ = 0;
};

}  // namespace pileup::viewer
