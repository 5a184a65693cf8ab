#pragma once

#include <cstdint>

namespace pileup::import {

/// Mixes the bits of a number well enough for hashing and for random() in level files.
inline std::uint64_t mix_bits(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31)) * 0x9E3779B97F4A7C15 + 1;
  return bits ^ (bits >> 32);
}
/// In [0, 1), and always the same for one seed.
inline double random_share(std::uint64_t seed) {
  return static_cast<double>(mix_bits(seed) >> 11) * 0x1p-53;
}

}  // namespace pileup::import
