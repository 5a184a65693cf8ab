#pragma once

#include "lobby/lobby.h"
#include "pileup/game/game.h"
#include "round/course.h"

namespace pileup::game {

/// What the parts of a round share.
struct RoundState {
  Lobby& lobby;
  const Level& level;
  const RoadMap& map;
  TickEvents& events;
  World world;
  Round round;
  Course course{level, map};
  RoundPolicy policy;
  double fall_limit_y = world.ground().bounds().min.y - 20;

  double seconds() const { return static_cast<double>(world.tick()) / lobby.tick_rate; }
  bool off_the_world(Position at) const { return at.y < fall_limit_y || !in_world(at); }
  /// Whether the car stands on its brakes, whatever the input.
  bool held(const Player& player) const {
    return round.phase == Phase::kCountdown || player.entry.held;
  }
};

}  // namespace pileup::game
