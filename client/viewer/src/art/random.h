#pragma once

#include <cstdint>

#include "pileup/physics/math.h"

namespace pileup::viewer {

constexpr std::uint32_t scrambled(std::uint32_t value) {
  value = (value ^ (value >> 16)) * 0x7FEB352DU;
  value = (value ^ (value >> 15)) * 0x846CA68BU;
  return value ^ (value >> 16);
}

/// Cheap, repeatable randomness for art and sound.
class Random {
 public:
  explicit Random(std::uint32_t seed = 1) : state_(scrambled(seed)) {}

  float between(float low, float high) {
    state_ += 0x9E3779B9U;
    return low + (high - low) * static_cast<float>(scrambled(state_) >> 8) / (1 << 24);
  }
  Vec3 in_cube(float reach) {
    return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }

 private:
  std::uint32_t state_;
};

}  // namespace pileup::viewer
