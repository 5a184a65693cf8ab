#pragma once

#include <map>

#include "round/round_state.h"

namespace pileup::game {

/// The overrides, boosts and cargo that a mode has put on cars.
class Effects {
 public:
  explicit Effects(RoundState& state) : state_(state) {}

  void override_controls(CarId car, const ControlOverride& controls);
  void boost(CarId car, const BoostDef& def);
  void end_boost(CarId car, std::string_view name, double delay_s);
  void carry(CarId car, const Cargo& cargo);
  void drop(CarId car, std::string_view name);
  void clear(CarId car) { commit({of(car).car}); }

  /// Forgets the effects of cars that have gone.
  void drop_stale();
  /// By index of car.
  const std::map<std::uint32_t, CarEffects>& all() const { return effects_; }

 private:
  /// Without the boosts that are over. Throws InputError for a stale handle.
  CarEffects of(CarId car) const;
  void commit(const CarEffects& effects);
  /// The first tick that is `delay_s` past the next.
  std::uint64_t tick_after(double delay_s) const;

  RoundState& state_;
  std::map<std::uint32_t, CarEffects> effects_;
};

}  // namespace pileup::game
