#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "large_vector.h"
#include "pileup/physics/math.h"

namespace pileup::terrain {

/// A box in world floats, rounded outward.
struct Box {
  Vec3 low, high;
};

Box enclose(const Bounds& bounds);

inline bool touches(const Box& a, const Box& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.z <= b.high.z && b.low.z <= a.high.z &&
         a.low.y <= b.high.y && b.low.y <= a.high.y;
}

/// A bounding volume hierarchy that never changes, and so is packed tighter than the props'
/// BoxTree.
class TriangleTree {
 public:
  struct Item {
    Box box;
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
      const Node& node = nodes_[stack[--size]];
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
  bool overlap(const Box& box, const Visit& visit) const {
    return search([&](const Box& other) { return touches(box, other); }, visit);
  }

 private:
  static constexpr int kMaxDepth = 64;

  struct Node {
    Box box;
    std::uint32_t first = 0;  ///< A leaf's first item, or the first of a branch's two children.
    std::uint32_t count = 0;  ///< 0 for a branch.
  };

  void build(std::uint32_t node, std::uint32_t begin, std::uint32_t end, int depth);

  LargeVector<Node> nodes_;
  LargeVector<Item> items_;
};

}  // namespace pileup::terrain
