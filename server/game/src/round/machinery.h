#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "pileup/physics/world.h"
#include "round/shooting.h"

namespace pileup::game {

/// Takes the actions of a level's triggers.
class TriggerActions {
 public:
  explicit TriggerActions(World& world) : world_(world) {}

  void after_step();

 private:
  void take(std::span<const MotorAction> actions);

  World& world_;
  std::map<std::uint32_t, std::uint64_t> off_at_tick_;  ///< By trigger.
};

/// Puts back what was cut or broken, after the level's `restore_after_s`. Props that are joined to
/// each other return together, since one brick cannot go back into a wall that is down.
class Restorer {
 public:
  /// `world` is as the level made it.
  Restorer(const Level& level, World& world);

  void note_broken(JointId joint);
  /// Adds the joints that it restores to `restored`.
  void after_step(Shooting& shooting, std::vector<JointId>& restored);

 private:
  struct Assembly {
    std::vector<PropId> props;
    std::vector<JointId> joints;
    CarId car;  ///< That it is hitched to, and returns to wherever that now is.
    Pose car_start;
    std::vector<CarId>
        tied_cars;  ///< Those of a joint that holds no prop. They go to their spawns.
  };

  void gather(JointId first);
  Pose home(const Assembly& assembly, PropId prop) const;
  bool in_use(const Assembly& assembly, const Shooting& shooting);

  std::span<const ScriptedCar> scripted_;
  World& world_;
  std::uint64_t wait_ticks_;
  std::vector<Assembly> assemblies_;
  std::vector<std::size_t> assembly_of_;              ///< By index of the level's joints.
  std::map<std::size_t, std::uint64_t> due_at_tick_;  ///< By assembly.
  std::vector<BodyId> found_;
};

}  // namespace pileup::game
