#pragma once

#include <map>
#include <memory>

#include "pileup/replay/frame.h"
#include "pileup/wire/match_replica.h"

namespace pileup::replay {

/// What frames add up to, cars aside: all that a frame tells only when it changes.
struct ReplayState {
  struct RecordedProp {
    PropId id;
    std::shared_ptr<const LevelProp> look;
    std::optional<PartOrigin> origin;
  };
  struct RecordedJoint {
    JointId id;
    bool broken = false;
    std::shared_ptr<const JointDef> def;
    std::array<JointEnd, 2> ends{};
  };

  /// Throws InputError once it holds more than any world does.
  void apply(const Frame& frame, int tick_rate);
  /// Adds everything to a frame that was just applied, so that playing can start there.
  void restate(Frame& frame) const;

  wire::MatchReplica match;
  // These are by index.
  std::map<std::uint32_t, CarSpec> specs;
  std::map<std::uint32_t, RecordedProp> added_props;
  std::map<std::uint32_t, PropSample> props;
  std::map<std::uint32_t, RecordedJoint> joints;
  std::map<std::uint32_t, wire::CarCrush> crushes;
};

}  // namespace pileup::replay
