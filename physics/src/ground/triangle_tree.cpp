#include "ground/triangle_tree.h"

#include <algorithm>
#include <span>
#include <utility>

namespace pileup::ground {
namespace {

constexpr std::uint32_t kLeafItems = 4;
/// Halving from this depth on keeps even kMaxTriangles within the tree's greatest depth.
constexpr int kHalvingDepth = 40;

float longest(Vec3 size) { return std::max({size.x, size.y, size.z}); }

/// Unlike std::partition, gives the same order with every standard library.
template <class Test>
std::uint32_t move_to_front(std::span<TriangleTree::Item> items, const Test& test) {
  std::uint32_t front = 0;
  for (TriangleTree::Item& item : items) {
    if (test(item.box)) std::swap(item, items[front++]);
  }
  return front;
}

}  // namespace

TriangleTree::TriangleTree(LargeVector<Item> items) : items_(std::move(items)) {
  if (items_.empty()) return;
  nodes_.reserve(items_.size() * 2 / 3 + 1);
  nodes_.emplace_back();
  build(0, 0, static_cast<std::uint32_t>(items_.size()), 0);
}

void TriangleTree::build(std::uint32_t node, std::uint32_t begin, std::uint32_t end, int depth) {
  const std::uint32_t count = end - begin;
  const std::span<Item> items(items_.data() + begin, count);
  Aabb all = items[0].box, middles{all.low + all.high, all.low + all.high};  // Middles are doubled.
  float largest = 0;
  for (const Item& item : items) {
    const Vec3 middle = item.box.low + item.box.high;
    all = {min(all.low, item.box.low), max(all.high, item.box.high)};
    middles = {min(middles.low, middle), max(middles.high, middle)};
    largest = std::max(largest, longest(item.box.high - item.box.low));
  }
  nodes_[node] = {all, begin, count};
  if (count <= kLeafItems) return;

  std::uint32_t front = 0;
  const auto is_useless = [&] { return front == 0 || front == count; };
  if (depth < kHalvingDepth) {
    // A slab among small triangles would swell every box above it, so large items go apart.
    const float large = longest(all.high - all.low) / 2;
    if (largest > large && count > 4 * kLeafItems) {
      front = move_to_front(items,
                            [&](const Aabb& box) { return longest(box.high - box.low) > large; });
    }
    if (is_useless()) {
      const Vec3 spread = middles.high - middles.low;
      const auto axis = spread.x == longest(spread)   ? &Vec3::x
                        : spread.z == longest(spread) ? &Vec3::z
                                                      : &Vec3::y;
      const float cut = (middles.low.*axis + middles.high.*axis) / 2;
      front = move_to_front(items,
                            [&](const Aabb& box) { return box.low.*axis + box.high.*axis < cut; });
    }
  }
  if (is_useless()) front = count / 2;

  const auto children = static_cast<std::uint32_t>(nodes_.size());
  nodes_[node] = {all, children, 0};
  nodes_.resize(nodes_.size() + 2);
  build(children, begin, begin + front, depth + 1);
  build(children + 1, begin + front, end, depth + 1);
}

}  // namespace pileup::ground
