#pragma once

#include <map>
#include <memory>

#include "pileup/replay/frame.h"

namespace pileup::replay {

/// What frames add up to, cars aside: all that a frame tells only when it changes.
struct Ledger {
  struct AddedProp {
    PropId id;
    std::shared_ptr<const LevelProp> look;
  };
  struct Joint {
    JointId id;
    bool broken = false;
    std::shared_ptr<const JointDef> def;
    std::array<JointEnd, 2> ends{};
  };
  struct Text {
    ScreenText text;
    std::uint64_t since_tick = 0;
  };

  /// Throws InputError once it holds more than any world does.
  void apply(const Frame& frame, int tick_rate);
  /// Adds everything to a frame that was just applied, so that playing can start there.
  void restate(Frame& frame, int tick_rate) const;

  Round round;
  std::map<PlayerId, PlayerInfo> players;
  std::map<PlayerId, Standing> standings;
  std::map<std::string, Text> texts;
  // These are by index.
  std::map<std::uint32_t, CarSpec> specs;
  std::map<std::uint32_t, AddedProp> added_props;
  std::map<std::uint32_t, PropSample> props;
  std::map<std::uint32_t, Joint> joints;
};

}  // namespace pileup::replay
