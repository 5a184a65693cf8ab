#pragma once

#include "pileup/physics/joints.h"
#include "pileup/physics/level.h"
#include "rigid/scene_queries.h"

namespace pileup::rigid {

/// Watches boxes and joint positions, and reports when they come on or go off.
class Triggers {
 public:
  std::uint32_t add(const Trigger& trigger, const Joints& joints);
  void update(const SceneQueries& queries, const Joints& joints);

  std::span<const Trigger> all() const { return triggers_; }
  bool on(std::uint32_t trigger) const;
  std::span<const TriggerEvent> events() const { return events_; }

 private:
  struct TriggerState {
    JointId joint;
    bool on = false;
  };

  std::vector<Trigger> triggers_;
  std::vector<TriggerState> watches_;
  std::vector<TriggerEvent> events_;
  std::vector<BodyId> inside_;
};

}  // namespace pileup::rigid
