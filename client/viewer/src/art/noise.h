#pragma once

#include <cstdint>

#include "pileup/physics/level.h"

namespace pileup::viewer {

/// Smooth noise from 0 to 1 with features one unit wide. It repeats every `period` units, which is
/// a power of two.
float value_noise(float x, float y, std::uint32_t period, std::uint32_t seed);

/// The tile that all procedural surfaces are made from. Red and green are two cloudy patterns,
/// blue is grit and alpha is ripples.
Texture noise_texture();

}  // namespace pileup::viewer
