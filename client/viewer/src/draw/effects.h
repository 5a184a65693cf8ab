#pragma once

#include <vector>

#include "art/random.h"
#include "draw/overlay.h"
#include "pileup/physics/events.h"

namespace pileup::viewer {

/// Skid marks, sparks and smoke. When there are too many, the oldest marks go and no more
/// particles come.
class Effects {
 public:
  static constexpr std::size_t kMostMarks = 6000, kMostSparks = 1200, kMostPuffs = 220;

  void clear();
  /// `side` reaches from the mark's middle to its edge.
  void add_mark(Position from, Position to, Vec3 side, Ink ink);
  /// `drift` is the velocity of what was hit.
  void add_sparks(const Contact& impact, Vec3 drift);
  /// Gives off `count` puffs on average.
  void add_smoke(Position at, Vec3 drift, Colour colour, float count);

  void advance(float seconds);
  void draw(const CameraView& view, Overlay& overlay) const;

 private:
  struct Mark {
    Position from;
    Vec3 run, side;
    Ink ink;
  };
  struct Particle {
    Position position;
    Vec3 velocity;
    Colour colour;
    float life = 1, age = 0;
  };

  std::vector<Mark> marks_;
  std::size_t oldest_mark_ = 0;
  std::vector<Particle> sparks_, puffs_;
  Random random_;
};

}  // namespace pileup::viewer
