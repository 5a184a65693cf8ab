#pragma once

#include "pileup/physics/detail/island_work.h"
#include "rigid/islands.h"

namespace pileup::rigid {

/// Keeps the work of a step within a budget, by freezing props of the costliest islands. A frozen
/// prop sleeps, stands like a wall to what touches it, and gets its velocity back on its turn.
/// Cars never freeze, and props that joints link freeze together.
class WorkBudget {
 public:
  /// Chooses which of the awake bodies move, before any pairs are found. 0 is no budget.
  void begin(RigidScene& scene, std::uint32_t budget);
  /// For each body of RigidScene::awake in turn, before its contacts are found. If it may not
  /// move, another has taken its place in that list.
  bool admits(RigidScene& scene, std::uint32_t body) { return budget_ == 0 || admit(scene, body); }
  /// Whether some manifolds may have no body that moves.
  bool has_walls() const { return !walls_.empty(); }
  /// Follows the solver.
  void end(RigidScene& scene, std::span<const Island> islands);

  const IslandWork& report() const { return report_; }

 private:
  struct Account {
    PropId prop;                ///< Bodies are reused.
    std::uint64_t decided = 0;  ///< The tick that `admitted` and `work` are of.
    std::uint64_t solved = 0;   ///< The last tick in which it was in an island.
    std::uint64_t reached = 0;  ///< The last in which it was beside an admitted body.
    std::uint32_t work = 0;
    std::uint32_t island_work = 0;  ///< Of that island, or of that body's.
    float calm_time = 0;
    bool admitted = false;
    bool beside_car = false;  ///< Its island had one.
    bool shaken = false;      ///< That body was moving.
    bool unpaired = false;    ///< It froze before its neighbours were found.
    bool frozen = false;
    bool queued = false;
    Position frozen_at;
    Vec3 velocity, spin;

    bool solved_before(std::uint64_t tick) const { return solved != 0 && solved + 1 == tick; }
  };
  /// Admits bodies until the step's work reaches `limit`.
  struct Quota {
    std::uint32_t limit = 0;
    std::uint32_t wasted = 0;  ///< Neighbours that were counted for bodies that did not fit.
  };
  struct RankedBody {
    std::uint32_t body = 0;
    std::uint32_t island_work = 0;
    bool calm = false;
    float distance_squared = 0;  ///< From a car.
  };

  Quota quota(std::uint32_t percent) const;
  bool is_costly(const Account& account) const;
  Account& account_of(const RigidBody& body);
  float distance_squared_to_car(Position place) const;

  void sort_awake(const RigidScene& scene);
  void admit_awake(RigidScene& scene);
  void take_turns(RigidScene& scene, Quota quota);
  bool admit(RigidScene& scene, std::uint32_t body);
  bool decide(const RigidScene& scene, std::uint32_t body, Quota& quota);
  bool gather_jointed(const RigidScene& scene, std::uint32_t body);
  std::uint32_t count_work(const RigidScene& scene, const RigidBody& body);
  void freeze(RigidScene& scene, RigidBody& body);
  void thaw(RigidScene& scene, RigidBody& body);
  void note_island(const RigidScene& scene, const Island& island);

  std::uint32_t budget_ = 0;
  std::uint32_t total_ = 0;
  std::uint64_t last_turn_ = 0;
  std::vector<Account> accounts_;     ///< By body.
  std::vector<std::uint32_t> queue_;  ///< Of frozen bodies, oldest first. Some have thawed since.
  std::vector<Position> cars_;        ///< Some of those in costly islands.
  Quota beside_costly_, elsewhere_;   ///< For bodies that wake during the step.
  bool short_of_pairs_ = false;
  IslandWork report_;

  std::vector<std::uint32_t> driven_, cheap_, newcomers_;
  std::vector<RankedBody> costly_;
  std::vector<std::uint32_t> jointed_, neighbours_, walls_;
};

}  // namespace pileup::rigid
