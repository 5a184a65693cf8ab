#pragma once

#include <optional>

#include "pileup/sdk/scene.h"

namespace pileup::viewer {

enum class Obstacles : std::uint8_t { kFixed, kAll };

/// The distance along a ray to the ground or a prop. Balls are never in the way. Of thousands of
/// shapes close to the ray, the later ones are missed.
std::optional<float> pick(const Scene& scene, Position from, Vec3 direction, float reach,
                          Obstacles obstacles);

}  // namespace pileup::viewer
