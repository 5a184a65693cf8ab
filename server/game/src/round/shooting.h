#pragma once

#include <vector>

#include "lobby/lobby.h"
#include "round/replicated_state.h"

namespace pileup::game {

/// Shoot, select, cut and pull.
class Shooting {
 public:
  Shooting(const Lobby& lobby, World& world, ReplicatedState& replicated, TickEvents& events)
      : lobby_(lobby), world_(world), replicated_(replicated), events_(events) {}

  void allow(bool allowed);
  /// Does nothing if the car fired too recently. A zero `aim` is straight ahead.
  void fire(CarId car, PlayerId owner, Vec3 aim);
  void set_pull(CarId car, bool held);
  /// Before a car is removed.
  void forget(CarId car);
  /// Clears every selection of the prop.
  void release(PropId prop);

  void before_step();
  /// Adds the joints that it cuts to `cut`.
  void after_step(std::vector<JointId>& cut);

  Selection selection(CarId car) const;
  bool pulled(PropId prop) const;

 private:
  struct Gunner {
    CarId car;
    RateLimiter shots;
    bool holds_pull = false;
    Selection selection;
  };
  struct Ball {
    PropId prop;
    CarId shooter;  ///< Null once it has hit a moving prop.
    std::uint64_t expires_tick = 0;
  };

  Gunner* gunner(CarId car);
  void select(Gunner& gunner, Selection selection);
  void hit(PropId ball, PropId target, std::vector<JointId>& cut);
  void pull(CarId car, PropId prop);
  Position roof(CarId car) const;

  const Lobby& lobby_;
  World& world_;
  ReplicatedState& replicated_;
  TickEvents& events_;
  bool allowed_ = false;
  std::vector<Gunner> gunners_;  ///< The cars that have fired, by rising index.
  std::vector<Ball> balls_;      ///< Oldest first.
  std::vector<JointId> joints_;
};

}  // namespace pileup::game
