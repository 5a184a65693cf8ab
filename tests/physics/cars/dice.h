#pragma once

#include <cstdint>

#include "pileup/physics/math.h"

namespace pileup::proving {

/// Repeats on every machine, unlike the standard distributions.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  float between(float low, float high) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return low + (high - low) * static_cast<float>(state_ >> 40) / (1 << 24);
  }
  /// Each doubling is as likely as the next.
  float ratio(float low, float high) {
    return low * static_cast<float>(exact::pow(high / low, between(0, 1)));
  }
  int below(int count) { return static_cast<int>(between(0, 0.9999F) * static_cast<float>(count)); }
  bool chance(float share) { return between(0, 1) < share; }
  Vec3 vector(float most) {
    return {between(-most, most), between(-most, most), between(-most, most)};
  }
  Quat rotation() {
    const Vec3 axis = normalised(vector(1));
    return rotation_about(axis, between(0, 2 * kPi));
  }

 private:
  std::uint64_t state_;
};

}  // namespace pileup::proving
