// Not part of the kit.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace pileup {

/// Sorts items 0 to count - 1 by `key_of(item)`, keeping the order of equal ones, and calls
/// `place(item, position)` for each. Those of key k then lie from starts[k] up to starts[k + 1].
/// An item whose key is `keys` comes after all of them.
template <class KeyOf, class Place>
void counting_sort(std::size_t count, std::size_t keys, std::vector<std::uint32_t>& starts,
                   const KeyOf& key_of, const Place& place) {
  starts.assign(keys + 1, 0);
  for (std::size_t item = 0; item < count; ++item) ++starts[key_of(item)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (auto item = static_cast<std::uint32_t>(count); item-- > 0;)
    place(item, --starts[key_of(item)]);
}

}  // namespace pileup
