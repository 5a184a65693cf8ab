// A vector for the arrays that make up most of a large world.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace pileup {

/// Hints to the system, which may ignore them. Neither reaches beyond `bytes`.
void prefer_huge_pages(void* start, std::size_t bytes);
void give_back_pages(void* start, std::size_t bytes);

/// Huge pages spare a tick many address look-ups. Pages are given back since what a growing vector
/// leaves behind would stay resident in the heap.
template <class Item>
struct LargeAllocator {
  using value_type = Item;

  LargeAllocator() = default;
  template <class Other>
  explicit LargeAllocator(const LargeAllocator<Other>&) {}

  Item* allocate(std::size_t count) {
    Item* items = std::allocator<Item>().allocate(count);
    prefer_huge_pages(items, count * sizeof(Item));
    return items;
  }
  void deallocate(Item* items, std::size_t count) {
    give_back_pages(items, count * sizeof(Item));
    std::allocator<Item>().deallocate(items, count);
  }
  bool operator==(const LargeAllocator&) const = default;
};

template <class Item>
using LargeVector = std::vector<Item, LargeAllocator<Item>>;

}  // namespace pileup
