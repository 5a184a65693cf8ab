#pragma once

#include "round/lap_timer.h"
#include "round/resets.h"

namespace pileup::game {

/// Works each player's car for one step, from a person's input or from an autopilot.
class Drivers {
 public:
  struct Crossing {
    Player* player;
    Passage passage;
  };

  Drivers(RoundState& state, PlayerCars& cars, const LapTimer& laps, Resets& resets,
          Shooting& shooting)
      : state_(state), cars_(cars), laps_(laps), resets_(resets), shooting_(shooting) {}

  /// Gives the cars that went through a gate.
  std::span<const Crossing> drive();

 private:
  /// What is left to do for a car, on one thread and in order.
  struct Sighting {
    Passage passage;
    bool needs_reset = false;
  };
  /// The cars and props round one car.
  struct alignas(64) Traffic {
    std::vector<CarId> near;
    std::vector<CarMotion> seen;
    std::vector<PropId> near_props;
    std::vector<SeenProp> seen_props;
  };

  Sighting observe(Player& player, Position position) const;
  void act_on(Player& player, const Sighting& sighting);
  void drive_person(Player& player);
  void look_round(Autopilot& pilot, CarId car, const CarMotion& self, Traffic& traffic) const;
  /// Changes only the player and the car's controls, so threads can share this work.
  Sighting drive_autopilot(Player& player, Traffic& traffic) const;

  RoundState& state_;
  PlayerCars& cars_;
  const LapTimer& laps_;
  Resets& resets_;
  Shooting& shooting_;
  std::vector<Crossing> crossings_;
  std::vector<Sighting> sightings_;  ///< By place in the shift.
  std::vector<Traffic> traffic_;     ///< By thread.
};

}  // namespace pileup::game
