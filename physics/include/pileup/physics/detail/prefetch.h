// Starts to fetch from memory what a large world no longer has in the cache. Not part of the kit.
#pragma once

namespace pileup {

inline void prefetch_between(const void* begin, const void* end) {
  constexpr int kCacheLineBytes = 64;
  for (const auto* line = static_cast<const char*>(begin); line < end; line += kCacheLineBytes)
    __builtin_prefetch(line);
}

template <class Item>
void prefetch_whole(const Item& item) {
  prefetch_between(&item, &item + 1);
}

template <class Items>
void prefetch_all(const Items& items) {
  prefetch_between(items.data(), items.data() + items.size());
}

}  // namespace pileup
