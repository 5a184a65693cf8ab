// Union-find. `parents[i]` is a lower member of i's set, or i itself, so a root is its set's
// lowest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace pileup::disjoint_sets {

inline std::uint32_t root_of(std::span<std::uint32_t> parents, std::uint32_t member) {
  while (parents[member] != member) member = parents[member] = parents[parents[member]];
  return member;
}

inline void unite(std::span<std::uint32_t> parents, std::uint32_t a, std::uint32_t b) {
  const std::uint32_t one = root_of(parents, a), other = root_of(parents, b);
  parents[std::max(one, other)] = std::min(one, other);
}

}  // namespace pileup::disjoint_sets
