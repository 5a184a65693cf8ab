#pragma once

#include <vector>

#include "art/random.h"
#include "draw/overlay.h"
#include "pileup/physics/events.h"

namespace pileup::viewer {

/// Skid marks, sparks, smoke and debris. When there are too many, the oldest marks go and no more
/// particles come.
class Particles {
 public:
  static constexpr std::size_t kMostMarks = 6000, kMostSparks = 1200, kMostPuffs = 220,
                               kMostChips = 900;

  void clear();
  /// `side` reaches from the mark's middle to its edge.
  void add_mark(Position from, Position to, Vec3 side, Ink ink);
  /// `drift` is the velocity of what was hit.
  void add_sparks(const Contact& impact, Vec3 drift);
  /// From metal that drags along the ground for so long.
  void add_grinding(Position at, Vec3 velocity, float seconds);
  /// Flakes of paint and glass, which land at the height `floor`. `force` is from 0 to 1.
  void add_debris(Position at, Vec3 drift, double floor, Colour paint, float force);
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
  struct Chip {
    Particle flight;
    double floor;
    Vec3 edge, spin;  ///< From its middle to a corner, and in rad/s.
    bool glass;
  };

  std::vector<Chip> chips_;
  std::vector<Mark> marks_;
  std::size_t oldest_mark_ = 0;
  std::vector<Particle> sparks_, puffs_;
  Random random_;
};

}  // namespace pileup::viewer
