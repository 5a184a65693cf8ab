// Whether there is room for a car or a prop.
#pragma once

#include <optional>
#include <vector>

#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup::import {

inline constexpr Vec3 kUpward{0, 1, 0};

/// Whether any of the ground passes through a box.
bool box_meets_ground(const Ground& ground, const Pose& pose, Vec3 size);

/// The ground from `above` metres over the place to `below` under it.
std::optional<GroundHit> ground_at(const Ground& ground, Position place, float above, float below);

/// The body of a car that stands on ground with this normal, as a box.
PropDef car_body(const CarSpec& spec, const Spawn& spawn, Vec3 normal, float margin);

/// Finds which of a level's props is in the way of a body.
class PropObstacles {
 public:
  explicit PropObstacles(const std::vector<LevelProp>& props);
  /// The index of one that overlaps it by more than a few centimetres.
  std::optional<std::size_t> blocking(const PropDef& body) const;

 private:
  const std::vector<LevelProp>& props_;
  std::vector<float> radii_;
};

}  // namespace pileup::import
