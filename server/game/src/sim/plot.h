#pragma once

#include <string>
#include <vector>

#include "pileup/game/game.h"

namespace pileup::game {

/// Draws cars' paths over the level, and their speed against time.
class Plot {
 public:
  /// Follows the first few cars of `game`, for a run of `ticks`.
  Plot(const Game& game, std::uint64_t ticks);

  /// ChatCall it before the first step and after each.
  void sample();
  std::string svg() const;

 private:
  struct PathPoint {
    Position position;
    float speed = 0;
    double seconds = 0;
    bool jumped = false;  ///< It was reset since the sample before.
  };
  struct CarPath {
    std::string name;
    PlayerId player = 0;  ///< 0 for a scripted car, which has `car` in every round.
    CarId car;
    std::uint32_t resets = 0;
    std::vector<PathPoint> samples;
  };

  Bounds map_bounds() const;
  std::string map_panel() const;
  std::string speed_panel() const;

  const Game& game_;
  std::uint64_t ticks_, every_;
  bool new_world_ = false;
  std::vector<CarPath> paths_;
};

}  // namespace pileup::game
