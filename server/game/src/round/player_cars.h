#pragma once

#include "round/ghosts.h"
#include "round/shooting.h"
#include "round/spawn_finder.h"

namespace pileup::game {

/// Puts players' cars into the world, moves them and takes them out, and knows whose each is.
class PlayerCars {
 public:
  PlayerCars(RoundState& state, SpawnFinder& spawns, Ghosts& ghosts, ReplicatedState& replicated,
             Shooting& shooting);

  /// With no room, the player waits for some.
  void spawn(Player& player, std::optional<Spawn> where = {});
  void spawn_those_waiting();
  void move(Player& player, const Spawn& spot);
  void remove(Player& player);
  /// Has autopilots drive a spec as it is now tuned.
  void retune(std::uint32_t spec);
  /// A new one, for the car as it is now.
  void seat_autopilot(Player& player);

  Player* owner(CarId car) const;
  std::span<Player* const> people() const { return people_; }
  /// Autopilots take turns, a shift to a tick, so that each decides about 20 times a second.
  std::span<const std::vector<Player*>> shifts() const { return shifts_; }
  std::uint64_t respawns() const;

 private:
  struct QueuedSpawn {
    Player* player;
    std::optional<Spawn> where;
  };

  bool try_spawn(Player& player, std::optional<Spawn> where);
  void add(Player& player, const Spawn& spot);

  std::vector<Player*>& shift_of(const Player& player);

  RoundState& state_;
  Cars& cars_ = state_.world.cars();
  SpawnFinder& spawns_;
  Ghosts& ghosts_;
  ReplicatedState& replicated_;
  Shooting& shooting_;
  std::vector<Player*> owners_;  ///< By index of car.
  std::vector<Player*> people_;
  std::vector<std::vector<Player*>> shifts_;
  std::vector<QueuedSpawn> waiting_;
  std::uint64_t removed_cars_resets_ = 0;
};

}  // namespace pileup::game
