#pragma once

#include <vector>

#include "pileup/physics/level.h"

namespace pileup::import {

/// The two multiplied, and then by `light`.
Colour tinted(Colour colour, Colour tint, double light = 1);

/// One colour for each triangle of a level, from its material, texture and vertices.
class FaceColours {
 public:
  explicit FaceColours(const Level& level);
  Colour of(const Triangle& triangle) const;

 private:
  const Level& level_;
  std::vector<Colour> means_;  ///< Of each texture.
};

}  // namespace pileup::import
