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
  std::optional<Spawn> spot_for(const Player& player);

 private:
  RoundState& state_;
  SpawnFinder& spawns_;
  PlayerCars& cars_;
  Review review_;
};

}  // namespace pileup::game
