#include "round/effects.h"

#include <algorithm>

#include "pileup/physics/error.h"

namespace pileup::game {

std::uint64_t Effects::tick_after(double delay_s) const {
  if (!(delay_s >= 0 && delay_s <= 1e6)) throw InputError("a boost's times are 0 to 1,000,000 s");
  return state_.lobby.tick + 1 + state_.lobby.ticks_in(delay_s);
}

CarEffects Effects::of(CarId car) const {
  if (!state_.world.cars().contains(car)) throw InputError("that car is not in the world");
  const auto found = effects_.find(car.index);
  if (found == effects_.end() || found->second.car != car) return {car};
  CarEffects effects = found->second;
  // A client may still replay the last second's inputs.
  const std::uint64_t second = state_.lobby.ticks_in(1);
  std::erase_if(effects.boosts, [&](const Boost& boost) {
    return boost.end_tick != 0 && boost.end_tick + second <= state_.lobby.tick;
  });
  return effects;
}

void Effects::commit(const CarEffects& effects) {
  validate(effects);
  const auto old = effects_.find(effects.car.index);
  const bool known = old != effects_.end() && old->second.car == effects.car;
  if (known ? old->second == effects : effects.empty()) return;
  if (!known) drop_stale();
  state_.events.effects.push_back(effects_[effects.car.index] = effects);
  if (effects.empty()) effects_.erase(effects.car.index);
}

void Effects::drop_stale() {
  std::erase_if(effects_, [&](const auto& entry) {
    if (state_.world.cars().contains(entry.second.car)) return false;
    state_.events.effects.push_back({entry.second.car});
    return true;
  });
}

void Effects::override_controls(CarId car, const ControlOverride& controls) {
  CarEffects effects = of(car);
  effects.controls = controls;
  commit(effects);
}

void Effects::boost(CarId car, const BoostDef& def) {
  CarEffects effects = of(car);
  Boost boost{def.name, def.acceleration, def.world_axes, def.buttons, tick_after(def.delay_s)};
  if (def.seconds != 0)
    boost.end_tick = boost.from_tick + (tick_after(def.seconds) - tick_after(0));
  const auto old = std::ranges::find(effects.boosts, def.name, &Boost::name);
  if (old == effects.boosts.end()) {
    effects.boosts.push_back(std::move(boost));
    return commit(effects);
  }
  // The same push again only lengthens one that is still to run, with no gap for the delay.
  const bool same = old->acceleration == boost.acceleration && old->buttons == boost.buttons &&
                    old->world_axes == boost.world_axes;
  if (same && (old->end_tick == 0 || old->end_tick >= tick_after(0)))
    boost.from_tick = std::min(boost.from_tick, old->from_tick);
  *old = std::move(boost);
  commit(effects);
}

void Effects::end_boost(CarId car, std::string_view name, double delay_s) {
  CarEffects effects = of(car);
  const std::uint64_t end = tick_after(delay_s);
  for (Boost& boost : effects.boosts) {
    if (boost.name == name && (boost.end_tick == 0 || boost.end_tick > end)) boost.end_tick = end;
  }
  commit(effects);
}

void Effects::carry(CarId car, const Cargo& cargo) {
  CarEffects effects = of(car);
  const auto old = std::ranges::find(effects.cargo, cargo.name, &Cargo::name);
  (old == effects.cargo.end() ? effects.cargo.emplace_back() : *old) = cargo;
  commit(effects);
}

void Effects::drop(CarId car, std::string_view name) {
  CarEffects effects = of(car);
  std::erase_if(effects.cargo, [&](const Cargo& cargo) { return cargo.name == name; });
  commit(effects);
}

}  // namespace pileup::game
