// Makes random scenes of cars, props, joints and ground, and looks for one that breaks a rule.
#pragma once

#include "pileup/hunter/referee.h"

namespace pileup::hunter {

struct GroundPiece {
  Mesh mesh;
  std::optional<PropDef> solid;  ///< Its shape, if it is closed.
};

struct HuntScene {
  Level level;                  ///< Its mesh is the arena's alone.
  std::size_t arena_props = 0;  ///< The first props are the arena's too.
  std::vector<GroundPiece> pieces;
  Bounds arena;
  int tick_rate = 60;
  float seconds = 3;
  bool must_rest = false;  ///< Everything in it is damped, and the cars end on their brakes.
  bool copied = false;     ///< Halfway through, a copy of the world must run the same.

  /// With the pieces in its mesh.
  Level whole_level() const;
};

/// The same on every machine.
HuntScene random_scene(std::uint64_t seed);
std::optional<Foul> play(const HuntScene& scene);
/// Leaves out whatever the scene can do without, and still break the rule.
HuntScene shrink(HuntScene scene, Rule rule);
/// The text of a level file.
std::string level_text(const Level& level);

}  // namespace pileup::hunter
