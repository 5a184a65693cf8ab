#include "rigid/triggers.h"

#include <utility>

#include <fmt/core.h>

#include "rigid/checks.h"

namespace pileup::rigid {

static bool in_range(const Joints& joints, JointId joint, JointLimits range) {
  if (!joints.contains(joint) || joints.broken(joint)) return false;
  // A joint may rest a hair past a limit that is also the end of the range.
  constexpr float kSlack = 0.002F;
  const float position = joints.position(joint);
  return position >= range.lower - kSlack && position <= range.upper + kSlack;
}

std::uint32_t Triggers::add(const Trigger& trigger, const Joints& joints) {
  const JointId joint = joints.find(trigger.joint);
  if (triggers_.size() >= kMaxTriggers)
    refuse("triggers", fmt::format("a world holds at most {}", kMaxTriggers));
  if (trigger.joint.empty()) {
    check_pose(trigger.pose);
    check_shape({.size = trigger.size});
  } else if (!joint) {
    refuse("joint", fmt::format("there is no joint named \"{}\"", trigger.joint));
  } else if (!(trigger.range.lower <= trigger.range.upper)) {
    refuse("range", "is reversed");
  }
  triggers_.push_back(trigger);
  watches_.push_back({joint});
  make_room(events_, triggers_.size());
  make_room(inside_, 32);
  return static_cast<std::uint32_t>(triggers_.size() - 1);
}

void Triggers::update(const SceneQueries& queries, const Joints& joints) {
  events_.clear();
  for (std::uint32_t i = 0; i < triggers_.size(); ++i) {
    const Trigger& trigger = triggers_[i];
    TriggerState& watch = watches_[i];
    inside_.clear();
    if (!watch.joint) {
      queries.overlap({.size = trigger.size}, trigger.pose, {.ground = false, .fixed_props = false},
                      inside_);
    }
    const bool on = watch.joint ? in_range(joints, watch.joint, trigger.range) : !inside_.empty();
    if (std::exchange(watch.on, on) != on)
      events_.push_back({i, on, inside_.empty() ? BodyId{} : inside_.back()});
  }
}

bool Triggers::on(std::uint32_t trigger) const {
  if (trigger >= watches_.size())
    refuse("trigger", fmt::format("there is none with index {}", trigger));
  return watches_[trigger].on;
}

}  // namespace pileup::rigid
