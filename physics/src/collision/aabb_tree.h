#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "collision/aabb.h"

namespace pileup::collision {

inline constexpr std::uint32_t kNone = 0xFFFFFFFF;

/// A bounding-volume tree of boxes that come, move and go. What stays still costs nothing.
class AabbTree {
 public:
  /// A bit for each kind of item, so that a search can pass over the others.
  using Kinds = std::uint8_t;
  static constexpr Kinds kAnyKind = 0xFF;

  /// Returns the leaf that holds `item`.
  std::uint32_t add(const Aabb& box, std::uint32_t item, Kinds kind);
  void remove(std::uint32_t leaf);
  void move(std::uint32_t leaf, const Aabb& box);

  bool empty() const { return root_ == kNone; }
  bool has(Kinds kinds) const { return !empty() && (nodes_[root_].kinds & kinds) != 0; }
  const Aabb& box(std::uint32_t leaf) const { return nodes_[leaf].box; }
  /// Holds every leaf. The tree is not empty.
  const Aabb& whole() const { return nodes_[root_].box; }

  /// Calls `visit(item)` for each leaf whose box, like all those above it, passes `test(box)`.
  template <class Test, class Visit>
  void search(const Test& test, const Visit& visit, Kinds kinds = kAnyKind) const {
    if (!has(kinds) || !test(whole())) return;
    std::array<std::uint32_t, kMaxHeight + 1> pending;
    std::size_t count = 0;
    pending[count++] = root_;
    while (count != 0) {
      const TreeNode& node = nodes_[pending[--count]];
      if (node.height == 0) {
        visit(node.children[0]);
        continue;
      }
      for (const std::uint32_t child : node.children) {
        pending[count] = child;
        const bool wanted = (nodes_[child].kinds & kinds) != 0, touched = test(nodes_[child].box);
        count += wanted && touched ? 1 : 0;
      }
    }
  }
  template <class Visit>
  void overlap(const Aabb& box, const Visit& visit, Kinds kinds = kAnyKind) const {
    search([&](const Aabb& other) { return box.touches(other); }, visit, kinds);
  }
  /// Whether any leaf does.
  bool touches(const Aabb& box, Kinds kinds = kAnyKind) const {
    bool found = false;
    search([&](const Aabb& other) { return !found && box.touches(other); },
           [&](std::uint32_t) { found = true; }, kinds);
    return found;
  }

 private:
  /// Far more than the balance that refit() keeps can reach.
  static constexpr std::size_t kMaxHeight = 255;

  struct TreeNode {
    Aabb box;
    std::array<std::uint32_t, 2> children{};  ///< A leaf's first is its item.
    std::uint32_t parent = kNone;             ///< Or the next free node.
    std::uint16_t height = 0;
    std::uint8_t moves = 0;
    Kinds kinds = 0;  ///< Of all the leaves below.
  };

  std::uint32_t take_node();
  void free_node(std::uint32_t node);
  void attach(std::uint32_t leaf);
  void detach(std::uint32_t leaf);
  std::uint32_t best_sibling(const Aabb& box) const;
  void replace_child(std::uint32_t parent, std::uint32_t child, std::uint32_t by);
  void fit(std::uint32_t node);
  void improve(std::uint32_t node);
  void refit(std::uint32_t node);

  std::vector<TreeNode> nodes_;
  std::uint32_t root_ = kNone;
  std::uint32_t free_ = kNone;
};

}  // namespace pileup::collision
