#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/aabb.h"
#include "large_vector.h"

namespace pileup::ground {

using collision::Aabb;

/// A bounding volume hierarchy that never changes, and so is packed tighter than the props'
/// AabbTree.
class TriangleTree {
 public:
  struct Item {
    Aabb box;
    std::uint32_t id = 0;
  };

  TriangleTree() = default;
  explicit TriangleTree(LargeVector<Item> items);

  /// Items that are near each other in space are near each other here.
  LargeVector<Item>& items() { return items_; }

  /// Calls `visit(id)` for each item whose box, and all boxes round it, pass `enter(box)`.
  /// Stops, and returns true, when `visit` does.
  template <class Enter, class Visit>
  bool search(const Enter& enter, const Visit& visit) const {
    if (nodes_.empty() || !enter(nodes_[0].box)) return false;
    std::array<std::uint32_t, kMaxDepth + 2> stack;
    std::size_t size = 0;
    stack[size++] = 0;
    while (size > 0) {
      const PackedNode& node = nodes_[stack[--size]];
      if (node.count == 0) {
        if (enter(nodes_[node.first + 1].box)) stack[size++] = node.first + 1;
        if (enter(nodes_[node.first].box)) stack[size++] = node.first;
        continue;
      }
      for (std::uint32_t i = node.first; i < node.first + node.count; ++i) {
        if (enter(items_[i].box) && visit(items_[i].id)) return true;
      }
    }
    return false;
  }

  template <class Visit>
  bool overlap(const Aabb& box, const Visit& visit) const {
    return search([&](const Aabb& other) { return box.touches(other); }, visit);
  }

 private:
  static constexpr int kMaxDepth = 64;

  struct PackedNode {
    Aabb box;
    std::uint32_t first = 0;  ///< A leaf's first item, or the first of a branch's two children.
    std::uint32_t count = 0;  ///< 0 for a branch.
  };

  void build(std::uint32_t node, std::uint32_t begin, std::uint32_t end, int depth);

  LargeVector<PackedNode> nodes_;
  LargeVector<Item> items_;
};

}  // namespace pileup::ground
