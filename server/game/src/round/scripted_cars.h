#pragma once

#include <vector>

#include "pileup/physics/world.h"
#include "round/shooting.h"

namespace pileup::game {

/// Drives a level's scripted cars.
class ScriptedCars {
 public:
  /// `world` is as the level made it.
  ScriptedCars(const Level& level, World& world);

  void before_step(Shooting& shooting);

 private:
  struct Actor {
    CarId car;
    std::span<const ScriptStep> steps;  ///< Those still to come.
    Controls controls;
    bool pull = false;
  };

  World& world_;
  std::vector<Actor> actors_;
};

}  // namespace pileup::game
