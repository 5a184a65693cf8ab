#include "art/noise.h"

#include <algorithm>
#include <cmath>

#include "art/random.h"

namespace pileup::viewer {
namespace {

constexpr std::uint32_t kNoiseSize = 256;

std::uint8_t layered_noise(std::uint32_t x, std::uint32_t y, std::uint32_t coarsest,
                           std::uint32_t seed) {
  float sum = 0, weight = 0.75F;
  for (std::uint32_t period = coarsest; period <= kNoiseSize; period *= 2, weight *= 0.55F) {
    const float scale = static_cast<float>(period) / kNoiseSize;
    sum += weight * (value_noise(x * scale, y * scale, period, seed + period) - 0.5F);
  }
  return static_cast<std::uint8_t>(std::clamp(sum + 0.5F, 0.0F, 1.0F) * 255);
}

}  // namespace

float value_noise(float x, float y, std::uint32_t period, std::uint32_t seed) {
  const float left = std::floor(x), top = std::floor(y);
  const auto corner = [&](int right, int down) {
    const auto column = static_cast<std::uint32_t>(static_cast<int>(left) + right) & (period - 1);
    const auto row = static_cast<std::uint32_t>(static_cast<int>(top) + down) & (period - 1);
    return static_cast<float>(scrambled(column + scrambled(row + seed * 7919)) >> 8) / (1 << 24);
  };
  const auto eased = [](float t) { return t * t * (3 - 2 * t); };
  const float across = eased(x - left);
  return std::lerp(std::lerp(corner(0, 0), corner(1, 0), across),
                   std::lerp(corner(0, 1), corner(1, 1), across), eased(y - top));
}

Texture noise_texture() {
  Texture texture{kNoiseSize, kNoiseSize, {}};
  for (std::uint32_t y = 0; y < kNoiseSize; ++y) {
    for (std::uint32_t x = 0; x < kNoiseSize; ++x) {
      texture.rgba.insert(texture.rgba.end(),
                          {layered_noise(x, y, 8, 1), layered_noise(x, y, 8, 1000),
                           layered_noise(x, y, 128, 2000), layered_noise(x, y, 64, 3000)});
    }
  }
  return texture;
}

}  // namespace pileup::viewer
