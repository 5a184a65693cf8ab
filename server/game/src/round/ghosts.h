#pragma once

#include "round/round_state.h"

namespace pileup::game {

/// Lets a car that has just been placed pass through others, until it is safe for it to be solid.
class Ghosts {
 public:
  explicit Ghosts(RoundState& state) : lobby_(state.lobby), world_(state.world) {}

  void begin(CarId car);
  /// Leaves the car as it is from now on.
  void forget(CarId car);
  void end_those_due();

 private:
  struct Ghost {
    CarId car;
    std::uint64_t since_tick;
  };

  bool about_to_be_hit(CarId car);

  const Lobby& lobby_;
  World& world_;
  std::vector<Ghost> ghosts_;
  std::vector<CarId> near_;
};

}  // namespace pileup::game
