// Starts to fetch from memory. With many clients, no one client's state is ever in the cache.
#pragma once

namespace pileup {

inline void prefetch_between(const void* begin, const void* end) {
  constexpr int kCacheLineBytes = 64;
  for (const auto* line = static_cast<const char*>(begin); line < end; line += kCacheLineBytes)
    __builtin_prefetch(line);
}

template <class Items>
void prefetch_all(const Items& items) {
  prefetch_between(items.data(), items.data() + items.size());
}

}  // namespace pileup
