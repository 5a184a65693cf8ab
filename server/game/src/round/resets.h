#pragma once

#include "round/player_cars.h"

namespace pileup::game {

/// Decides whether a car may be reset, and where to.
class Resets {
 public:
  /// The modes' last word on a reset: where it goes, or empty to refuse it.
  using Review = std::function<std::optional<Spawn>(const Player&, Spawn)>;

  Resets(RoundState& state, SpawnFinder& spawns, PlayerCars& cars, Review review)
      : state_(state), spawns_(spawns), cars_(cars), review_(std::move(review)) {}

  /// False if the rules do not allow it now.
  bool ask(Player& player);
  /// For a car that has taken a short cut: back to where it left the road.
  void put_back(Player& player);
  std::optional<Spawn> spot_for(const Player& player);

 private:
  /// A stretch of the route with no ground, in metres along it.
  struct Gap {
    float begin = 0, end = 0;
    bool fell_in = false;
  };

  /// Empty if the car goes back to the grid, or there is no route.
  std::optional<float> along_for(const Player& player) const;
  /// Outside a race, a car that has left its lap far behind is reset where it is, and the lap is
  /// void.
  bool gives_up_lap(const Player& player) const;
  /// One that the car has fallen into, or would have no run-up for.
  std::optional<Gap> gap_at(float along, Position car) const;
  static bool fell_twice(const Player& player, const Gap& gap);

  RoundState& state_;
  SpawnFinder& spawns_;
  PlayerCars& cars_;
  Review review_;
};

}  // namespace pileup::game
