// A small World that holds copies of some of the replica's bodies, and can be set back to them.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "pileup/physics/world.h"
#include "pileup/wire/match_replica.h"
#include "replica.h"

namespace pileup::sdk {

/// Every BodyId here is the server's. What the physics refuses throws InputError.
class PredictionWorld {
 public:
  PredictionWorld(std::shared_ptr<const Ground> ground, int tick_rate);

  /// Holds just `bodies`, which the replica has, as they were at server time `time`.
  void rewind(const Replica& replica, std::span<const BodyId> bodies, double time,
              const CarState& own_state);
  /// Makes `tick` as the server does. `held` says that the rules hold the cars, effects and all.
  void step(std::uint64_t tick, const Input& own_input, bool held, const wire::MatchReplica& match);

  /// Leaves its time and resets unset.
  Keyframe keyframe(BodyId body) const;
  /// Appends the own car's hits in the last step.
  void collect_own_contacts(std::vector<Contact>& contacts) const;

 private:
  struct Copy {
    BodyId original;
    BodyId local;
    std::uint32_t spec = 0;
  };
  struct JointCopy {
    std::shared_ptr<const JointDef> def;
    JointId local;
  };

  void copy_specs(const Replica& replica);
  void copy_bodies(const Replica& replica, std::span<const BodyId> bodies);
  /// Returns false if a joint of the body leads to one that is not here.
  bool copy_joints(const Replica& replica, BodyId body);
  void rewind_car(const ReplicaCar& car, CarId local, double time);
  void rewind_prop(const ReplicaProp& prop, PropId local, double time, bool free);
  BodyId local_of(BodyId body) const;
  BodyId original_of(BodyId local) const;

  World world_;
  std::optional<std::uint32_t> spec_changes_;
  CarId own_;  ///< Local.
  std::map<BodyKey, Copy> copies_;
  std::map<std::uint32_t, JointCopy> joints_;  ///< By the server's index.
  std::vector<const ReplicaJoint*> attached_;
};

}  // namespace pileup::sdk
