#pragma once

#include <optional>
#include <vector>

#include "lobby/lobby.h"
#include "pileup/game/game.h"
#include "round/course.h"
#include "round/grid.h"
#include "round/shooting.h"

namespace pileup::game {

enum class Resets : std::uint8_t {
  kFree,    ///< To the nearest good spot, repaired.
  kEarned,  ///< To a spot that the car has already got past, dents and all.
  kNone,
};

/// The players' cars: puts them in the world, works their controls and resets them.
class Drivers {
 public:
  /// How a mode wants cars treated.
  struct Policy {
    Resets resets = Resets::kFree;
    DrivingStyle style = DrivingStyle::kRace;
    bool ghosts = true;  ///< Whether a car that joins a round under way is a ghost at first.
    bool timed = false;  ///< Whether laps count.
    bool held = false;   ///< Every car stands on its brakes.
  };
  struct Lap {
    Player* player;
    double seconds, ended_s;
  };

  Drivers(const Lobby& lobby, const Venue& venue, const Course& course, World& world,
          Extras& extras, Shooting& shooting, News& news);

  Policy policy;

  /// With no room, the player waits for some.
  void spawn(Player& player, std::optional<Spawn> where = {});
  void remove_car(Player& player);
  /// Swaps the car for one of the kind that the player has chosen, where it stands.
  void change_car(Player& player);
  /// False if the rules do not allow it now.
  bool ask_reset(Player& player);
  /// Has autopilots drive a kind as it is now tuned.
  void retune(std::uint32_t spec);
  /// Lets the car pass through others for the rest of the round.
  void make_ghost(Player& player);

  void before_step();
  /// Those that the last before_step() saw end.
  std::span<const Lap> laps() const { return laps_; }

  Player* owner(CarId car) const;
  bool held(const Player& player) const { return policy.held || player.entry.parked; }
  bool off_the_world(Position position) const;
  std::uint64_t respawns() const;

 private:
  struct Ghost {
    CarId car;
    std::uint64_t since_tick;
  };
  struct Waiter {
    Player* player;
    std::optional<Spawn> where;
  };

  /// What is left to do for a car, on one thread and in order.
  struct Outcome {
    Passage passage;
    bool needs_reset = false;
  };
  /// The cars round one car.
  struct alignas(64) Sight {
    std::vector<CarId> near;
    std::vector<CarMotion> seen;
  };

  bool try_spawn(Player& player, std::optional<Spawn> where);
  void add_car(Player& player, const Spawn& spot);
  void seat_autopilot(Player& player);
  std::vector<Player*>& shift_of(const Player& player);
  std::optional<Spawn> reset_spot(const Player& player);
  void move_car(Player& player, const Spawn& spot);
  void begin_ghost(CarId car);
  bool in_harms_way(CarId car);
  void end_ghosts();

  /// Times the car's laps. It changes only the player, as does drive_autopilot() but for the car's
  /// controls, so threads can share that work.
  Outcome observe(Player& player, Position position) const;
  void act_on(Player& player, const Outcome& outcome);
  void drive_person(Player& player);
  Outcome drive_autopilot(Player& player, Sight& sight) const;
  void drive_autopilots(const std::vector<Player*>& shift);

  const Lobby& lobby_;
  const RoadMap& map_;
  const Course& course_;
  World& world_;
  Extras& extras_;
  Shooting& shooting_;
  News& news_;
  Grid grid_;
  double floor_y_;
  double now_s_ = 0;

  std::vector<Player*> owners_;  ///< By index of car.
  std::vector<Player*> people_;
  /// Autopilots take turns, a shift to a tick, so that each decides about 20 times a second.
  std::vector<std::vector<Player*>> shifts_;
  std::vector<Waiter> waiting_;
  std::vector<Ghost> ghosts_;
  std::vector<Lap> laps_;
  std::uint64_t removed_cars_resets_ = 0;
  std::vector<CarId> near_;
  std::vector<Outcome> outcomes_;  ///< By place in the shift.
  std::vector<Sight> sights_;      ///< By thread.
};

}  // namespace pileup::game
