#pragma once

#include "round/player_cars.h"

namespace pileup::game {

/// Decides whether a car may be reset, and where to.
class Resets {
 public:
  Resets(RoundState& state, SpawnFinder& spawns, PlayerCars& cars)
      : state_(state), spawns_(spawns), cars_(cars) {}

  /// False if the rules do not allow it now.
  bool ask(Player& player);
  std::optional<Spawn> spot_for(const Player& player);

 private:
  RoundState& state_;
  SpawnFinder& spawns_;
  PlayerCars& cars_;
};

}  // namespace pileup::game
